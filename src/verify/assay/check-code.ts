import type { z } from "zod";
import { parseAddress, parseBytes } from "../../abi/values.js";
import {
  type Address,
  byteLength,
  checksumAddress,
  type Hex,
  hexToBytes,
} from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import { count } from "../../primitives/wording.js";
import { findMetadataHashes } from "../../project/bytecode/metadata.js";
import { parseBytecode, parseShape } from "../artifact.js";
import { checkInitCode, checkRuntimeCode, type StrictCode } from "../code/check-artifact.js";
import { valuesAt } from "../code/compare-bytes.js";
import { claimedCreation } from "../code/creation.js";
import {
  type Dependency,
  describeDependency,
  findDependencies,
  librariesIn,
} from "../code/dependencies.js";
import { expectIn, listPlaceholders } from "../code/placeholders.js";
import { confirmRoute, followProxies, uncheckedAround } from "../code/proxy.js";
import { Inconclusive } from "../inconclusive.js";
import type { ProvedAccount } from "../proof/proved-block.js";
import { type CodeMatch, type Findings, noteCodeMatch } from "../verdict.js";
import type { CodeOutcome, VerifyContext } from "../verify.js";
import { ADVICE, initAssertions, type Options, runtimeAssertions } from "./options.js";

type Creation = NonNullable<Options["creation"]>;

/** Checks the sections of a file that are about code. */
export async function checkCode(
  { creation, implementation = [], dependencies }: Options,
  context: VerifyContext,
): Promise<CodeOutcome> {
  const { account, findings } = context;
  const place = checksumAddress(account.address);
  const matches: (CodeMatch | undefined)[] = [];
  const libraries: Dependency[] = [];
  const check = (code: StrictCode, deployed: ProvedAccount): void => {
    const match = checkRuntimeCode(code, deployed, findings);
    matches.push(match);
    if (match !== "none") libraries.push(...librariesIn(code.placeholders, deployed.code));
  };
  const init = creation?.initCode && (await checkCreation(creation.initCode, context));
  if (!creation?.initCode) findings.unchecked.push("The init code and the constructor arguments.");
  if (creation?.runtimeCode) {
    const code = await strictRuntime(creation.runtimeCode, account, "creation.runtimeCode");
    if (init) ignoreAsIn(init, code);
    check(code, account);
  } else {
    findings.omitted.push(`The runtime code at ${place}.`);
  }

  const layers = await followProxies(context, ({ hops }) => hops.length === implementation.length);
  const { hops, target } = layers;
  if (hops.length < implementation.length) {
    const message = `The file gives ${count(implementation.length, "implementation")}, but ${place} leads to ${hops.length} by EIP-1967, EIP-1822 or EIP-1167. Verify other code by its own address.`;
    throw new Inconclusive("unknown-proxy", message);
  }
  const behind = [...hops.map(({ proxy }) => proxy), target].slice(1);
  for (const [i, { runtimeCode }] of implementation.entries()) {
    const deployed = behind[i] as ProvedAccount;
    check(await strictRuntime(runtimeCode, deployed, "implementation.runtimeCode"), deployed);
    findings.implementation = checksumAddress(deployed.address);
  }
  const covered = new Set([account, ...behind].map(({ address }) => address));
  for (const [i, { address, runtimeCode }] of dependencies.entries()) {
    const label = `dependencies.${i}`;
    const deployed = await context.block.contract(parseAddress(address, `${label}.address`));
    check(await strictRuntime(runtimeCode, deployed, `${label}.runtimeCode`), deployed);
    covered.add(deployed.address);
  }
  for (const match of matches) {
    if (match && (match === "none" || !matches.includes(undefined))) noteCodeMatch(findings, match);
  }
  await confirmRoute(context, layers);
  noteLeftOut([...libraries, ...(await findDependencies(context, layers))], covered, findings);
  findings.unchecked.push(...uncheckedAround(layers));
  return { codes: behind.map(({ code }) => code) };
}

function noteLeftOut(needed: Dependency[], covered: Set<Address>, { omitted }: Findings): void {
  for (const [i, dependency] of needed.entries()) {
    const { address, role } = dependency;
    const isRepeated = needed.findIndex((one) => one.address === address) < i;
    if (covered.has(address) || isRepeated) continue;
    const field = role === "delegate" ? "implementation or dependencies" : "dependencies";
    omitted.push(`${describeDependency(dependency)}: assert it in ${field}.`);
  }
}

async function checkCreation(
  { layout, source, assertions }: NonNullable<Creation["initCode"]>,
  context: VerifyContext,
): Promise<StrictCode | undefined> {
  const label = "creation.initCode";
  const hash = parseBytes(source.hash, `${label}.source.hash`, { size: 32 });
  const creation = await claimedCreation(context, context.account.address, hash);
  if (!creation) return undefined;
  const asserted = (await assertions?.(hexToBytes(creation.initCode))) ?? {};
  const given = parseShape(initAssertions, asserted, `${label}.assertions`, ADVICE);
  const code = strictCode(layout.creation, given, label);
  checkInitCode(code, given.constructorArgs, creation, context.findings);
  return code;
}

/** Init code holds the runtime code, so a metadata hash that is ignored there is ignored in both. */
function ignoreAsIn(init: StrictCode, runtime: StrictCode): void {
  const hashes = valuesAt(init.bytecode.object, init.ignored);
  const { object } = runtime.bytecode;
  for (const range of findMetadataHashes(object)) {
    const digits = (valuesAt(object, [range])[0] as Hex).slice(2);
    const isNew = !runtime.ignored.some(({ start }) => start === range.start);
    if (isNew && hashes.some((ignored) => ignored.includes(digits))) runtime.ignored.push(range);
  }
}

async function strictRuntime(
  { layout, assertions }: NonNullable<Creation["runtimeCode"]>,
  deployed: ProvedAccount,
  label: string,
): Promise<StrictCode> {
  const asserted = (await assertions?.(hexToBytes(deployed.code))) ?? {};
  const given = parseShape(runtimeAssertions, asserted, `${label}.assertions`, ADVICE);
  const code = strictCode(layout.runtime, given, label);
  for (const { astId, varName, value } of given.immutables) {
    const placeholder = expectIn(code.placeholders, "immutable", `${astId}`, value);
    if (varName !== undefined) placeholder.name = `${sanitize(varName, 100)} (${placeholder.name})`;
  }
  return code;
}

function strictCode(
  artifact: unknown,
  {
    libraries,
    ignoredRegions,
  }: Pick<z.output<typeof initAssertions>, "libraries" | "ignoredRegions">,
  label: string,
): StrictCode {
  const bytecode = parseBytecode(artifact, `${label}.layout`);
  const placeholders = listPlaceholders(bytecode);
  for (const [name, address] of Object.entries(libraries))
    expectIn(placeholders, "library", name, address);
  const size = byteLength(bytecode.object);
  const stray = ignoredRegions.find(({ offset, length }) => offset + length > size);
  if (stray) {
    const message = `${label}: the ignored region at ${stray.offset} passes the end of the artifact's ${size} bytes. Correct it.`;
    throw new CupelError("INVALID_ARGUMENT", message);
  }
  return {
    bytecode,
    placeholders,
    ignored: ignoredRegions.map(({ offset, length }) => ({ start: offset, length })),
  };
}
