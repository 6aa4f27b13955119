import { equals, type Int, type Long, loadLong, not, ONES, or, widen } from "./expression.js";

export type Limbs = readonly [Long, Long, Long, Long];

/**
 * What the JIT knows of a word. Its limbs are constants, or expressions that are cheap and
 * give the same result wherever on the path they are evaluated.
 */
export type JitValue = {
  limbs: Limbs;
  /** It is below 2^bits. */
  bits: number;
  /** It is at least this. Kept for small values, to tell which memory a pointer cannot touch. */
  least?: number | undefined;
  /** A quicker test of being other than zero than looking at the limbs. */
  nonZero?: Int | undefined;
  /** How it was made, so that the compiler's overflow checks can be answered cheaply. */
  sum?: { of: [JitValue, JitValue]; wrapped: Int };
  difference?: { from: JitValue; wrapped: Int };
  product?: [JitValue, JitValue];
};

function limbsFrom(limb: (index: number) => Long): Limbs {
  return [limb(0), limb(1), limb(2), limb(3)];
}

export function bitLength(value: bigint): number {
  return value === 0n ? 0 : value.toString(2).length;
}

/** Limbs above `bits` are zero, and are never asked for. */
export function valueFrom(bits: number, limb: (index: number) => Long): JitValue {
  const limbs = limbsFrom((index) => (index * 64 < bits ? limb(index) : 0n));
  const top = limbs.findLastIndex((part) => part !== 0n);
  const leading = limbs[top] ?? 0n;
  const known = Math.max(top, 0) * 64 + (typeof leading === "bigint" ? bitLength(leading) : 64);
  return { limbs, bits: Math.min(bits, known) };
}

export function constant(value: bigint): JitValue {
  return valueFrom(256, (index) => (value >> BigInt(index * 64)) & ONES);
}

export function small(value: Long, bits: number): JitValue {
  return valueFrom(bits, () => value);
}

/** `condition` must be cheap to repeat. */
export function truth(condition: Int): JitValue {
  return { ...small(widen(condition), 1), nonZero: condition };
}

/** A word in memory that stays as it is for the rest of the path, and so is loaded at each use. */
export function resting(address: Int, offset: number, bits = 256): JitValue {
  return valueFrom(bits, (index) => loadLong(address, offset + index * 8));
}

export function getLimb(value: JitValue, index: number): Long {
  return value.limbs[index] ?? 0n;
}

export function getConstant({ limbs }: JitValue): bigint | undefined {
  let value = 0n;
  for (const limb of limbs.toReversed()) {
    if (typeof limb !== "bigint") return undefined;
    value = (value << 64n) | limb;
  }
  return value;
}

/** The value as a number, when it is a constant of at most `limit`. */
export function smallConstant(value: JitValue, limit: number): number | undefined {
  const known = getConstant(value);
  return known !== undefined && known <= limit ? Number(known) : undefined;
}

export function getLeast(value: JitValue): number {
  return smallConstant(value, 2 ** 32) ?? value.least ?? 0;
}

/** The limbs from `from` up, ORed together. */
export function upper(value: JitValue, from: number): Long {
  return value.limbs.slice(from).reduce(or, 0n);
}

export function isNonZero(value: JitValue): Int {
  return value.nonZero ?? not(equals(upper(value, 0), 0n));
}
