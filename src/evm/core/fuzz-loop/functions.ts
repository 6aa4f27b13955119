import { CALL_FUNCTION, CALL_VALUE, CALL_WORDS, TABLES, TABLES_END, WORD } from "../../layout";
import { Account } from "../accounts";
import { copy } from "../math/word";
import { below, chance, scaled } from "./random";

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
  /** For each word of the arguments, a byte for its kind, one for its role, two for its bits. */
  types: i32;
  /** Negative if only the host can make its arguments. */
  wordCount: i32;
  /** The target functions that read what this one writes. */
  followers: i32;
  followerCount: i32;
  /** A ring of calls that have covered something new: known ways past the function's checks. */
  seedCalls: i32;
  seedCallCount: i32;
  /** A ring of its latest calls that changed the state. */
  workingCalls: i32;
  workingCallCount: i32;
  /** The most gas that one of its calls has used. */
  mostGas: f64;
  /** How many of its calls have succeeded and changed a slot or the time. */
  changes: f64;
}

const SEED_CALLS = 32;
const WORKING_CALLS = 8;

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
function getCallSize(targetFunction: FunctionEntry): i32 {
  return CALL_VALUE + (1 + targetFunction.wordCount) * WORD;
}

export function addSeedCall(call: i32): void {
  const targetFunction = getFunction(call);
  const size = getCallSize(targetFunction);
  if (!targetFunction.seedCalls) targetFunction.seedCalls = allocate(SEED_CALLS * size);
  if (!targetFunction.seedCalls) return;
  const place = targetFunction.seedCallCount++ & (SEED_CALLS - 1);
  copyCall(targetFunction.seedCalls + place * size, call);
}

export function addWorkingCall(call: i32): void {
  const targetFunction = getFunction(call);
  const size = getCallSize(targetFunction);
  if (!targetFunction.workingCalls) targetFunction.workingCalls = allocate(WORKING_CALLS * size);
  if (!targetFunction.workingCalls) return;
  const isFull = targetFunction.workingCallCount === WORKING_CALLS;
  const place = isFull ? below(WORKING_CALLS) : targetFunction.workingCallCount++;
  copyCall(targetFunction.workingCalls + place * size, call);
}

/** One of the calls that are kept for a function that has seed calls. */
export function pickKeptCall(targetFunction: FunctionEntry): i32 {
  const size = getCallSize(targetFunction);
  if (targetFunction.workingCallCount > 0 && chance(60))
    return targetFunction.workingCalls + below(targetFunction.workingCallCount) * size;
  const count = targetFunction.seedCallCount;
  const place = (count - 1 - scaled(min(count, SEED_CALLS))) & (SEED_CALLS - 1);
  return targetFunction.seedCalls + place * size;
}

export function getChanges(targetFunction: FunctionEntry): f64 {
  return targetFunction.changes;
}

export function getMostGas(targetFunction: FunctionEntry): f64 {
  return targetFunction.mostGas;
}
