import { CALL_ACTION, CALL_VALUE, CALL_WORDS, TABLES, TABLES_END, WORD } from "../../layout";
import { Account } from "../accounts";
import { copy } from "../word";

/** A function that the fuzzer calls. */
@unmanaged
export class Action {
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
  /** The actions that read what this one writes. */
  followers: i32;
  followerCount: i32;
  /** A ring of calls that have covered something new: known ways past the function's checks. */
  notables: i32;
  notableCount: i32;
}

export const NOTABLES = 32;

let end = TABLES;

export function forgetActions(): void {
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

export function addAction(
  account: Account,
  selector: i32,
  selectorSize: i32,
  payable: bool,
  types: i32,
  wordCount: i32,
): i32 {
  const at = allocate(offsetof<Action>());
  if (at === 0) return 0;
  const action = changetype<Action>(at);
  action.account = account;
  action.selector = selector;
  action.selectorSize = selectorSize;
  action.payable = payable;
  action.types = types;
  action.wordCount = wordCount;
  return at;
}

export function setFollowers(action: Action, list: i32, count: i32): void {
  action.followers = list;
  action.followerCount = count;
}

/** @inline */
export function actionOf(call: i32): Action {
  return load<Action>(call, CALL_ACTION);
}

/** @inline */
export function copyCall(to: i32, from: i32): void {
  const size = CALL_VALUE + (1 + load<i32>(from, CALL_WORDS)) * WORD;
  for (let at = 0; at < size; at += WORD) copy(to + at, from + at);
}

/** @inline */
export function notableAt(action: Action, count: i32): i32 {
  return action.notables + (count & (NOTABLES - 1)) * (CALL_VALUE + (1 + action.wordCount) * WORD);
}

export function addNotable(call: i32): void {
  const action = actionOf(call);
  if (!action.notables)
    action.notables = allocate(NOTABLES * (CALL_VALUE + (1 + action.wordCount) * WORD));
  if (action.notables) copyCall(notableAt(action, action.notableCount++), call);
}
