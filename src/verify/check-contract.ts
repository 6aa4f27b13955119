import type { AbiParameter } from "viem";
import { parseArguments } from "../abi/arguments.js";
import { encodeValues } from "../abi/encode.js";
import { parseBytes } from "../abi/values.js";
import { type Address, checksumAddress, type Hex } from "../primitives/bytes.js";
import { sanitize } from "../primitives/sanitize.js";
import { matchesCode } from "../project/bytecode/match.js";
import { findBuildHashes } from "../project/bytecode/metadata.js";
import type { Build, Contract } from "../project/types.js";
import type { Session } from "../session/session.js";
import { checkProxies, sourcesOfProxies } from "./check-proxies.js";
import { checkInitCode } from "./code/check-artifact.js";
import { checkBuild, compareBuild } from "./code/check-build.js";
import { valuesAt } from "./code/compare-bytes.js";
import { accountByConstructor, type Construction } from "./code/constructor.js";
import { type Creation, claimedCreation, findCreation } from "./code/creation.js";
import { findDependencies, listLinkedLibraries } from "./code/dependencies.js";
import { accountForAddress, expectIn, listPlaceholders } from "./code/placeholders.js";
import { followProxies, uncheckedAround } from "./code/proxy.js";
import { findMatchingBuild } from "./compiled.js";
import type { CodeMatch, Findings } from "./verdict.js";
import type { CodeOutcome, VerifyContext } from "./verify.js";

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
  session: Session,
  build: Build,
  input: ExpectedCode,
  context: VerifyContext,
): Promise<CodeOutcome> {
  const { findings } = context;
  const { contract } = build;
  const layers = await followProxies(context, ({ target }) => matchesCode(contract, target.code));
  const { hops, target } = layers;
  const accounts = [...hops.map(({ proxy }) => proxy), target];
  const other = await findMatchingBuild(session, build, accounts, context.block.task);
  if (other?.profile && !build.profile) {
    findings.notes.push(
      `The code is that of Hardhat's build profile ${sanitize(other.profile, 80)}.`,
    );
    return checkContract(session, other, input, context);
  }
  if (hops.length > 0) findings.implementation = checksumAddress(target.address);
  const placeholders = listPlaceholders(contract.runtime);
  // Linked libraries are checked with the build.
  const linked = listLinkedLibraries(contract, target.code).map(({ address }) => address);
  const dependencies = (await findDependencies(context, layers)).filter(
    ({ address }) => !linked.includes(address),
  );
  const proxies = await sourcesOfProxies(session, hops, dependencies, input.proxy, context);

  const allPlaceholders = [...placeholders, ...proxies.flatMap((proxy) => proxy.placeholders)];
  for (const [name, value] of Object.entries(input.immutables ?? {})) {
    expectIn(allPlaceholders, "immutable", name, value);
  }
  for (const [name, value] of Object.entries(input.libraries ?? {})) {
    expectIn(allPlaceholders, "library", name, value);
  }
  const args = getArguments(contract, input);
  const { match } = compareBuild(build, target);
  if (!args) accountForAddress(placeholders, target);
  else if (match !== "none") {
    const creation = await resolveCreation(target.address, input.creationTx, context);
    const construction = creation && { build, args, creation, deployed: target };
    if (construction && checkCreation(construction, match, findings)) {
      await accountByConstructor(placeholders, construction, context);
    }
  }

  const codes = [target.code];
  if (!(await checkBuild(build, placeholders, target, context))) {
    findings.notes.push(
      `Storage is named by the layout of ${sanitize(contract.name)}, which may not be this code's.`,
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
  return { codes, implied, inconclusive: await checkProxies(proxies, layers, context) };
}

function listInputs({ abi }: Contract): readonly AbiParameter[] {
  return abi.find((item) => item.type === "constructor")?.inputs ?? [];
}

function getArguments(contract: Contract, input: ExpectedCode): Hex | undefined {
  const { constructorArgs, creationTx } = input;
  if (constructorArgs === undefined && creationTx === undefined) return undefined;
  if (typeof constructorArgs === "string") return parseBytes(constructorArgs, "constructorArgs");
  const inputs = listInputs(contract);
  return encodeValues(inputs, parseArguments(inputs, constructorArgs, "The constructor"));
}

function resolveCreation(
  address: Address,
  creationTx: string | undefined,
  context: VerifyContext,
): Promise<Creation | undefined> {
  if (creationTx === undefined) return findCreation(context.block, context.replay, address);
  return claimedCreation(context, address, parseBytes(creationTx, "creationTx", { size: 32 }));
}

function checkCreation(
  { build, args, creation, deployed }: Construction,
  match: CodeMatch,
  findings: Findings,
): boolean {
  const { creation: bytecode, runtime } = build.contract;
  const placeholders = listPlaceholders(bytecode);
  for (const placeholder of placeholders) {
    // A library that only the constructor uses has nothing to be compared with.
    const [linked] = valuesAt(deployed.code, runtime.links[placeholder.id] ?? []);
    if (linked) placeholder.expected = linked;
  }
  const ignored = match === "metadata" ? findBuildHashes(bytecode.object, build) : [];
  const options = { strict: false, inputs: listInputs(build.contract) };
  return checkInitCode({ bytecode, placeholders, ignored }, args, creation, findings, options);
}
