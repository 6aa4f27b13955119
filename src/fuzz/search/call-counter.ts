import type { Flow } from "../../evm/enums.js";
import type { Improviser } from "../../evm/fuzz-loop/call-generator.js";
import type { Driver } from "../../evm/fuzz-loop/driver.js";
import { statusOf } from "../../evm/records.js";
import type { Status } from "../../evm/types.js";
import type { Hex } from "../../primitives/bytes.js";
import { bytesToHex } from "../../primitives/bytes.js";
import type { Action } from "../generation/call.js";

export type Revert = { status: Status; output: Hex };

/** The calls of one action. `failures` is a sample: those whose number is a power of two. */
export type ActionCount = { calls: number; reverts: number; failures: Revert[] };

export type Counts = { calls: number; sequences: number; actions: ActionCount[] };

/** In bytes. A `Revert` has no more of its output. */
export const LONGEST_OUTPUT = 1024;

/** To be called right after a call has failed. */
export function revertOf(flow: Flow, driver: Driver): Revert {
  const output = bytesToHex(driver.output().subarray(0, LONGEST_OUTPUT));
  return { status: statusOf(flow), output };
}

/** Counts the calls that a worker has generated. The core counts them by action. */
export class Tally {
  /** Where there is nothing to call, steps that only wait use up the limit. */
  steps = 0;
  sequences = 0;
  #limit: number;
  readonly #failures: Revert[][];
  readonly #improviser: Improviser;

  constructor(actions: number, limit: number, improviser: Improviser) {
    this.#failures = Array.from({ length: actions }, () => []);
    this.#limit = limit;
    this.#improviser = improviser;
  }

  get left(): number {
    return this.#limit - this.steps;
  }

  allow(calls: number): void {
    this.#limit += calls;
  }

  /** To be called right after a call has failed. */
  sample({ index }: Action, flow: Flow, driver: Driver): void {
    const failures = this.#failures[index] as Revert[];
    if (this.#improviser.countsOf(index).reverts < 2 ** failures.length) return;
    failures.push(revertOf(flow, driver));
  }

  counts(): Counts {
    const actions = this.#failures.map((failures, index) => ({
      ...this.#improviser.countsOf(index),
      failures,
    }));
    return {
      calls: actions.reduce((sum, { calls }) => sum + calls, 0),
      sequences: this.sequences,
      actions,
    };
  }
}
