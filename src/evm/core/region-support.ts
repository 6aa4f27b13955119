// What compiled code would otherwise spell out at each place. V8 takes longer to compile a memory
// access than anything else, since each may trap.
import { HANDOVER, WORD } from "../layout";
import { compared, pass } from "./feedback";
import { Frame } from "./frame";
import { set } from "./math/word";

/** Hands the frame back from a region. The gas may go below zero, which the caller checks. */
export function leaveRegion(frame: Frame, top: i32, pc: i32, gas: i32, probe: i32): void {
  frame.top = top;
  frame.pc = pc;
  frame.gas -= gas;
  if (probe) pass(probe);
}

/** As `compared`, with the top of the stack in `a`. */
export function comparedLimbs(
  site: i32,
  result: i32,
  a0: u64,
  a1: u64,
  a2: u64,
  a3: u64,
  b0: u64,
  b1: u64,
  b2: u64,
  b3: u64,
): void {
  set(HANDOVER + WORD, a0, a1, a2, a3);
  set(HANDOVER, b0, b1, b2, b3);
  compared(site, HANDOVER + WORD, result);
}
