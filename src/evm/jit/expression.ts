// WebAssembly expressions as bytes. Constants stay JavaScript values for as long as they can, so
// that building an expression folds it.

export type WasmBytes = readonly (number | WasmBytes)[];

/** An i64. */
export type Long = bigint | WasmBytes;
/** An i32. Where it is a condition, it is 0 or 1. */
export type Int = number | WasmBytes;

export const ONES = 2n ** 64n - 1n;

export function unsigned(value: number): number[] {
  const bytes: number[] = [];
  for (let rest = value; ; rest >>>= 7) {
    bytes.push(rest < 0x80 ? rest : (rest & 0x7f) | 0x80);
    if (rest < 0x80) return bytes;
  }
}

function signedInt(value: number): number[] {
  const bytes: number[] = [];
  for (let rest = value; ; rest >>= 7) {
    const isLast = rest >= -64 && rest < 64;
    bytes.push(isLast ? rest & 0x7f : (rest & 0x7f) | 0x80);
    if (isLast) return bytes;
  }
}

function signed(value: bigint): number[] {
  if (value >= 0n && value < 0x80000000n) return signedInt(Number(value));
  const bytes: number[] = [];
  for (let rest = value; ; rest >>= 7n) {
    const low = Number(rest & 0x7fn);
    const isLast = rest >= -64n && rest < 64n;
    bytes.push(isLast ? low : low | 0x80);
    if (isLast) return bytes;
  }
}

export function long(value: Long): WasmBytes {
  return typeof value === "bigint" ? [0x42, signed(BigInt.asIntN(64, value))] : value;
}

export function int(value: Int): WasmBytes {
  return typeof value === "number" ? [0x41, signedInt(value | 0)] : value;
}

function binary(opcode: number, fold: (a: bigint, b: bigint) => bigint, a: Long, b: Long): Long {
  const constant = typeof a === "bigint" && typeof b === "bigint";
  return constant ? fold(a, b) & ONES : [long(a), long(b), opcode];
}

export function add(a: Long, b: Long): Long {
  if (a === 0n || b === 0n) return a === 0n ? b : a;
  return binary(0x7c, (x, y) => x + y, a, b);
}

export function sub(a: Long, b: Long): Long {
  if (a === b) return 0n;
  return b === 0n ? a : binary(0x7d, (x, y) => x - y, a, b);
}

export function mul(a: Long, b: Long): Long {
  return a === 0n || b === 0n ? 0n : binary(0x7e, (x, y) => x * y, a, b);
}

/** The divisor is never zero. */
export function div(a: Long, b: Long): Long {
  return binary(0x80, (x, y) => x / y, a, b);
}

export function rem(a: Long, b: Long): Long {
  return binary(0x82, (x, y) => x % y, a, b);
}

export function and(a: Long, b: Long): Long {
  if (a === 0n || b === ONES || a === b) return a;
  return b === 0n || a === ONES ? b : binary(0x83, (x, y) => x & y, a, b);
}

export function or(a: Long, b: Long): Long {
  if (a === ONES || b === 0n || a === b) return a;
  return b === ONES || a === 0n ? b : binary(0x84, (x, y) => x | y, a, b);
}

export function xor(a: Long, b: Long): Long {
  if (a === b) return 0n;
  if (a === 0n || b === 0n) return a === 0n ? b : a;
  return binary(0x85, (x, y) => x ^ y, a, b);
}

/** Shifts are by 0 to 64 bits. */
export function shl(a: Long, count: number): Long {
  if (count === 64) return 0n;
  return count === 0 ? a : binary(0x86, (x, y) => x << y, a, BigInt(count));
}

export function shr(a: Long, count: number): Long {
  if (count === 64) return 0n;
  return count === 0 ? a : binary(0x88, (x, y) => x >> y, a, BigInt(count));
}

/** By 0 to 63 bits, keeping the sign. */
export function sar(a: Long, count: number): Long {
  return count === 0 ? a : binary(0x87, (x, y) => BigInt.asIntN(64, x) >> y, a, BigInt(count));
}

export function equals(a: Long, b: Long): Int {
  if (a === b) return 1;
  return typeof a === "bigint" && typeof b === "bigint" ? 0 : [long(a), long(b), 0x51];
}

/** Unsigned. */
export function isBelow(a: Long, b: Long): Int {
  if (a === b || b === 0n || a === ONES) return 0;
  return typeof a === "bigint" && typeof b === "bigint" ? Number(a < b) : [long(a), long(b), 0x54];
}

export function not(condition: Int): Int {
  return typeof condition === "number" ? Number(!condition) : [condition, 0x45];
}

export function both(a: Int, b: Int): Int {
  if (typeof a === "number") return a ? b : 0;
  return typeof b === "number" ? both(b, a) : [a, b, 0x71];
}

export function either(a: Int, b: Int): Int {
  if (typeof a === "number") return a ? 1 : b;
  return typeof b === "number" ? either(b, a) : [a, b, 0x72];
}

export function select(condition: Int, ifTrue: Long, ifFalse: Long): Long {
  if (typeof condition === "number" || ifTrue === ifFalse) return condition ? ifTrue : ifFalse;
  return [long(ifTrue), long(ifFalse), condition, 0x1b];
}

export function widen(value: Int): Long {
  return typeof value === "number" ? BigInt(value) : [value, 0xad];
}

export function narrow(value: Long): Int {
  return typeof value === "bigint" ? Number(BigInt.asIntN(32, value)) : [value, 0xa7];
}

/** An address moved by a number of bytes. */
export function offsetBy(address: Int, bytes: number): Int {
  if (typeof address === "number") return address + bytes;
  return bytes === 0 ? address : [address, int(bytes), 0x6a];
}

export function difference(a: Int, b: Int): Int {
  return typeof b === "number" ? offsetBy(a, -b) : [int(a), b, 0x6b];
}

/** An access holds its offset only when that is not negative. */
function access(address: Int, offset: number, rest: WasmBytes, opcode: number): WasmBytes {
  if (offset < 0) return access(offsetBy(address, offset), 0, rest, opcode);
  return [int(address), rest, opcode, 0, unsigned(offset)];
}

export function loadLong(address: Int, offset = 0): WasmBytes {
  return access(address, offset, [], 0x29);
}

export function loadInt(address: Int, offset = 0): WasmBytes {
  return access(address, offset, [], 0x28);
}

export function storeLong(address: Int, offset: number, value: Long): WasmBytes {
  return access(address, offset, long(value), 0x37);
}

/** Zeroes two limbs with one store of a vector. */
export function clearLongs(address: Int, offset: number): WasmBytes {
  if (offset < 0) return clearLongs(offsetBy(address, offset), 0);
  return [int(address), 0x42, 0, 0xfd, 0x12, 0xfd, 0x0b, 0, unsigned(offset)];
}

export function storeInt(address: Int, offset: number, value: Int): WasmBytes {
  return access(address, offset, int(value), 0x36);
}

export function storeByte(address: Int, offset: number, value: Long): WasmBytes {
  return access(address, offset, long(value), 0x3c);
}
