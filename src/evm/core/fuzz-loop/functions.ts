import { CALL_FUNCTION, CALL_VALUE, CALL_WORDS, TABLES, TABLES_END, WORD } from "../../layout";
import { Account } from "../accounts";
import { copy } from "../math/word";

/** A function that the fuzzer calls. */
@unmanaged
export class FunctionEntry {
  calls: f64;
  reverts: f64;
  /** Not zero if the host sees how each of its calls ends. */
  observed: i32;
  account: Account;
  selector: i32;
  selectorSize: i32;
  payable: bool;
  /** For each word of the arguments, its kind and its bits, two bytes each. */
  types: i32;
  /** Negative if only the host can make its arguments. */
  wordCount: i32;
  /** The target functions that read what this one writes. */
  followers: i32;
  followerCount: i32;
  /** A ring of calls that have covered something new: known ways past the function's checks. */
  seedCalls: i32;
  seedCallCount: i32;
}

export const SEED_CALLS = 32;

let end = TABLES;

export function clearFunctions(): void {
  end = TABLES;
}

/** Zeroed bytes among the tables, or zero when they are full. */
export function allocate(size: i32): i32 {
  if (size > TABLES_END - end - 8) return 0;
  const at = end;
  end = (at + size + 7) & ~7;
  memory.fill(at, 0, size);
  return at;
}

export function addFunction(
  account: Account,
  selector: i32,
  selectorSize: i32,
  payable: bool,
  types: i32,
  wordCount: i32,
): i32 {
  const at = allocate(offsetof<FunctionEntry>());
  if (at === 0) return 0;
  const targetFunction = changetype<FunctionEntry>(at);
  targetFunction.account = account;
  targetFunction.selector = selector;
  targetFunction.selectorSize = selectorSize;
  targetFunction.payable = payable;
  targetFunction.types = types;
  targetFunction.wordCount = wordCount;
  return at;
}

export function setFollowers(targetFunction: FunctionEntry, list: i32, count: i32): void {
  targetFunction.followers = list;
  targetFunction.followerCount = count;
}

/** @inline */
export function getFunction(call: i32): FunctionEntry {
  return load<FunctionEntry>(call, CALL_FUNCTION);
}

/** @inline */
export function copyCall(to: i32, from: i32): void {
  const size = CALL_VALUE + (1 + load<i32>(from, CALL_WORDS)) * WORD;
  for (let at = 0; at < size; at += WORD) copy(to + at, from + at);
}

/** @inline */
export function seedCallAt(targetFunction: FunctionEntry, count: i32): i32 {
  return (
    targetFunction.seedCalls +
    (count & (SEED_CALLS - 1)) * (CALL_VALUE + (1 + targetFunction.wordCount) * WORD)
  );
}

export function addSeedCall(call: i32): void {
  const targetFunction = getFunction(call);
  if (!targetFunction.seedCalls)
    targetFunction.seedCalls = allocate(
      SEED_CALLS * (CALL_VALUE + (1 + targetFunction.wordCount) * WORD),
    );
  if (targetFunction.seedCalls)
    copyCall(seedCallAt(targetFunction, targetFunction.seedCallCount++), call);
}
