// Makes single words, without BigInt: this runs for every argument of every call.
import { INTS } from "../../evm/driver.js";
import type { Dictionary } from "./dictionary.js";
import { type Form, Kind } from "./form.js";
import type { Random } from "./random.js";
import { wordsOf } from "./words.js";

/** One to nine times each power of ten up to 10^27, smallest first. */
const ROUND = Int32Array.from(
  Array.from(
    { length: 28 * 9 },
    (_, i) => BigInt(1 + (i % 9)) * 10n ** BigInt(Math.floor(i / 9)),
  ).flatMap(wordsOf),
);

function fill(word: Int32Array, part: number): void {
  for (let i = 0; i < INTS; i++) word[i] = part;
}

/** Replaces all above the low `bits` with `extension`, which is 0 or -1. */
function truncate(word: Int32Array, bits: number, extension: number): void {
  let i = bits >> 5;
  if (bits & 31) {
    const high = -1 << bits;
    word[i] = ((word[i] as number) & ~high) | (extension & high);
    i++;
  }
  for (; i < INTS; i++) word[i] = extension;
}

/** Adds a small number, which may be negative. */
export function nudge(word: Int32Array, by: number): void {
  let carry = by;
  for (let i = 0; i < INTS && carry !== 0; i++) {
    const sum = ((word[i] as number) >>> 0) + carry;
    word[i] = sum;
    carry = Math.floor(sum / 2 ** 32);
  }
}

function negate(word: Int32Array): void {
  for (let i = 0; i < INTS; i++) word[i] = ~(word[i] as number);
  nudge(word, 1);
}

/** Fixed bytes are at the top of their word. A number that lies lower is moved there. */
function alignBytes(word: Int32Array, bits: number): void {
  const unused = 256 - bits;
  const [whole, rest] = [unused >> 5, unused & 31];
  if (word[INTS - 1] === 0) {
    for (let i = INTS - 1; i >= whole; i--) {
      const lower = rest && i > whole ? (word[i - whole - 1] as number) >>> (32 - rest) : 0;
      word[i] = ((word[i - whole] as number) << rest) | lower;
    }
  }
  for (let i = 0; i < whole; i++) word[i] = 0;
  word[whole] = (word[whole] as number) & (-1 << rest);
}

/** Makes any word a valid value of the type. */
export function fit(word: Int32Array, { kind, bits }: Form): void {
  if (bits === 256) return;
  if (kind === Kind.FixedBytes) alignBytes(word, bits);
  else if (kind !== Kind.Signed) truncate(word, bits, 0);
  else truncate(word, bits, ((word[(bits - 1) >> 5] as number) << (32 - bits)) >> 31);
}

export class Scalars {
  /** Where each result is left. */
  readonly word = new Int32Array(INTS);
  readonly #random: Random;
  readonly #dictionary: Dictionary;
  readonly #dictionaryShare: number;

  constructor(random: Random, dictionary: Dictionary, dictFreq: number) {
    this.#random = random;
    this.#dictionary = dictionary;
    this.#dictionaryShare = dictFreq * 100;
  }

  make(form: Form): Int32Array {
    const { word } = this;
    const random = this.#random;
    const { kind, bits } = form;
    if (kind === Kind.Bool) word[0] = random.int();
    else if (kind === Kind.Address && random.chance(80)) this.#dictionary.address(word);
    else if (random.chance(this.#dictionaryShare)) {
      this.#dictionary.draw(word, kind === Kind.FixedBytes && bits === 256 ? 40 : 4);
      if (kind <= Kind.Signed && random.chance(30)) nudge(word, random.below(5) - 2);
    } else {
      this.#invent(bits);
      if (kind === Kind.Signed && random.chance(50)) negate(word);
    }
    fit(word, form);
    return word;
  }

  #invent(bits: number): void {
    const { word } = this;
    const random = this.#random;
    const roll = random.below(100);
    if (roll < 15) {
      fill(word, 0);
      word[0] = random.scaled(256);
    } else if (roll < 25) {
      // Next to a power of two, most often the type's own limit or half of it.
      fill(word, -1);
      truncate(word, roll < 21 ? bits - (roll & 1) : 1 + random.below(bits), 0);
      nudge(word, random.below(4) - 1);
    } else if (roll < 37) {
      const at = random.below(Math.min(ROUND.length / INTS, bits * 2.7)) * INTS;
      for (let i = 0; i < INTS; i++) word[i] = ROUND[at + i] as number;
    } else {
      // Amounts of tokens are the commonest numbers, and have less than 100 bits.
      const length = roll < 50 ? bits : 1 + random.below(roll < 75 ? Math.min(bits, 96) : bits);
      for (let i = 0; i * 32 < length; i++) word[i] = random.int();
      truncate(word, length, 0);
    }
  }
}
