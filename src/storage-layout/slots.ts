import { type StorageLocation, wrap } from "./layout.js";
import { outOfRange } from "./locate.js";

export type ReadSlot = (slot: bigint) => Promise<bigint>;

const AT_ONCE = 8;

/** One contract's storage, with each slot fetched once and writes held back. */
export class Slots {
  readonly written = new Map<bigint, bigint>();
  readonly #fetched = new Map<bigint, bigint>();
  readonly #read: ReadSlot;

  constructor(read: ReadSlot) {
    this.#read = read;
  }

  get fetchCount(): number {
    return this.#fetched.size;
  }

  async get(slot: bigint): Promise<bigint> {
    const written = this.written.get(slot);
    if (written !== undefined) return written;
    const word = this.#fetched.get(slot) ?? (await this.#read(slot));
    this.#fetched.set(slot, word);
    return word;
  }

  /** Consecutive slots, fetched several at a time. */
  async range(start: bigint, length: number): Promise<bigint[]> {
    const slots = Array.from({ length }, (_, i) => wrap(start + BigInt(i)));
    const words: bigint[] = [];
    for (let i = 0; i < length; i += AT_ONCE) {
      words.push(...(await Promise.all(slots.slice(i, i + AT_ONCE).map((slot) => this.get(slot)))));
    }
    return words;
  }

  /** Past an array's end lie zeros or leftovers, which must not be taken for an element. */
  async checkIndexes(location: StorageLocation): Promise<void> {
    for (const { array, lengthSlot, index } of location.indexes) {
      const length = await this.get(lengthSlot);
      if (index >= length) throw outOfRange(array, index, length);
    }
  }
}
