import { parseArguments } from "../../decode/arguments.js";
import { encodeValues } from "../../decode/encode.js";
import { checksumAddress } from "../../decode/hex.js";
import { parseBytes } from "../../decode/values.js";
import { wordToHex } from "../../evm/bytes.js";
import type { Hex } from "../../evm/types.js";
import { matchesCode } from "../../solidity/match.js";
import type { Build, Contract } from "../../solidity/types.js";
import { inert } from "../../untrusted.js";
import { checkInitCode } from "../../verify/code/check-artifact.js";
import { checkBuild } from "../../verify/code/check-build.js";
import { valuesAt } from "../../verify/code/compare-bytes.js";
import { claimedCreation, findCreation } from "../../verify/code/creation.js";
import { dependenciesOf, librariesIn } from "../../verify/code/dependencies.js";
import { accountFor, expectIn, holesOf } from "../../verify/code/holes.js";
import { hashesIn } from "../../verify/code/metadata.js";
import { layersOf, uncheckedAround } from "../../verify/code/proxy.js";
import type { ProvedAccount } from "../../verify/proof/proved-block.js";
import { wordsIn } from "../../verify/storage/guess.js";
import type { Bench, CodeOutcome } from "../../verify/verify.js";
import type { Audit } from "../audit.js";
import { checkProxies, sourcesOfProxies } from "./check-proxies.js";
import type { VerifyInput } from "./verify-deployment.js";

/** Compares the code at an address, or behind it, with a build. */
export async function checkContract(
  audit: Audit,
  build: Build,
  input: VerifyInput,
  bench: Bench,
): Promise<CodeOutcome> {
  const { findings } = bench;
  const { contract } = build;
  const layers = await layersOf(bench, ({ target }) => matchesCode(contract, target.code));
  const { hops, target } = layers;
  if (hops.length > 0) findings.implementation = checksumAddress(target.address);
  const holes = holesOf(contract.runtime);
  // Linked libraries are checked with the build.
  const linked = librariesIn(holes, target.code).map(({ address }) => address);
  const dependencies = (await dependenciesOf(bench, layers)).filter(
    ({ address }) => !linked.includes(address),
  );
  const proxies = await sourcesOfProxies(audit, hops, dependencies, input.proxy, bench);

  const everyHole = [...holes, ...proxies.flatMap((proxy) => proxy.holes)];
  for (const [name, value] of Object.entries(input.immutables ?? {})) {
    expectIn(everyHole, "immutable", name, value);
  }
  for (const [name, value] of Object.entries(input.libraries ?? {})) {
    expectIn(everyHole, "library", name, value);
  }
  const args = argumentsOf(contract, input);
  const words = wordsIn(args ?? "0x", Number.POSITIVE_INFINITY).map(wordToHex);
  accountFor(holes, target.code, words, "an argument of the constructor");

  const codes = [target.code];
  if (!(await checkBuild(build, holes, target, bench))) {
    findings.notes.push(
      `Storage is named by the layout of ${inert(contract.name)}, which may not be this code's.`,
    );
    return { codes };
  }
  if (args) await checkCreation(build, args, input.creationTx, target, bench);
  else {
    findings.unchecked.push(
      "The init code and the constructor arguments: constructorArgs was not given.",
    );
  }
  findings.unchecked.push(...uncheckedAround(layers));
  const implied = hops.flatMap((hop) =>
    hop.by === "slot" ? [{ slot: hop.slot, word: BigInt(hop.implementation) }] : [],
  );
  return { codes, implied, doubt: await checkProxies(proxies, layers, bench) };
}

function argumentsOf({ abi }: Contract, input: VerifyInput): Hex | undefined {
  const { constructorArgs, creationTx } = input;
  if (constructorArgs === undefined && creationTx === undefined) return undefined;
  if (typeof constructorArgs === "string") return parseBytes(constructorArgs, "constructorArgs");
  const inputs = abi.find((item) => item.type === "constructor")?.inputs ?? [];
  return encodeValues(inputs, parseArguments(inputs, constructorArgs, "The constructor"));
}

async function checkCreation(
  build: Build,
  args: Hex,
  creationTx: string | undefined,
  { address, code }: ProvedAccount,
  bench: Bench,
): Promise<void> {
  const { block, replay, findings } = bench;
  const creation = await (creationTx === undefined
    ? findCreation(block, replay, address)
    : claimedCreation(bench, address, parseBytes(creationTx, "creationTx", { size: 32 })));
  if (!creation) return;
  const { creation: bytecode, runtime } = build.contract;
  const holes = holesOf(bytecode);
  for (const hole of holes) {
    // A library that only the constructor uses has nothing to be compared with.
    const [linked] = valuesAt(code, runtime.links[hole.id] ?? []);
    if (linked) hole.expected = linked;
  }
  const ignored = findings.codeMatch === "metadata" ? hashesIn(bytecode.object, build) : [];
  checkInitCode({ bytecode, holes, ignored }, args, creation, findings, false);
}
