// The generator behind forge's random cheatcodes: ChaCha20, keyed by the seed. Each method takes as
// much of the stream as forge does, so that a seed gives the same values here as there.
import { createCipheriv } from "node:crypto";
import { bytesToHex, hexToBuffer, wordToHex } from "../../primitives/bytes.js";
import type { GeneratorState } from "./state.js";

const BLOCK_WORDS = 16;
const WORD_LIMIT = 2 ** 32;

export class ForgeGenerator {
  readonly #seed: bigint;
  #position: number;

  constructor({ seed, position }: GeneratorState) {
    this.#seed = seed;
    this.#position = position;
  }

  get state(): GeneratorState {
    return { seed: this.#seed, position: this.#position };
  }

  bytes(length: number): Buffer {
    const counter = Buffer.alloc(16);
    counter.writeUIntLE(Math.floor(this.#position / BLOCK_WORDS), 0, 6);
    const skipped = 4 * (this.#position % BLOCK_WORDS);
    this.#position += Math.ceil(length / 4);
    const cipher = createCipheriv("chacha20", hexToBuffer(wordToHex(this.#seed)), counter);
    return cipher.update(Buffer.alloc(skipped + length)).subarray(skipped);
  }

  /** A number of so many bytes. */
  uint(size = 32): bigint {
    return BigInt(bytesToHex(this.bytes(size).reverse()));
  }

  bool(): boolean {
    return this.uint(4) >= 2n ** 31n;
  }

  /** Each of its bytes takes a word. */
  address(): bigint {
    return BigInt(bytesToHex(this.bytes(80).filter((_, at) => at % 4 === 0)));
  }

  /** For each place of a list from the second, the place up to it that it is swapped with. */
  *swaps(length: number): Generator<number> {
    for (let bound = 2; bound <= length; ) {
      // One word serves as many places as it has room for.
      let [product, end] = [bound, bound + 1];
      while (product * end < WORD_LIMIT) product *= end++;
      let digits = this.#below(product);
      for (; bound < end && bound <= length; bound++) {
        yield digits % bound;
        digits = Math.floor(digits / bound);
      }
    }
  }

  /** Canon's method: a second word is taken only where it could carry into the result. */
  #below(bound: number): number {
    const range = BigInt(bound);
    const scaled = this.uint(4) * range;
    const mayCarry = BigInt.asUintN(32, scaled) > BigInt(WORD_LIMIT - bound);
    return Number((scaled + (mayCarry ? (this.uint(4) * range) >> 32n : 0n)) >> 32n);
  }
}
