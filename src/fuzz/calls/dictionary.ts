import { INTS } from "../../evm/driver.js";
import {
  blockTimestamp,
  changedValue,
  loggedWord,
  recentHash,
  returnedWord,
} from "../../evm/observations.js";
import type { Constants } from "./constants.js";
import type { Random } from "./random.js";
import { pushBytes, type Words, wordsOf } from "./words.js";

/** Words in a ring, of which the newest are the likeliest to be drawn. */
class Ring {
  static readonly SIZE = 256;
  readonly words = new Int32Array(Ring.SIZE * INTS);
  #count = 0;

  add(from: ArrayLike<number>, at: number): void {
    const start = (this.#count++ & (Ring.SIZE - 1)) * INTS;
    for (let i = 0; i < INTS; i++) this.words[start + i] = from[at + i] as number;
    if (this.#count === 2 * Ring.SIZE) this.#count = Ring.SIZE;
  }

  /** The index of a word. */
  pick(random: Random): number {
    return ((this.#count - 1 - random.scaled(Ring.SIZE)) & (Ring.SIZE - 1)) * INTS;
  }
}

function copyWord(into: Int32Array, from: Int32Array, at: number): void {
  for (let i = 0; i < INTS; i++) into[i] = from[at + i] as number;
}

/** Values worth trying: what the code mentions, and what execution has just produced. */
export class Dictionary {
  readonly strings: Buffer[];
  readonly #constants: Int32Array;
  readonly #addresses: Int32Array;
  /** Return values and event data. */
  readonly #results = new Ring();
  /** Arguments of calls that succeeded. */
  readonly #arguments = new Ring();
  readonly #memory: Int32Array;
  readonly #historyStart: number;
  readonly #random: Random;

  constructor(
    sources: {
      constants: Constants;
      addresses: bigint[];
      memory: Int32Array;
      historyStart: number;
    },
    random: Random,
  ) {
    const { numbers, strings } = sources.constants;
    this.strings = strings.map((text) => Buffer.from(text));
    const texts = this.strings
      .filter(({ length }) => length > 0 && length <= 32)
      .flatMap((text) => pushBytes([], text));
    this.#constants = Int32Array.from([...[0n, ...numbers].flatMap(wordsOf), ...texts]);
    this.#addresses = Int32Array.from(sources.addresses.flatMap(wordsOf));
    this.#memory = sources.memory;
    this.#historyStart = sources.historyStart;
    this.#random = random;
  }

  /** Takes some of what a call that succeeded was given, and of what it gave. */
  harvest(words: Words): void {
    const pick = this.#random.int() >>> 1;
    const count = words.length / INTS - 1;
    if (count > 0) this.#arguments.add(words, (1 + (pick % count)) * INTS);
    const returned = returnedWord(this.#memory, pick >> 4);
    if (returned) this.#results.add(this.#memory, returned);
    const logged = loggedWord(this.#memory, pick >> 8);
    if (logged) this.#results.add(this.#memory, logged);
  }

  /** A sender or a deployed contract. */
  address(into: Int32Array): void {
    copyWord(into, this.#addresses, this.#random.below(this.#addresses.length / INTS) * INTS);
  }

  /** `hashShare` is the percentage of draws that are digests. */
  draw(into: Int32Array, hashShare: number): void {
    const random = this.#random;
    const memory = this.#memory;
    const roll = random.below(100);
    let observed = 0;
    if (roll < hashShare) observed = recentHash(memory, random.scaled(256), 256, false);
    else if (roll >= 98) observed = blockTimestamp();
    else if (roll >= 95) observed = recentHash(memory, random.scaled(256), 256, true);
    else if (roll >= 75) observed = changedValue(memory, this.#historyStart, random.int() >>> 1);
    else if (roll >= 50) {
      const ring = roll >= 62 ? this.#results : this.#arguments;
      copyWord(into, ring.words, ring.pick(random));
      return;
    }
    if (observed) copyWord(into, memory, observed);
    else copyWord(into, this.#constants, random.below(this.#constants.length / INTS) * INTS);
  }
}
