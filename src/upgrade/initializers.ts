import type { Abi, AbiFunction } from "viem";
import { toSelector, toSignature } from "../abi/functions.js";
import { sanitize } from "../primitives/sanitize.js";
import type { FunctionOutline } from "../project/syntax/outline/outline.js";

const NAME = /^(re)?init(iali[sz]e|$|[A-Z_\d])/;
const MODIFIER = /^(re)?initiali[sz]er/;
const PLAIN_MODIFIER = /^initiali[sz]er$/;
const SIMPLE_VERSION = /^reinitiali[sz]er ?\( ?([\w$]+) ?\)$/;
const INITIALIZING = /(^|\.)_?initiali[sz]ing( |$)/;
const INITIALIZED = /(^|\.)_?initiali[sz]ed( |$)/;

export type Initializer = {
  item: AbiFunction;
  name: string;
  /** Whether it takes the lock, and is not just named like an initializer. */
  isMarked: boolean;
  /** The lock among its own modifiers, if no argument has a say in it. */
  fixedLock: "initializer" | "reinitializer" | undefined;
  /** Whether it has a modifier besides the lock, as a check of the caller would be. */
  hasOtherModifier: boolean;
};

export function writesState(item: Abi[number]): item is AbiFunction {
  return item.type === "function" && !["view", "pure"].includes(item.stateMutability);
}

/** The functions that are named like an initializer, or that take the lock. */
export function listInitializers(abi: Abi, functions: FunctionOutline[]): Initializer[] {
  const marked = listLockingFunctions(functions);
  return abi.filter(writesState).flatMap((item) => {
    const selector = toSelector(item);
    const isMarked = marked.some((one) => one.selector === selector);
    if (!isMarked && !NAME.test(item.name)) return [];
    const modifiers = functions.find((one) => one.selector === selector)?.modifiers ?? [];
    return {
      item,
      name: sanitize(toSignature(item)),
      isMarked,
      fixedLock: getFixedLock(item, modifiers),
      hasOtherModifier: modifiers.some((modifier) => !MODIFIER.test(modifier)),
    };
  });
}

/** Those that have the modifier, or that write its state through what they call. */
export function listLockingFunctions(functions: FunctionOutline[]): FunctionOutline[] {
  const writes = (one: FunctionOutline, variable: RegExp): boolean =>
    [...one.writes, ...one.otherWrites].some((name) => variable.test(name));
  // `_disableInitializers()` writes `_initialized` too, but only the modifiers write both.
  const state = functions.some((one) => writes(one, INITIALIZING)) ? INITIALIZING : INITIALIZED;
  return functions.filter(
    (one) => writes(one, state) || one.modifiers.some((modifier) => MODIFIER.test(modifier)),
  );
}

function getFixedLock({ inputs }: AbiFunction, modifiers: string[]): Initializer["fixedLock"] {
  const lock = modifiers.find((modifier) => MODIFIER.test(modifier)) ?? "";
  if (PLAIN_MODIFIER.test(lock)) return "initializer";
  const version = SIMPLE_VERSION.exec(lock)?.[1];
  return version && !inputs.some(({ name }) => name === version) ? "reinitializer" : undefined;
}
