// A frame's memory, and the instructions that copy to it or read runs of it.
import { Area, Flow, Hook } from "../enums";
import { MAX_FRAME_MEMORY, MEMORY_FLOOR, RETURN_END, RETURN_SIZE, WORD } from "../layout";
import { copyRun, reverse, zeroRun } from "./bytes";
import { Code } from "./code";
import { charge, Frame, OK, wordsIn } from "./frame";
import { exhausted, traceHash } from "./host";
import { cachedKeccak } from "./keccak/keccak";
import { clamp, copy, HUGE, setSmall } from "./math/word";
import { hooks } from "./settings";

/** @inline */
function estimateCost(words: i64): i64 {
  return 3 * words + ((words * words) >> 9);
}

/** Grows the memory to hold `size` bytes, which it does not yet. False when out of gas. */
export function grow(frame: Frame, size: i64): bool {
  if (size >= HUGE) return false;
  const words = wordsIn(size);
  if (!charge(frame, estimateCost(words) - estimateCost(frame.memorySize >> 5))) return false;
  if (size > min(MAX_FRAME_MEMORY, frame.memory - MEMORY_FLOOR - WORD))
    exhausted(size > MAX_FRAME_MEMORY ? Area.FrameMemory : Area.Memory);
  const end = frame.memory - frame.memorySize;
  frame.memorySize = i32(words) << 5;
  for (let at = frame.memory - frame.memorySize; at < end; at += WORD) setSmall(at, 0);
  return true;
}

/**
 * Makes a run of memory available and gives its end, or zero when out of gas.
 * @inline
 */
export function reach(frame: Frame, offset: i64, size: i64): i32 {
  if (size === 0) return frame.memory;
  if (offset + size > frame.memorySize && !grow(frame, offset + size)) return 0;
  return frame.memory - i32(offset);
}

/** Charges for a copy to memory and gives the end of its place, or zero when out of gas. */
function reachForCopy(frame: Frame, offset: i64, size: i64): i32 {
  return charge(frame, 3 * wordsIn(size)) ? reach(frame, offset, size) : 0;
}

/**
 * How many of `size` bytes from `offset` on lie within `total`.
 * @inline
 */
function available(offset: i64, size: i64, total: i32): i32 {
  return i32(max<i64>(0, min<i64>(size, i64(total) - offset)));
}

export function calldataload(frame: Frame, top: i32): Flow {
  const offset = clamp(top);
  const present = available(offset, WORD, frame.inputSize);
  if (present === 0) {
    setSmall(top, 0);
    return OK;
  }
  copy(top, frame.input - i32(offset) - WORD);
  let missing = WORD - present;
  let limb = top;
  for (; missing >= 8; missing -= 8, limb += 8) store<u64>(limb, 0);
  store<u64>(limb, load<u64>(limb) & (u64.MAX_VALUE << (missing * 8)));
  return OK;
}

export function calldatacopy(frame: Frame, top: i32): Flow {
  const offset = clamp(top - WORD);
  const size = clamp(top - 2 * WORD);
  const end = reachForCopy(frame, clamp(top), size);
  if (!end) return Flow.OutOfGas;
  const present = available(offset, size, frame.inputSize);
  if (present) copyRun(end, frame.input - i32(offset), present);
  zeroRun(end - present, i32(size) - present);
  return OK;
}

export function copyCode(frame: Frame, top: i32, code: Code): Flow {
  const offset = clamp(top - WORD);
  const size = clamp(top - 2 * WORD);
  const end = reachForCopy(frame, clamp(top), size);
  if (!end) return Flow.OutOfGas;
  const present = available(offset, size, code.size);
  if (present) reverse(end - present, code.bytes + i32(offset), present);
  zeroRun(end - present, i32(size) - present);
  return OK;
}

export function codecopy(frame: Frame, top: i32): Flow {
  return copyCode(frame, top, frame.code);
}

export function returndatacopy(frame: Frame, top: i32): Flow {
  const offset = clamp(top - WORD);
  const size = clamp(top - 2 * WORD);
  if (offset + size > load<i32>(RETURN_SIZE)) return Flow.ReturnDataBounds;
  const end = reachForCopy(frame, clamp(top), size);
  if (!end) return Flow.OutOfGas;
  copyRun(end, RETURN_END - i32(offset), i32(size));
  return OK;
}

export function mcopy(frame: Frame, top: i32): Flow {
  const size = clamp(top - 2 * WORD);
  const to = reachForCopy(frame, clamp(top), size);
  const from = to ? reach(frame, clamp(top - WORD), size) : 0;
  if (!from) return Flow.OutOfGas;
  memory.copy(to - i32(size), from - i32(size), i32(size));
  return OK;
}

export function keccak256(frame: Frame, top: i32): Flow {
  const size = clamp(top - WORD);
  const end = charge(frame, 6 * wordsIn(size)) ? reach(frame, clamp(top), size) : 0;
  if (!end) return Flow.OutOfGas;
  cachedKeccak(top - WORD, end, i32(size));
  if (hooks & Hook.Effects) traceHash(end, i32(size), top - WORD);
  return OK;
}

/** What RETURN and REVERT share: makes a run of memory the return data. */
export function output(frame: Frame, top: i32): Flow {
  const size = clamp(top - WORD);
  const end = reach(frame, clamp(top), size);
  if (!end) return Flow.OutOfGas;
  copyRun(RETURN_END, end, i32(size));
  store<i32>(RETURN_SIZE, i32(size));
  return OK;
}
