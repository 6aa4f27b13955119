// Words within a list of 32-bit integers: eight for each, least significant first.
import { INTS } from "../../evm/fuzz-loop/driver.js";

/**
 * Always built by `push` or `slice`, from integers. V8 then keeps every such list in one form, and
 * the loops that read them run several times faster than over a mix.
 */
export type Words = readonly number[];

/** Appends the word at `at`. */
export function pushWord(out: number[], from: ArrayLike<number>, at = 0): number[] {
  for (let i = 0; i < INTS; i++) out.push((from[at + i] as number) | 0);
  return out;
}

export function toWords(value: bigint): number[] {
  const words: number[] = [];
  for (let rest = value; rest !== 0n && words.length < INTS; rest >>= 32n)
    words.push(Number(BigInt.asIntN(32, rest)) | 0);
  while (words.length < INTS) words.push(0);
  return words;
}

export function wordAt(words: ArrayLike<number>, at: number): bigint {
  let value = 0n;
  for (let i = INTS - 1; i >= 0; i--) value = (value << 32n) | BigInt((words[at + i] ?? 0) >>> 0);
  return value;
}

export function withWord(words: Words, at: number, word: Words): number[] {
  const changed = words.slice();
  for (let i = 0; i < INTS; i++) changed[at + i] = word[i] as number;
  return changed;
}

/** Appends the bytes, padded with zeros to whole words. */
export function pushBytes(out: number[], bytes: Uint8Array): number[] {
  const byte = (at: number): number => (at < bytes.length ? (bytes[at] as number) : 0);
  for (let word = 0; word < bytes.length; word += 32) {
    for (let at = word + 28; at >= word; at -= 4) {
      out.push((byte(at) << 24) | (byte(at + 1) << 16) | (byte(at + 2) << 8) | byte(at + 3));
    }
  }
  return out;
}

export function wordsToBytes(words: Words): Buffer {
  const bytes = Buffer.allocUnsafe(words.length * 4);
  for (let i = 0; i < words.length; i++) bytes.writeInt32BE(words[i] as number, (i ^ 7) * 4);
  return bytes;
}
