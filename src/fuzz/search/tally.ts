import { bytesToHex } from "../../evm/bytes.js";
import type { Driver } from "../../evm/driver.js";
import { Flow } from "../../evm/enums.js";
import { statusOf } from "../../evm/records.js";
import type { Hex, Status } from "../../evm/types.js";
import type { Action } from "../calls/call.js";

/** The calls of one action. `failures` is a sample: those whose number is a power of two. */
export type ActionCount = {
  calls: number;
  reverts: number;
  failures: { status: Status; output: Hex }[];
};

export type Counts = { calls: number; sequences: number; actions: ActionCount[] };

const LONGEST_OUTPUT = 1024;

/** Counts the calls that a worker has generated. */
export class Tally implements Counts {
  calls = 0;
  sequences = 0;
  readonly actions: ActionCount[];
  /** Steps that only wait are no calls, but use up the limit where there is nothing else to do. */
  #left: number;

  constructor(actions: number, limit: number) {
    this.actions = Array.from({ length: actions }, () => ({ calls: 0, reverts: 0, failures: [] }));
    this.#left = limit;
  }

  isSpent(): boolean {
    return this.#left <= 0;
  }

  count({ index }: Action, flow: Flow, driver: Driver): void {
    if (index < 0) {
      if (this.actions.length === 0) this.#left--;
      return;
    }
    const count = this.actions[index] as ActionCount;
    this.#left--;
    this.calls++;
    count.calls++;
    if (flow === Flow.Success) return;
    count.reverts++;
    if (count.reverts === 2 ** count.failures.length) {
      count.failures.push({
        status: statusOf(flow),
        output: bytesToHex(driver.output().subarray(0, LONGEST_OUTPUT)),
      });
    }
  }
}
