import { Flow, Kind } from "../enums";
import { FRAME_SIZE } from "../layout";
import { Account } from "./accounts";
import { Code } from "./code";

/** What a routine gives when its instruction is done and the frame goes on. */
export const OK: Flow = 0;

/** One call or creation. Frames lie in a row by depth. A frame's address is also its value's. */
@unmanaged
export class Frame {
  value0: u64;
  value1: u64;
  value2: u64;
  value3: u64;
  gas: i64;
  gasGiven: i64;
  refund: i64;
  pc: i32;
  /** The address of the top word of the stack; equal to `stack` when it is empty. */
  top: i32;
  stack: i32;
  /** The end of the frame's memory, which grows downwards. */
  memory: i32;
  memorySize: i32;
  /** The end of the calldata, within the parent's memory. */
  input: i32;
  inputSize: i32;
  account: Account;
  caller: Account;
  codeAccount: Account;
  kind: Kind;
  depth: i32;
  code: Code;
  isStatic: bool;
  // What to go back to if the frame fails.
  journalMark: i32;
  logsMark: i32;
  // Where in its memory the parent wants the output.
  outputEnd: i32;
  outputSize: i32;
  /** What each instruction starts with while gas is not metered; negative until the first. */
  heldGas: i64;
  heldRefund: i64;
  // For the cache of view calls.
  /** Whether CALLER has run, here or in a delegate call from here. */
  usesCaller: i32;
  /** Set by the interceptor if its answer followed from the input alone, and changed nothing. */
  isPure: i32;
  /** How deep the calls within it have gone. */
  height: i32;
  viewKey: i32;
  /** Where its reads start in the log. Zero unless it is being recorded. */
  readsMark: i32;
  probesMark: i32;
  coldMark: i32;
}

/** @inline */
export function valueIn(frame: Frame): i32 {
  return changetype<i32>(frame);
}

/** @inline */
export function getChild(frame: Frame): Frame {
  return changetype<Frame>(changetype<i32>(frame) + FRAME_SIZE);
}

/** @inline */
export function getParent(frame: Frame): Frame {
  return changetype<Frame>(changetype<i32>(frame) - FRAME_SIZE);
}

/**
 * False when the gas has run out.
 * @inline
 */
export function charge(frame: Frame, cost: i64): bool {
  if (cost > frame.gas) return false;
  frame.gas -= cost;
  return true;
}

/** @inline */
export function wordsIn(size: i64): i64 {
  return (size + 31) >> 5;
}
