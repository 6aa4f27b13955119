// Inputs that a test's own comparisons suggest. Chance alone rarely makes `x == 123456789` true.
import { Comparisons } from "../evm/fuzz-loop/comparisons.js";
import type { Driver } from "../evm/fuzz-loop/driver.js";
import type { Call } from "../fuzz/generation/call.js";
import { type Limits, listInputs } from "../fuzz/generation/inputs.js";
import type { Random } from "../fuzz/generation/random.js";
import { substitutions } from "../fuzz/search/candidates.js";

/** How often one comparing instruction may suggest inputs. */
const TURNS_PER_SITE = 2;
const MAX_INPUTS = 32;

export class ComparedValues {
  readonly #driver: Driver;
  readonly #limits: Limits;
  readonly #random: Random;
  readonly #turns = new Map<number, number>();
  readonly #open: Call[] = [];

  constructor(driver: Driver, limits: Limits, random: Random) {
    this.#driver = driver;
    this.#limits = limits;
    this.#random = random;
  }

  /** The newest first, so that nested conditions are followed to their end. */
  take(): Call | undefined {
    return this.#open.pop();
  }

  /** `run` makes the call. Where an input is compared as it stands, the other operand is a lead. */
  watch<Result>(call: Call, run: () => Result): Result {
    let result!: Result;
    const log = this.#driver.withOperands(() => {
      result = run();
    });
    const comparisons = new Comparisons(this.#driver.evm.core, log);
    const inputs = listInputs(call, this.#limits).slice(0, MAX_INPUTS);
    const sensitivity = { inputs, base: { call, comparisons } };
    for (let index = 0; index < comparisons.length; index++) {
      const site = comparisons.site(index);
      const turns = this.#turns.get(site) ?? 0;
      if (turns >= TURNS_PER_SITE || comparisons.hasEqualOperands(index)) continue;
      const comparedValues = substitutions(sensitivity, index, [], this.#random);
      if (comparedValues.length > 0) this.#turns.set(site, turns + 1);
      this.#open.push(...comparedValues);
    }
    return result;
  }
}
