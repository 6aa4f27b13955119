import type { Call } from "../generation/call.js";
import { type Input, type Limits, listInputs } from "../generation/inputs.js";
import type { Random } from "../generation/random.js";
import type { ProbedCall } from "./runner.js";

/** Runs a call in the state under study. It gives nothing once the solver's budget is spent. */
export type Prober = (call: Call | undefined) => ProbedCall | undefined;

/** A run with one input at `x`. Its first `shared` comparisons are those of the base. */
export type Variation = { input: Input; x: bigint; run: ProbedCall; shared: number };

const MAX_INPUTS = 16;
const MAX_PAIRS = 4;

/** One run of a call, and how its comparisons respond to each of its inputs. */
export class Sensitivity {
  readonly base: ProbedCall;
  readonly inputs: Input[] = [];
  /** Where each input is among all of the call's. */
  readonly #places = new Map<Input, number>();
  readonly #limits: Limits;
  readonly #probe: Prober;
  #variations: Variation[] | undefined;

  constructor(base: ProbedCall, limits: Limits, probe: Prober, random: Random) {
    this.base = base;
    this.#limits = limits;
    this.#probe = probe;
    for (const [place, input] of listInputs(base.call, limits).entries()) {
      this.inputs.splice(random.below(place + 1), 0, input);
      this.#places.set(input, place);
    }
    this.inputs.splice(MAX_INPUTS);
  }

  /** The variations that reach the comparison and change its operands, one for each input. */
  influences(index: number): Variation[] {
    this.#variations ??= this.#vary();
    const moved = this.#variations.filter(
      ({ run, shared }) =>
        shared > index && !run.comparisons.agreesAt(index, this.base.comparisons),
    );
    return moved.filter(({ input }, place) => moved[place - 1]?.input !== input);
  }

  /** Moves each input by one and, since a division or a mask may hide that, by more. */
  #vary(): Variation[] {
    const singles = this.inputs.flatMap((input) => {
      const leap = (input.value < 0n ? -input.value : input.value) / 8n + 257n;
      return (input.valueType ? [1n, leap] : [1n]).flatMap((by) => this.#move(input, by));
    });
    const nudges = singles.filter(({ input, x }) => (x - input.value) ** 2n === 1n);
    const pairs = nudges.flatMap((nudge) => this.#paired(nudge, nudges)).slice(0, MAX_PAIRS);
    return [...singles, ...pairs.flatMap(({ input, step }) => this.#move(input, step))];
  }

  #move(input: Input, by: bigint): Variation[] {
    const x = input.set(input.value + by) ? input.value + by : input.value - by;
    const run = this.#probe(input.set(x));
    return run
      ? [{ input, x, run, shared: run.comparisons.sharedLength(this.base.comparisons) }]
      : [];
  }

  /**
   * Where moving an input breaks an equation that the run depends on: that input, with another
   * moving against it so that the equation still holds.
   */
  #paired(mover: Variation, nudges: Variation[]): { input: Input; step: bigint }[] {
    const { comparisons } = this.base;
    let broken = 0;
    while (
      broken < mover.shared &&
      mover.run.comparisons.result(broken) === comparisons.result(broken)
    )
      broken++;
    if (broken === mover.shared || !comparisons.isEquality(broken) || !comparisons.result(broken))
      return [];

    const getSlope = ({ input, x, run, shared }: Variation): bigint =>
      shared > broken ? run.comparisons.difference(broken) * (x - input.value) : 0n;
    const partner = nudges.find((other) => other !== mover && getSlope(other) !== 0n);
    if (!partner) return [];
    const [mine, theirs] = [getSlope(mover), getSlope(partner)];
    const set = (x: bigint): Call | undefined => {
      const moved = mover.input.set(x);
      const other = moved && listInputs(moved, this.#limits)[this.#places.get(partner.input) ?? 0];
      return other?.set(other.value - ((x - mover.input.value) * mine) / theirs);
    };
    return [{ input: { ...mover.input, set }, step: mine % theirs === 0n ? 1n : theirs }];
  }
}
