import type { AbiParameter } from "viem";
import { parseArguments } from "../abi/arguments.js";
import { encodeValues } from "../abi/encode.js";
import { parseBytes } from "../abi/values.js";
import type { Address, Hex } from "../primitives/bytes.js";
import { checksumAddress } from "../primitives/hex.js";
import { inert } from "../primitives/sanitize.js";
import { matchesCode } from "../project/bytecode/match.js";
import type { Build, Contract } from "../project/types.js";
import type { Audit } from "../session/session.js";
import { checkProxies, sourcesOfProxies } from "./check-proxies.js";
import { checkInitCode } from "./code/check-artifact.js";
import { checkBuild, compareBuild } from "./code/check-build.js";
import { valuesAt } from "./code/compare-bytes.js";
import { accountByConstructor, type Construction } from "./code/constructor.js";
import { type Creation, claimedCreation, findCreation } from "./code/creation.js";
import { dependenciesOf, librariesIn } from "./code/dependencies.js";
import { hashesIn } from "./code/metadata.js";
import { accountForAddress, expectIn, holesOf } from "./code/placeholders.js";
import { layersOf, uncheckedAround } from "./code/proxy.js";
import type { CodeMatch, Findings } from "./verdict.js";
import type { Bench, CodeOutcome } from "./verify.js";

/** What the user says that a deployment's code is made with. */
type ExpectedCode = {
  proxy?: string | undefined;
  immutables?: Record<string, unknown> | undefined;
  libraries?: Record<string, unknown> | undefined;
  constructorArgs?: unknown[] | string | undefined;
  creationTx?: string | undefined;
};

/** Compares the code at an address, or behind it, with a build. */
export async function checkContract(
  audit: Audit,
  build: Build,
  input: ExpectedCode,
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
  const { match } = compareBuild(build, target);
  if (!args) accountForAddress(holes, target);
  else if (match !== "none") {
    const creation = await creationOf(target.address, input.creationTx, bench);
    const construction = creation && { build, args, creation, deployed: target };
    if (construction && checkCreation(construction, match, findings)) {
      await accountByConstructor(holes, construction, bench);
    }
  }

  const codes = [target.code];
  if (!(await checkBuild(build, holes, target, bench))) {
    findings.notes.push(
      `Storage is named by the layout of ${inert(contract.name)}, which may not be this code's.`,
    );
    return { codes };
  }
  if (!args) {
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

function inputsOf({ abi }: Contract): readonly AbiParameter[] {
  return abi.find((item) => item.type === "constructor")?.inputs ?? [];
}

function argumentsOf(contract: Contract, input: ExpectedCode): Hex | undefined {
  const { constructorArgs, creationTx } = input;
  if (constructorArgs === undefined && creationTx === undefined) return undefined;
  if (typeof constructorArgs === "string") return parseBytes(constructorArgs, "constructorArgs");
  const inputs = inputsOf(contract);
  return encodeValues(inputs, parseArguments(inputs, constructorArgs, "The constructor"));
}

function creationOf(
  address: Address,
  creationTx: string | undefined,
  bench: Bench,
): Promise<Creation | undefined> {
  if (creationTx === undefined) return findCreation(bench.block, bench.replay, address);
  return claimedCreation(bench, address, parseBytes(creationTx, "creationTx", { size: 32 }));
}

function checkCreation(
  { build, args, creation, deployed }: Construction,
  match: CodeMatch,
  findings: Findings,
): boolean {
  const { creation: bytecode, runtime } = build.contract;
  const holes = holesOf(bytecode);
  for (const hole of holes) {
    // A library that only the constructor uses has nothing to be compared with.
    const [linked] = valuesAt(deployed.code, runtime.links[hole.id] ?? []);
    if (linked) hole.expected = linked;
  }
  const ignored = match === "metadata" ? hashesIn(bytecode.object, build) : [];
  const options = { strict: false, inputs: inputsOf(build.contract) };
  return checkInitCode({ bytecode, holes, ignored }, args, creation, findings, options);
}
