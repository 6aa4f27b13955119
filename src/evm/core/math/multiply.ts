import { set, upperLimbs } from "./word";

const LOW: u64 = 0xffffffff;

/**
 * The upper half of a 128-bit product, which WebAssembly has no instruction for.
 * @inline
 */
export function multiplyHigh(a: u64, b: u64): u64 {
  const middle = (a >> 32) * (b & LOW) + (((a & LOW) * (b & LOW)) >> 32);
  const other = (a & LOW) * (b >> 32) + (middle & LOW);
  return (a >> 32) * (b >> 32) + (middle >> 32) + (other >> 32);
}

/** The low 256 bits of a product. */
export function multiply(to: i32, a: i32, b: i32): void {
  const a0 = load<u64>(a);
  const b0 = load<u64>(b);
  let r1 = multiplyHigh(a0, b0);
  if ((upperLimbs(a) | upperLimbs(b)) === 0) {
    set(to, a0 * b0, r1, 0, 0);
    return;
  }
  const a1 = load<u64>(a, 8);
  const b1 = load<u64>(b, 8);
  let r2: u64 = 0;
  let r3: u64 = 0;
  // The upper half of a product is at most 2^64 - 2, so adding one carry to it cannot overflow.
  if (b1) {
    r1 += a0 * b1;
    r2 = multiplyHigh(a0, b1) + u64(r1 < a0 * b1);
  }
  if (a1) {
    r1 += a1 * b0;
    const high = multiplyHigh(a1, b0) + u64(r1 < a1 * b0);
    r2 += high;
    r3 = u64(r2 < high);
    r2 += a1 * b1;
    r3 += multiplyHigh(a1, b1) + u64(r2 < a1 * b1);
  }
  const a2 = load<u64>(a, 16);
  const b2 = load<u64>(b, 16);
  if (a2) {
    r2 += a2 * b0;
    r3 += multiplyHigh(a2, b0) + u64(r2 < a2 * b0) + a2 * b1;
  }
  if (b2) {
    r2 += a0 * b2;
    r3 += multiplyHigh(a0, b2) + u64(r2 < a0 * b2) + a1 * b2;
  }
  set(to, a0 * b0, r1, r2, r3 + load<u64>(a, 24) * b0 + a0 * load<u64>(b, 24));
}

/** The whole product of two numbers of the given limbs. `to` overlaps neither. */
export function multiplyWide(to: i32, a: i32, aLimbs: i32, b: i32, bLimbs: i32): void {
  set(to, 0, 0, 0, 0);
  for (let i = 0; i < aLimbs; i++) {
    const factor = load<u64>(a + i * 8);
    let carry: u64 = 0;
    for (let j = 0; j < bLimbs; j++) {
      const limb = load<u64>(b + j * 8);
      const at = to + (i + j) * 8;
      const low = factor * limb + carry;
      const sum = low + load<u64>(at);
      carry = multiplyHigh(factor, limb) + u64(low < carry) + u64(sum < low);
      store<u64>(at, sum);
    }
    store<u64>(to + (i + bLimbs) * 8, carry);
  }
}
