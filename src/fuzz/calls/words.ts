// Words within a list of 32-bit integers: eight for each, least significant first.
import { INTS } from "../../evm/driver.js";

export type Words = readonly number[];

export function wordsOf(value: bigint): number[] {
  return Array.from({ length: INTS }, (_, i) => Number(BigInt.asIntN(32, value >> BigInt(32 * i))));
}

export function wordAt(words: Words, at: number): bigint {
  let value = 0n;
  for (let i = INTS - 1; i >= 0; i--) value = (value << 32n) | BigInt((words[at + i] ?? 0) >>> 0);
  return value;
}

export function withWord(words: Words, at: number, word: ArrayLike<number>): number[] {
  const changed = words.slice();
  for (let i = 0; i < INTS; i++) changed[at + i] = word[i] as number;
  return changed;
}

/** The bytes, padded with zeros to whole words. */
export function fromBytes(bytes: Uint8Array): number[] {
  const padded = Buffer.alloc(Math.ceil(bytes.length / 32) * 32);
  padded.set(bytes);
  return Array.from({ length: padded.length / 4 }, (_, i) => padded.readInt32BE((i ^ 7) * 4));
}

export function toBytes(words: Words): Buffer {
  const bytes = Buffer.alloc(words.length * 4);
  for (const [i, part] of words.entries()) bytes.writeInt32BE(part, (i ^ 7) * 4);
  return bytes;
}
