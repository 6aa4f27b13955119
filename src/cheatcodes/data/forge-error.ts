// A cheatcode of this folder may fail deep in a parser or a path, so it throws what it reverts with.

import { type CheatcodeRevert, revertWith } from "../cheatcode-revert.js";
import { type Cheatcode, type CheatcodeTable, toCheatText } from "../vm.js";

/** What forge reverts with, in its words. Solidity can catch it, unlike a `CupelError`. */
export class ForgeError extends Error {}

export function orRevert<Result>(work: () => Result): Result | CheatcodeRevert {
  try {
    return work();
  } catch (error) {
    if (error instanceof ForgeError) return revertWith(error.message);
    throw error;
  }
}

/** What `work` gives, or nothing where forge would revert. */
export function orNothing<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof ForgeError) return undefined;
    throw error;
  }
}

/** Puts `context` before the message of a failure. */
export function inContext<Result>(context: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw error instanceof ForgeError ? new ForgeError(`${context}: ${error.message}`) : error;
  }
}

/** As in forge, bytes of a `string` that are not UTF-8 become U+FFFD. */
export function repairText(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(repairText);
  return value instanceof Uint8Array ? toCheatText(value) : value;
}

/** For cheatcodes that take each `string` as a string, and throw a `ForgeError` to revert. */
export function reverting(table: CheatcodeTable): CheatcodeTable {
  const wrap =
    (run: Cheatcode): Cheatcode =>
    (vm, ...args) =>
      orRevert(() => run(vm, ...(repairText(args) as never[])));
  return Object.fromEntries(Object.entries(table).map(([name, run]) => [name, wrap(run)]));
}

const ESCAPES: Record<string, string> = { "\0": "0", "\t": "t", "\n": "n", "\r": "r" };

/** Text as forge quotes it in a message. */
export function quote(text: string): string {
  const escaped = text.replace(/["\\]|(?! )[\p{C}\p{Z}\p{Grapheme_Extend}]/gu, (character) => {
    if (character === '"' || character === "\\") return `\\${character}`;
    return `\\${ESCAPES[character] ?? `u{${character.codePointAt(0)?.toString(16)}}`}`;
  });
  return `"${escaped}"`;
}
