// The functions that forge calls by name, and what it does about those that are declared wrongly.

import type { AbiFunction } from "viem";
import { listFunctions, toSignature } from "../abi/functions.js";
import { sanitize } from "../primitives/sanitize.js";
import type { Contract } from "../project/types.js";

const HOOKS = ["setUp", "afterInvariant"];

function listSpellings({ abi }: Contract, hook: string): AbiFunction[] {
  return listFunctions(abi).filter(({ name }) => name.toLowerCase() === hook.toLowerCase());
}

/** What fails in place of all the contract's tests. */
export function findFaultyHook(
  contract: Contract,
): { item: AbiFunction; reason: string } | undefined {
  for (const hook of HOOKS) {
    const [first, second] = listSpellings(contract, hook);
    if (!first) continue;
    const item = { ...first, name: hook, inputs: [] };
    if (second) return { item, reason: `multiple ${hook} functions; keep one` };
    if (hook === "setUp" && first.name === hook && first.inputs.length > 0)
      return { item, reason: "setUp takes arguments; remove them" };
  }
  return undefined;
}

/** Why a test fails without being run, if it does. */
export function findTestFault(
  contract: Contract,
  item: AbiFunction,
  isInvariant: boolean,
): string | undefined {
  if (item.name.startsWith("testFail"))
    return "`testFail*` has been removed from forge. Rename the test, and use vm.expectRevert";
  if (!isInvariant) return undefined;
  if (item.inputs.length > 0) return "an invariant takes no arguments; remove them";
  const [hook] = listSpellings(contract, "afterInvariant");
  const takesArguments = hook?.name === "afterInvariant" && hook.inputs.length > 0;
  return takesArguments ? "afterInvariant takes arguments; remove them" : undefined;
}

export function noteMisspeltHooks(contract: Contract): string[] {
  return HOOKS.flatMap((hook) =>
    listSpellings(contract, hook)
      .filter(({ name }) => name !== hook)
      .map((item) => sanitize(`${contract.name}.${toSignature(item)}`, 200))
      .map((name) => `${name} is not called. Did you mean ${hook}()?`),
  );
}
