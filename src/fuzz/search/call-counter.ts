import type { Flow } from "../../evm/enums.js";
import type { CallGenerator } from "../../evm/fuzz-loop/call-generator.js";
import type { Driver } from "../../evm/fuzz-loop/driver.js";
import { toStatus } from "../../evm/records.js";
import type { Status } from "../../evm/types.js";
import type { Hex } from "../../primitives/bytes.js";
import { bytesToHex } from "../../primitives/bytes.js";
import type { TargetFunction } from "../generation/call.js";

export type SampledRevert = { status: Status; output: Hex };

/** The calls of one target function. `failures` is a sample: those whose number is a power of two. */
export type FunctionCount = { calls: number; reverts: number; failures: SampledRevert[] };

export type Counts = { calls: number; sequences: number; targetFunctions: FunctionCount[] };

/** In bytes. A `SampledRevert` has no more of its output. */
export const LONGEST_OUTPUT = 1024;

/** To be called right after a call has failed. */
export function sampleRevert(flow: Flow, driver: Driver): SampledRevert {
  const output = bytesToHex(driver.output().subarray(0, LONGEST_OUTPUT));
  return { status: toStatus(flow), output };
}

/** Counts the calls that a worker has generated. The core counts them by target function. */
export class CallCounter {
  /** Where there is nothing to call, steps that only wait use up the limit. */
  steps = 0;
  sequences = 0;
  #limit: number;
  readonly #failures: SampledRevert[][];
  readonly #callGenerator: CallGenerator;

  constructor(targetFunctions: number, limit: number, callGenerator: CallGenerator) {
    this.#failures = Array.from({ length: targetFunctions }, () => []);
    this.#limit = limit;
    this.#callGenerator = callGenerator;
  }

  get left(): number {
    return this.#limit - this.steps;
  }

  allow(calls: number): void {
    this.#limit += calls;
  }

  /** To be called right after a call has failed. */
  sample({ index }: TargetFunction, flow: Flow, driver: Driver): void {
    const failures = this.#failures[index] as SampledRevert[];
    if (this.#callGenerator.getCounts(index).reverts < 2 ** failures.length) return;
    failures.push(sampleRevert(flow, driver));
  }

  counts(): Counts {
    const targetFunctions = this.#failures.map((failures, index) => ({
      ...this.#callGenerator.getCounts(index),
      failures,
    }));
    return {
      calls: targetFunctions.reduce((sum, { calls }) => sum + calls, 0),
      sequences: this.sequences,
      targetFunctions,
    };
  }
}
