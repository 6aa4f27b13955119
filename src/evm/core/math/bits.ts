// Instructions that move bits. Like every routine, each takes the address of the top of the stack,
// and leaves its result in the place of its deepest operand.
import { WORD } from "../../layout";
import { bitLength, clamp, isNegative, set, setSmall } from "./word";

export function shl(top: i32): void {
  const value = top - WORD;
  let count = clamp(top);
  if (count > 255) {
    setSmall(value, 0);
    return;
  }
  let l0 = load<u64>(value);
  let l1 = load<u64>(value, 8);
  let l2 = load<u64>(value, 16);
  let l3 = load<u64>(value, 24);
  for (; count >= 64; count -= 64) {
    l3 = l2;
    l2 = l1;
    l1 = l0;
    l0 = 0;
  }
  set(value, l0 << count, funnel(l1, l0, count), funnel(l2, l1, count), funnel(l3, l2, count));
}

/**
 * The upper limb of two that are shifted left together, by 0 to 63 bits.
 * @inline
 */
export function funnel(upper: u64, lower: u64, count: u64): u64 {
  return (upper << count) | ((lower >> 1) >> (63 - count));
}

/** @inline */
export function funnelRight(upper: u64, lower: u64, count: u64): u64 {
  return (lower >> count) | ((upper << 1) << (63 - count));
}

function shiftRight(value: i32, distance: i64, fill: u64): void {
  if (distance > 255) {
    set(value, fill, fill, fill, fill);
    return;
  }
  let l0 = load<u64>(value);
  let l1 = load<u64>(value, 8);
  let l2 = load<u64>(value, 16);
  let l3 = load<u64>(value, 24);
  let count = distance;
  for (; count >= 64; count -= 64) {
    l0 = l1;
    l1 = l2;
    l2 = l3;
    l3 = fill;
  }
  store<u64>(value, funnelRight(l1, l0, count));
  store<u64>(value, funnelRight(l2, l1, count), 8);
  store<u64>(value, funnelRight(l3, l2, count), 16);
  store<u64>(value, funnelRight(fill, l3, count), 24);
}

export function shr(top: i32): void {
  shiftRight(top - WORD, clamp(top), 0);
}

export function sar(top: i32): void {
  shiftRight(top - WORD, clamp(top), isNegative(top - WORD) ? u64.MAX_VALUE : 0);
}

export function byte(top: i32): void {
  const index = clamp(top);
  setSmall(top - WORD, index < 32 ? load<u8>(top - 1 - i32(index)) : 0);
}

export function signextend(top: i32): void {
  const index = clamp(top);
  if (index >= 31) return;
  const limb = top - WORD + (i32(index) & ~7);
  const unused = 56 - (index & 7) * 8;
  const extended = (load<i64>(limb) << unused) >> unused;
  store<i64>(limb, extended);
  for (let at = limb + 8; at < top; at += 8) store<i64>(at, extended >> 63);
}

export function countLeadingZeros(top: i32): void {
  setSmall(top, 256 - bitLength(top));
}
