// 256-bit operands, weighted to where limb arithmetic goes wrong, and each opcode's meaning in BigInt.
import fc from "fast-check";

export const MAX = 2n ** 256n - 1n;

const wrap = (value: bigint) => BigInt.asUintN(256, value);
const signed = (value: bigint) => BigInt.asIntN(256, value);

/** Joins digits, most significant first. */
function joined(bits: bigint) {
  return (digits: bigint[]) => digits.reduce((sum, digit) => (sum << bits) | digit, 0n);
}

function getEdges(bits: bigint) {
  const top = 1n << bits;
  return fc.constantFrom(0n, 1n, 2n, top / 2n - 1n, top / 2n, top / 2n + 1n, top - 2n, top - 1n);
}

const anyLimb = fc.noBias(fc.bigInt(0n, 2n ** 64n - 1n));
const halfLimb = fc.oneof(
  { arbitrary: getEdges(32n), weight: 4 },
  anyLimb.map((limb) => limb >> 32n),
);
const limb = fc.oneof(getEdges(64n), anyLimb, fc.tuple(halfLimb, halfLimb).map(joined(32n)));

/** From one to four limbs long, each as often as the others. */
function getLimbs(digit: fc.Arbitrary<bigint>) {
  const lengths = [1, 2, 3, 4].map((length) =>
    fc.array(digit, { minLength: length, maxLength: length }),
  );
  return fc.oneof(...lengths).map(joined(64n));
}

/** Shift counts and byte positions: around each boundary, and small only in their low limb. */
export const count = fc.oneof(
  fc.noBias(fc.bigInt(0n, 260n)),
  fc.bigInt(0n, 33n),
  fc.tuple(fc.bigInt(1n, 8n), fc.bigInt(-1n, 1n)).map(([step, nudge]) => 32n * step + nudge),
  fc
    .tuple(fc.constantFrom(32n, 64n, 128n, 192n, 255n), fc.bigInt(0n, 31n))
    .map(([bit, low]) => (1n << bit) + low),
);

const nearPowerOfTwo = fc
  .tuple(
    fc.oneof(fc.noBias(fc.bigInt(0n, 256n)), fc.constantFrom(32n, 63n, 64n, 128n, 192n, 255n)),
    fc.bigInt(-1n, 1n),
  )
  .map(([bit, nudge]) => wrap((1n << bit) + nudge));

export const word = fc.oneof(
  { arbitrary: getLimbs(limb), weight: 6 },
  { arbitrary: getLimbs(anyLimb), weight: 2 },
  { arbitrary: nearPowerOfTwo, weight: 3 },
  getLimbs(limb).map((value) => wrap(-value)),
  fc.bigInt(-3n, 10n).map(wrap),
);

/** A dividend next to a multiple of its divisor, where long division has to mend its guess. */
export const hardDivision = fc
  .tuple(getLimbs(limb), getLimbs(limb), fc.bigInt(-1n, 1n))
  .map(([divisor, quotient, nudge]) => {
    const fitting = quotient % (MAX / (divisor || 1n) + 1n);
    return [wrap(divisor * fitting + nudge), divisor];
  });

/** Two words that are equal, or differ in a single bit. */
export const closePair = fc
  .tuple(word, fc.noBias(fc.bigInt(0n, 300n)))
  .map(([value, bit]) => [value, wrap(value ^ (1n << bit))]);

function power(base: bigint, exponent: bigint): bigint {
  if (exponent === 0n) return 1n;
  return wrap(power(wrap(base * base), exponent >> 1n) * (exponent & 1n ? base : 1n));
}

const UNWRAPPED: Record<string, (a: bigint, b: bigint, c: bigint) => bigint | boolean> = {
  ADD: (a, b) => a + b,
  MUL: (a, b) => a * b,
  SUB: (a, b) => a - b,
  DIV: (a, b) => b && a / b,
  SDIV: (a, b) => b && signed(a) / signed(b),
  MOD: (a, b) => b && a % b,
  SMOD: (a, b) => b && signed(a) % signed(b),
  ADDMOD: (a, b, modulus) => modulus && (a + b) % modulus,
  MULMOD: (a, b, modulus) => modulus && (a * b) % modulus,
  EXP: power,
  SIGNEXTEND: (byte, value) => (byte < 31n ? BigInt.asIntN(8 * Number(byte) + 8, value) : value),
  LT: (a, b) => a < b,
  GT: (a, b) => a > b,
  SLT: (a, b) => signed(a) < signed(b),
  SGT: (a, b) => signed(a) > signed(b),
  EQ: (a, b) => a === b,
  ISZERO: (a) => a === 0n,
  AND: (a, b) => a & b,
  OR: (a, b) => a | b,
  XOR: (a, b) => a ^ b,
  NOT: (a) => ~a,
  BYTE: (index, value) => index < 32n && (value >> (248n - 8n * index)) & 0xffn,
  SHL: (bits, value) => bits < 256n && value << bits,
  SHR: (bits, value) => bits < 256n && value >> bits,
  SAR: (bits, value) => signed(value) >> (bits < 256n ? bits : 256n),
  CLZ: (a) => BigInt(a === 0n ? 256 : 256 - a.toString(2).length),
};

export type Operation = { name: string; arity: number; takesCount: boolean };

export const OPERATIONS: Operation[] = Object.entries(UNWRAPPED).map(([name, meaning]) => ({
  name,
  arity: meaning.length,
  takesCount: ["SIGNEXTEND", "BYTE", "SHL", "SHR", "SAR"].includes(name),
}));

export function evaluate(name: string, ...[a = 0n, b = 0n, c = 0n]: bigint[]): bigint {
  const meaning = UNWRAPPED[name];
  if (!meaning) throw new Error(`${name} is no arithmetic opcode.`);
  return wrap(BigInt(meaning(a, b, c)));
}
