import { parseArguments } from "../../decode/arguments.js";
import { encodeValues } from "../../decode/encode.js";
import { byteLength, checksumAddress, keccak } from "../../decode/hex.js";
import { parseBytes } from "../../decode/values.js";
import type { Hex } from "../../evm/types.js";
import { compareCode, matchesCode, metadataHashesIn } from "../../solidity/match.js";
import type { Build, Contract } from "../../solidity/types.js";
import type { Task } from "../../task.js";
import { inert } from "../../untrusted.js";
import {
  checkHoles,
  checkInitCode,
  expectIn,
  type Hole,
  holesOf,
  withOwnAddress,
} from "../../verify/code/check-code.js";
import { firstDifference, valuesAt } from "../../verify/code/compare-bytes.js";
import { creationIn, findCreation } from "../../verify/code/creation.js";
import {
  confirmDelegation,
  type Delegation,
  delegationOf,
  isPlainForwarder,
  layersOf,
  uncheckedBehind,
} from "../../verify/code/proxy.js";
import { Doubt } from "../../verify/doubt.js";
import type { ProvedAccount } from "../../verify/proof/proved-block.js";
import type { CodeMatch, Findings } from "../../verify/verdict.js";
import type { Bench, CodeOutcome } from "../../verify/verify.js";
import type { Audit } from "../audit.js";
import { recognise, unlessUncompilable } from "../recognise.js";
import type { VerifyInput } from "./verify-deployment.js";

/** A repository's artifacts can lie, so what is verified is compiled here. */
export async function compiled(audit: Audit, contract: string, task: Task): Promise<Build> {
  const needs = { bytecode: true, storageLayout: true, fromSource: true };
  return (await audit.project()).build(contract, needs, task);
}

/** The project's contract that some code is, by a compile of its source. */
export async function compiledFrom(
  audit: Audit,
  code: Hex,
  task: Task,
): Promise<Build | undefined> {
  const id = (await recognise(audit, code, {}, task))?.contract.id;
  const build =
    id === undefined ? undefined : await unlessUncompilable(() => compiled(audit, id, task));
  return build && matchesCode(build.contract, code) ? build : undefined;
}

/** Compares the code at an address, or behind it, with a build. */
export async function checkContract(
  audit: Audit,
  build: Build,
  input: VerifyInput,
  bench: Bench,
): Promise<CodeOutcome> {
  const { block, account, findings } = bench;
  const { contract } = build;
  const holes = holesOf(contract.runtime);
  for (const [name, value] of Object.entries(input.immutables ?? {}))
    expectIn(holes, "immutable", name, value);
  for (const [name, value] of Object.entries(input.libraries ?? {}))
    expectIn(holes, "library", name, value);

  const { target, delegation } = await layersOf(block, account, (code) =>
    matchesCode(contract, code),
  );
  if (delegation) findings.implementation = checksumAddress(target.address);
  findings.codeMatch = checkCode(contract, holes, target, findings);
  if (findings.codeMatch === "none") {
    findings.notes.push(
      `Storage is named by the layout of ${inert(contract.name)}, which may not be this code's.`,
    );
    return { codes: [target.code] };
  }
  await checkLibraries(build, holes, target.code, bench, new Set());
  await checkCreation(contract, input, target, bench);
  if (delegation) {
    const doubt = await checkProxy(audit, input.proxy, delegation, bench);
    const implied =
      delegation.by === "slot"
        ? { slot: delegation.slot, word: BigInt(target.address) }
        : undefined;
    return { codes: [target.code], implied, doubt };
  }
  const onward = await delegationOf(block, account);
  if (onward)
    findings.unchecked.push(
      `The code that it delegates to, at ${checksumAddress(onward.implementation)}.`,
    );
  return {};
}

function checkCode(
  contract: Contract,
  holes: Hole[],
  { address, code }: ProvedAccount,
  findings: Findings,
): CodeMatch {
  const expected = withOwnAddress(contract.runtime.object, address);
  const isOwnAddress =
    expected === contract.runtime.object || code.startsWith(expected.slice(0, 44));
  const match = isOwnAddress ? compareCode(contract, code) : "none";
  const what = `${inert(contract.name)} at ${checksumAddress(address)}`;
  if (match === "none") {
    const free = [...holes.flatMap(({ ranges }) => ranges), ...metadataHashesIn(expected)];
    const difference = firstDifference(expected, code, free) ?? {
      expected: "other code",
      actual: "this",
    };
    findings.mismatches.push({ kind: "code", variable: `code of ${what}`, ...difference });
    return match;
  }
  findings.checked.push(
    `The code of ${what}: ${byteLength(code)} bytes, ${match === "exact" ? "exactly" : "but for metadata"}.`,
  );
  if (match === "metadata") {
    findings.unchecked.push(
      `The metadata of ${what}. Only metadata differs: the instructions are the same, but they were compiled from other text (comments, names or paths).`,
    );
  }
  checkHoles(holes, code, false, findings);
  return match;
}

