import type { Core } from "../core.js";
import { Op } from "../enums.js";
import * as at from "../layout.js";

const ENTRY = at.OPERANDS_ENTRY / 4;
const OPERAND = at.WORD / 4;

/** The comparisons that one call made, in order, from `Driver.withOperands`. */
export class Comparisons {
  readonly length: number;
  readonly #core: Core;
  readonly #log: Int32Array;
  readonly #limbs: BigUint64Array;

  constructor(core: Core, log: Int32Array) {
    this.#core = core;
    this.#log = log;
    this.#limbs = new BigUint64Array(log.buffer);
    this.length = log.length / ENTRY;
  }

  /** Tells one comparing instruction from every other. */
  site(index: number): number {
    return index < this.length ? (this.#log[index * ENTRY + 2 * OPERAND] as number) : 0;
  }

  /** The top of the stack is operand 0. */
  operand(index: number, which: 0 | 1): bigint {
    const first = (index * ENTRY + which * OPERAND) / 2;
    let value = 0n;
    for (let limb = 3; limb >= 0; limb--)
      value = (value << 64n) | (this.#limbs[first + limb] as bigint);
    return value;
  }

  /** For an equality, whether the operands were equal. */
  result(index: number): number {
    return this.#log[index * ENTRY + 2 * OPERAND + 1] as number;
  }

  isEquality(index: number): boolean {
    const op = this.#core.int(this.site(index) + at.COMPARISON_OP);
    return op < Op.LT || op > Op.SGT;
  }

  /** The first operand less the second, as the instruction reads them. */
  difference(index: number): bigint {
    const op = this.#core.int(this.site(index) + at.COMPARISON_OP);
    const [a, b] = [this.operand(index, 0), this.operand(index, 1)];
    if (op === Op.LT || op === Op.GT) return a - b;
    if (op === Op.SLT || op === Op.SGT) return BigInt.asIntN(256, a) - BigInt.asIntN(256, b);
    return BigInt.asIntN(256, a - b);
  }

  /** Whether the instruction has had only one of its results in the whole campaign. */
  isOneSided(index: number): boolean {
    return this.#core.int(this.site(index) + at.COMPARISON_SEEN) !== 3;
  }

  hasEqualOperands(index: number): boolean {
    return this.#same(index * ENTRY, this.#log, index * ENTRY + OPERAND, OPERAND);
  }

  /** Whether the other run made the same comparison of the same operands there. */
  agreesAt(index: number, other: Comparisons): boolean {
    return this.#same(index * ENTRY, other.#log, index * ENTRY, 2 * OPERAND + 1);
  }

  /** How many comparisons from the start are by the same instructions in both runs. */
  sharedLength(other: Comparisons): number {
    let index = 0;
    while (index < this.length && this.site(index) === other.site(index)) index++;
    return index;
  }

  #same(start: number, other: Int32Array, otherStart: number, count: number): boolean {
    for (let i = 0; i < count; i++)
      if (this.#log[start + i] !== other[otherStart + i]) return false;
    return true;
  }
}
