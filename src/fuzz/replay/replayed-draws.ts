import type { DrawChooser, DrawInputs } from "../../cheatcodes/random/source.js";
import type { Driver } from "../../evm/fuzz-loop/driver.js";
import type { Call } from "../generation/call.js";
import { type Draw, fitDraw } from "../generation/draws.js";

/** Gives a step the random values that it has. Those that it lacks come from the campaign's seed. */
export class ReplayedDraws implements DrawInputs {
  readonly #driver: Driver;
  #call: Call | undefined;
  #drawn: Draw[] | undefined;
  #usedCheckSeed = false;

  constructor(driver: Driver) {
    this.#driver = driver;
  }

  /** Without a call, a sequence has yet to start. */
  begin(call: Call | undefined): void {
    this.#call = call;
    this.#drawn = undefined;
    this.#usedCheckSeed = false;
  }

  /** The step with what it has drawn since it began, and nothing that it left unused. */
  asRun(call: Call): Call {
    return {
      ...call,
      draws: this.#drawn,
      checkSeed: this.#usedCheckSeed ? call.checkSeed : undefined,
    };
  }

  open(): bigint | DrawChooser | undefined {
    const { draws, drawSeed, checkSeed } = this.#call ?? {};
    if (this.#driver.evaluating()) {
      this.#usedCheckSeed = true;
      return checkSeed === undefined ? undefined : BigInt(checkSeed);
    }
    if (drawSeed !== undefined) return drawSeed;
    const drawn: Draw[] = [];
    this.#drawn = drawn;
    return (range, uniform) => {
      const given = draws?.[drawn.length];
      const value = given ? fitDraw(given.value, range) : uniform();
      drawn.push({ value, range });
      return value;
    };
  }
}
