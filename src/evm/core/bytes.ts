// Runs of bytes. A reversed run is given by its end (see the layout). Short runs are handled in
// loops, because `memory.copy` and `memory.fill` are calls into the runtime.

import { SPREAD } from "./math/word";

const SHORT = 256;

/** @inline */
export function swapBytes(limb: u64): u64 {
  const vector = i64x2.splat(limb);
  const swapped = i8x16.shuffle(
    vector,
    vector,
    7,
    6,
    5,
    4,
    3,
    2,
    1,
    0,
    15,
    14,
    13,
    12,
    11,
    10,
    9,
    8,
  );
  return i64x2.extract_lane(swapped, 0);
}

export function zeroRun(end: i32, size: i32): void {
  let at = end - size;
  if (size > SHORT) {
    memory.fill(at, 0, size);
    return;
  }
  for (; at + 8 <= end; at += 8) store<u64>(at, 0);
  for (; at < end; at++) store<u8>(at, 0);
}

/** The runs do not overlap. */
export function copyRun(toEnd: i32, fromEnd: i32, size: i32): void {
  if (size > SHORT) {
    memory.copy(toEnd - size, fromEnd - size, size);
    return;
  }
  let back = size;
  for (; back >= 8; back -= 8) store<u64>(toEnd - back, load<u64>(fromEnd - back));
  for (; back > 0; back--) store<u8>(toEnd - back, load<u8>(fromEnd - back));
}

export function equalRuns(firstEnd: i32, secondEnd: i32, size: i32): bool {
  let difference: u64 = 0;
  let back = size;
  for (; back >= 8; back -= 8)
    difference |= load<u64>(firstEnd - back) ^ load<u64>(secondEnd - back);
  for (; back > 0; back--) difference |= load<u8>(firstEnd - back) ^ load<u8>(secondEnd - back);
  return difference === 0;
}

/** For a place in a table, which the upper bits give. */
export function hashRun(end: i32, size: i32): u64 {
  let hash = u64(size);
  let at = end - size;
  for (; at + 8 <= end; at += 8) hash = (rotl(hash, 23) ^ load<u64>(at)) * SPREAD;
  for (; at < end; at++) hash = rotl(hash, 8) ^ load<u8>(at);
  return hash * SPREAD;
}

/** Turns plain bytes into a reversed run, or the other way round. */
export function reverse(to: i32, from: i32, size: i32): void {
  let done = 0;
  for (; done + 8 <= size; done += 8) {
    store<u64>(to + size - done - 8, swapBytes(load<u64>(from + done)));
  }
  for (; done < size; done++) store<u8>(to + size - done - 1, load<u8>(from + done));
}

/** Whether `reverse` would make the one of the other. */
export function isReversal(first: i32, second: i32, size: i32): bool {
  let difference: u64 = 0;
  let done = 0;
  for (; done + 8 <= size; done += 8) {
    difference |= load<u64>(first + size - done - 8) ^ swapBytes(load<u64>(second + done));
  }
  for (; done < size; done++)
    difference |= load<u8>(first + size - done - 1) ^ load<u8>(second + done);
  return difference === 0;
}
