import { z } from "zod";
import { byteLength, checksumAddress } from "../../decode/hex.js";
import { parseAddress, parseBytes, parseInteger } from "../../decode/values.js";
import { CupelError } from "../../errors.js";
import type { Hex } from "../../evm/types.js";
import { inert } from "../../untrusted.js";
import { parseBytecode, parseLayout, parseShape } from "../artifact.js";
import {
  checkInitCode,
  checkRuntimeCode,
  expectIn,
  holesOf,
  type StrictCode,
} from "../code/check-code.js";
import { creationIn } from "../code/creation.js";
import { confirmDelegation, delegationOf, uncheckedBehind } from "../code/proxy.js";
import { Doubt } from "../doubt.js";
import type { Assertion } from "../storage/expectations.js";
import type { CodeMatch } from "../verdict.js";
import type { Bench, Claim, CodeOutcome } from "../verify.js";

// A file runs without the type checker, and a misspelt key must not turn a check off.
const ADVICE = "See docs/verify.md for the fields of validateEVM.";
const callback = z.custom<(...args: unknown[]) => unknown>(
  (value) => typeof value === "function",
  "expected a function",
);
const runtimeCode = z.strictObject({
  layout: z.object({ runtime: z.unknown() }),
  assertions: callback.optional(),
});
const options = z.strictObject({
  deployment: z.strictObject({
    chain: z.union([z.string().min(1), z.int().min(1)]),
    address: z.unknown(),
    blockNumber: z.unknown().optional(),
    blockHash: z.unknown().optional(),
  }),
  creation: z
    .strictObject({
      initCode: z
        .strictObject({
          layout: z.object({ creation: z.unknown() }),
          source: z.strictObject({ type: z.literal("transaction"), hash: z.unknown() }),
          assertions: callback.optional(),
        })
        .optional(),
      runtimeCode: runtimeCode.optional(),
    })
    .optional(),
  implementation: z.strictObject({ runtimeCode }).optional(),
  storage: z
    .strictObject({ layout: z.unknown(), assertions: callback, partial: z.boolean().optional() })
    .optional(),
});
type Options = z.output<typeof options>;

const codeAssertions = {
  libraries: z.record(z.string(), z.unknown()).default({}),
  ignoredRegions: z
    .array(z.strictObject({ offset: z.int().min(0), length: z.int().min(1) }))
    .default([]),
};
const initAssertions = z.strictObject({
  ...codeAssertions,
  constructorArgs: z.unknown().optional(),
});
const immutable = z.strictObject({
  astId: z.union([z.string(), z.int()]),
  varName: z.string().optional(),
  value: z.unknown(),
});
const runtimeAssertions = z.strictObject({
  ...codeAssertions,
  immutables: z.array(immutable).default([]),
});

/** What a call of `validateEVM` claims, and of which chain. */
export async function claimOf(input: unknown): Promise<{ chain: string; claim: Claim }> {
  const parsed = parseShape(options, input, "validateEVM", ADVICE);
  const { chain, address, blockNumber, blockHash } = parsed.deployment;
  const { creation, implementation, storage } = parsed;
  const hasCode = creation?.initCode || creation?.runtimeCode || implementation;
  const hash =
    blockHash === undefined
      ? undefined
      : parseBytes(blockHash, "deployment.blockHash", { size: 32 });
  const number =
    blockNumber === undefined
      ? undefined
      : parseInteger(blockNumber, "deployment.blockNumber", { bits: 64 });
  const claim: Claim = {
    address: parseAddress(address, "deployment.address"),
    block: number ?? (hash ? { hash } : "latest"),
    blockHash: hash,
    checkCode: hasCode ? (bench) => checkCode(parsed, bench) : undefined,
    storage: storage && {
      layout: parseLayout(storage.layout, "storage.layout"),
      assertions: await collect(storage.assertions),
      partial: storage.partial ?? false,
    },
  };
  return { chain: `${chain}`, claim };
}

async function collect(assert: (s: unknown) => unknown): Promise<Assertion[]> {
  const assertions: Assertion[] = [];
  const add = (path: unknown, value: unknown): void =>
    void assertions.push({ path: `${path}`, value });
  await assert({
    add,
    addSlot: (slot: unknown, word: unknown) => add(parseInteger(slot, "addSlot's slot"), word),
    addHashedSlot: (hash: unknown, word: unknown) => add(`hashed:${hash}`, word),
  });
  return assertions;
}

