/** A small, fast, seeded generator (sfc32). */
export class Random {
  readonly #state = new Int32Array(4);

  /** Streams of one seed are independent of each other. */
  constructor(seed: number, stream = 0) {
    this.#state.set([seed % 2 ** 32, seed / 2 ** 32, stream, 1]);
    for (let i = 0; i < 16; i++) this.int();
  }

  /** 32 random bits, as a signed integer. */
  int(): number {
    const state = this.#state;
    const b = state[1] as number;
    const c = state[2] as number;
    const counter = state[3] as number;
    const result = ((state[0] as number) + b + counter) | 0;
    state[0] = b ^ (b >>> 9);
    state[1] = c + (c << 3);
    state[2] = ((c << 21) | (c >>> 11)) + result;
    state[3] = counter + 1;
    return result;
  }

  /** From 0 to `bound - 1`. */
  below(bound: number): number {
    return Math.floor((this.int() >>> 0) * 2 ** -32 * bound);
  }

  /** As `below`, but each order of magnitude is as likely as any other. */
  scaled(bound: number): number {
    const bits = 1 + this.below(32 - Math.clz32(Math.min(bound, 2 ** 32 - 1)));
    return (this.int() >>> (32 - bits)) % bound;
  }

  chance(percent: number): boolean {
    return (this.int() >>> 0) * (100 / 2 ** 32) < percent;
  }

  /** The list is not empty. */
  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)] as T;
  }
}