/** A linked library runs on the contract's storage, so its code counts as the contract's. */
async function checkLibraries(
  build: Build,
  holes: Hole[],
  code: Hex,
  bench: Bench,
  seen: Set<string>,
): Promise<void> {
  for (const { kind, id, ranges } of holes) {
    const library = build.contracts.find((contract) => kind === "library" && contract.id === id);
    const [address] = valuesAt(code, ranges);
    if (!library || !address || seen.has(id + address)) continue;
    seen.add(id + address);
    const account = await bench.block.account(address);
    const inner = holesOf(library.runtime);
    if (checkCode(library, inner, account, bench.findings) === "none") continue;
    await checkLibraries(build, inner, account.code, bench, seen);
  }
}

async function checkCreation(
  contract: Contract,
  { constructorArgs, creationTx }: VerifyInput,
  { address, code }: ProvedAccount,
  { block, replay, findings }: Bench,
): Promise<void> {
  if (constructorArgs === undefined && creationTx === undefined) {
    findings.unchecked.push(
      "The init code and the constructor arguments: constructorArgs was not given.",
    );
    return;
  }
  const inputs = contract.abi.find((item) => item.type === "constructor")?.inputs ?? [];
  const args =
    typeof constructorArgs === "string"
      ? constructorArgs
      : encodeValues(inputs, parseArguments(inputs, constructorArgs, "The constructor"));
  const hash =
    creationTx === undefined ? undefined : parseBytes(creationTx, "creationTx", { size: 32 });
  const creation = await (hash
    ? creationIn(block, replay, address, hash)
    : findCreation(block, replay, address));
  if (!creation) {
    const expected = `creates ${checksumAddress(address)} by block ${block.header.number}`;
    findings.mismatches.push({
      kind: "init-code",
      variable: `transaction ${hash}`,
      expected,
      actual: "does not",
    });
    return;
  }
  const holes = holesOf(contract.creation);
  for (const hole of holes) {
    // A library that only the constructor uses has nothing to be compared with.
    const [linked] = valuesAt(code, contract.runtime.links[hole.id] ?? []);
    if (linked) hole.expected = linked;
  }
  const ignored =
    findings.codeMatch === "metadata" ? metadataHashesIn(contract.creation.object) : [];
  checkInitCode({ bytecode: contract.creation, holes, ignored }, args, creation, findings, false);
}

/** Any code can hold an implementation's address and do as it likes, so a proxy's must be known. */
async function checkProxy(
  audit: Audit,
  named: string | undefined,
  delegation: Delegation,
  bench: Bench,
): Promise<Doubt | undefined> {
  const { block, replay, account, findings } = bench;
  const { address, code } = account;
  const place = checksumAddress(address);
  findings.unchecked.push(...uncheckedBehind(delegation));
  if (isPlainForwarder(code, delegation.implementation)) {
    findings.checked.push(`The proxy at ${place}, which forwards every call.`);
    return undefined;
  }
  if (named !== undefined && /^\s*0x/i.test(named)) {
    const [expected, actual] = [parseBytes(named, "proxy", { size: 32 }), keccak(code)];
    if (expected === actual) findings.checked.push(`The proxy's code at ${place}, by its hash.`);
    else
      findings.mismatches.push({
        kind: "code",
        variable: "hash of the proxy's code",
        expected,
        actual,
      });
  } else {
    const build = await (named
      ? compiled(audit, named, block.task)
      : compiledFrom(audit, code, block.task));
    if (!build) {
      const message = `${place} looks like a proxy, but its own code matches no contract of the project, and could do anything. Add its source and name it as proxy, or give as proxy the hash of code that you trust; this code's is ${keccak(code)}.`;
      return new Doubt("unknown-proxy", message);
    }
    checkCode(build.contract, holesOf(build.contract.runtime), account, findings);
  }
  await confirmDelegation(block, replay, account, delegation);
  return undefined;
}
