import type { DrawChooser, DrawInputs, DrawRange } from "../../cheatcodes/random/source.js";
import type { Driver } from "../../evm/fuzz-loop/driver.js";
import type { Call } from "../generation/call.js";
import { type Draw, fitDraw } from "../generation/draws.js";
import type { Generator } from "../generation/generator.js";

/** The sequence that the search is running. */
export type RunningSequence = {
  /** The place of the step that is running or has just run; -1 before the first. */
  locate(): number;
  get(position: number): Call;
  set(position: number, call: Call): void;
  /** The draws that the running call came with. */
  given(): readonly Draw[] | undefined;
};

/** With `byChance`, a value of a wide range is treated as a random address is. */
type Parts = { driver: Driver; generator: Generator; sequence: RunningSequence; byChance: boolean };

const WIDE = 2n ** 64n;

/** Makes up the random values that a step lacks, and writes all that it draws into the sequence. */
export class SearchedDraws implements DrawInputs {
  /** With this, each call has a seed in place of its values, the first call this one: as under forge. */
  nextSeed: bigint | undefined;
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  open(): bigint | DrawChooser | undefined {
    const { driver, generator, sequence, byChance } = this.#parts;
    const property = driver.evaluating();
    // It may give another answer in the same state.
    driver.markStale(property);
    const position = sequence.locate();
    if (position < 0) return undefined;
    const call = sequence.get(position);
    if (property) {
      const { checkSeed = generator.seed() } = call;
      sequence.set(position, { ...call, checkSeed });
      return BigInt(checkSeed);
    }
    if (this.nextSeed !== undefined) {
      const { drawSeed = BigInt.asUintN(256, this.nextSeed++) } = call;
      sequence.set(position, { ...call, drawSeed });
      return drawSeed;
    }
    const [given, draws] = [sequence.given(), [] as Draw[]];
    sequence.set(position, { ...call, draws });
    return (asked) => {
      const range = byChance && asked.max - asked.min > WIDE ? { ...asked, isFresh: true } : asked;
      const value = this.#choose(given?.[draws.length], range, position);
      draws.push({ value, range });
      return value;
    };
  }

  #choose(given: Draw | undefined, range: DrawRange, position: number): bigint {
    const isUsable = given && (!range.isFresh || this.#isFresh(given, position));
    return isUsable ? fitDraw(given.value, range) : this.#parts.generator.draw(range);
  }

  /**
   * Calls are copied, and arguments taken from earlier sequences. A random address that came twice,
   * or that a caller had known beforehand, would break tests in a way that no real run can.
   */
  #isFresh({ value, range }: Draw, position: number): boolean {
    if (range && !range.isFresh) return false;
    const lowest = Number(BigInt.asIntN(32, value));
    for (let at = 0; at <= position; at++) {
      const { words, draws } = this.#parts.sequence.get(at);
      if (words.includes(lowest) || draws?.some((draw) => draw.value === value)) return false;
    }
    return true;
  }
}