async function checkCode(
  { creation, implementation }: Options,
  bench: Bench,
): Promise<CodeOutcome> {
  const { block, replay, account, findings } = bench;
  const matches: (CodeMatch | undefined)[] = [];
  if (creation?.initCode) await checkCreation(creation.initCode, bench);
  else findings.unchecked.push("The init code and the constructor arguments.");
  if (creation?.runtimeCode) {
    const code = await strictRuntime(creation.runtimeCode, "creation.runtimeCode");
    matches.push(checkRuntimeCode(code, account, findings));
  } else {
    findings.unchecked.push(`The runtime code at ${checksumAddress(account.address)}.`);
  }

  const delegation = await delegationOf(block, account);
  const codes: Hex[] = [];
  if (delegation) findings.implementation = checksumAddress(delegation.implementation);
  if (implementation && delegation) {
    const target = await block.contract(delegation.implementation);
    const code = await strictRuntime(implementation.runtimeCode, "implementation.runtimeCode");
    matches.push(checkRuntimeCode(code, target, findings));
    await confirmDelegation(block, replay, account, delegation);
    findings.unchecked.push(...uncheckedBehind(delegation));
    codes.push(target.code);
  } else if (implementation) {
    const message = `${checksumAddress(account.address)} is not an EIP-1967, EIP-1822 or EIP-1167 proxy, so it has no implementation to check. Verify that by its own address.`;
    throw new Doubt("unknown-proxy", message);
  } else if (delegation) {
    findings.unchecked.push(`The code of the implementation, at ${findings.implementation}.`);
  }
  const worst = (["none", undefined, "metadata", "exact"] as const).find((one) =>
    matches.includes(one),
  );
  if (worst) findings.codeMatch = worst;
  return { codes };
}

async function checkCreation(
  { layout, source, assertions }: NonNullable<NonNullable<Options["creation"]>["initCode"]>,
  { block, replay, account, findings }: Bench,
): Promise<void> {
  const label = "creation.initCode";
  const given = parseShape(
    initAssertions,
    (await assertions?.()) ?? {},
    `${label}.assertions`,
    ADVICE,
  );
  const code = strictCode(layout.creation, given, label);
  const hash = parseBytes(source.hash, `${label}.source.hash`, { size: 32 });
  const creation = await creationIn(block, replay, account.address, hash);
  if (creation) return checkInitCode(code, given.constructorArgs, creation, findings);
  findings.mismatches.push({
    kind: "init-code",
    variable: `transaction ${hash}`,
    expected: `creates ${checksumAddress(account.address)} by block ${block.header.number}`,
    actual: "does not",
  });
}

async function strictRuntime(
  { layout, assertions }: z.output<typeof runtimeCode>,
  label: string,
): Promise<StrictCode> {
  const given = parseShape(
    runtimeAssertions,
    (await assertions?.()) ?? {},
    `${label}.assertions`,
    ADVICE,
  );
  const code = strictCode(layout.runtime, given, label);
  for (const { astId, varName, value } of given.immutables) {
    const hole = expectIn(code.holes, "immutable", `${astId}`, value);
    if (varName !== undefined) hole.name = `${inert(varName, 100)} (${hole.name})`;
  }
  return code;
}

function strictCode(
  artifact: unknown,
  { libraries, ignoredRegions }: Pick<z.output<typeof initAssertions>, keyof typeof codeAssertions>,
  label: string,
): StrictCode {
  const bytecode = parseBytecode(artifact, `${label}.layout`);
  const holes = holesOf(bytecode);
  for (const [name, address] of Object.entries(libraries))
    expectIn(holes, "library", name, address);
  const size = byteLength(bytecode.object);
  const stray = ignoredRegions.find(({ offset, length }) => offset + length > size);
  if (stray) {
    const message = `${label}: the ignored region at ${stray.offset} passes the end of the artifact's ${size} bytes. Correct it.`;
    throw new CupelError("INVALID_ARGUMENT", message);
  }
  return {
    bytecode,
    holes,
    ignored: ignoredRegions.map(({ offset, length }) => ({ start: offset, length })),
  };
}
