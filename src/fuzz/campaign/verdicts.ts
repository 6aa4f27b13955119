import { sanitize } from "../../primitives/sanitize.js";
import type { Replay } from "../replay/replay-finding.js";
import type { Step } from "../sequence/step.js";
import type { FunctionReport, TestReport } from "./report.js";
import type { Test } from "./test-plan.js";
import { DISCARDED, SKIPPED, type TraceFormatter } from "./trace-formatter.js";

const NOT_REPRODUCED =
  "It failed during the search, but not when the sequence was replayed on a fresh state. This is a fault in cupel: please report it with the seed.";
/** By the commonest reason of a function that never succeeded. */
const UNTESTED = new Map([
  [DISCARDED, "vm.assume left no call that succeeded. Loosen it, or use bound."],
  [SKIPPED, "It calls vm.skip, so it was not tested. Leave it out with filterFunctions."],
]);
const ALWAYS_HIDDEN = "Its vm.assume failed in every state, so it was never checked. Loosen it.";
const NEVER_REACHED =
  "It was never called, as no sequence reached its full length. Raise testLimit, or lower seqLen.";

/** The state of each test, from what the workers say. */
export class Verdicts {
  readonly tests: TestReport[];
  readonly notes: string[] = [];
  readonly #formatter: TraceFormatter;
  readonly #replays = new Map<number, Replay>();

  constructor(tests: Test[], formatter: TraceFormatter) {
    this.#formatter = formatter;
    this.tests = tests.map(({ contract, name, signature, type }) => ({
      contract: sanitize(contract),
      name: sanitize(name),
      signature: sanitize(signature, 2000),
      type,
      status: "fuzzing",
      error: null,
      reason: null,
      events: [],
      transactions: null,
    }));
  }

  /** Whether this is the first report of it. */
  falsify(index: number, steps: Step[]): boolean {
    const test = this.tests[index] as TestReport;
    if (test.status !== "fuzzing") return false;
    this.tests[index] = {
      ...test,
      status: "shrinking",
      transactions: this.#formatter.transactions(steps),
    };
    return true;
  }

  improve(index: number, value: bigint): void {
    const test = this.tests[index] as TestReport;
    if (test.value === undefined || value > BigInt(test.value))
      this.tests[index] = { ...test, value: `${value}`, transactions: null };
  }

  /** Several workers may shrink one test. The shortest sequence stands. */
  async conclude(index: number, replay: Replay, complete: boolean): Promise<void> {
    const transactions = this.#formatter.transactions(replay.steps);
    if (replay.value !== undefined) this.improve(index, replay.value);
    const test = this.tests[index] as TestReport;
    const isSettled = test.status === "solved" || test.type === "optimization";
    if (isSettled && (test.transactions?.length ?? Number.POSITIVE_INFINITY) <= transactions.length)
      return;
    if (test.type === "optimization") {
      if (`${replay.value}` !== test.value) return;
      this.tests[index] = { ...test, transactions };
      this.#replays.set(index, replay);
    } else if (replay.broke && replay.trace) {
      const failure = await this.#formatter.failure(test, replay.trace);
      this.tests[index] = { ...test, ...failure, status: "solved", error: null, transactions };
      this.#replays.set(index, replay);
      if (!complete)
        this.notes.push(
          `Shrinking ${test.name} was cut short, by shrinkLimit or a stop. A higher shrinkLimit may give fewer calls or smaller values.`,
        );
    } else if (!isSettled) {
      this.tests[index] = { ...test, status: "error", error: NOT_REPRODUCED, transactions };
    }
  }

  /** The failures, and each optimization target's best value once its sequence is shrunk. */
  confirmed(): { test: TestReport; replay: Replay }[] {
    return this.tests.flatMap((test, index) => {
      const replay = this.#replays.get(index);
      return replay && test.transactions ? [{ test, replay }] : [];
    });
  }

  /** A function whose every call was discarded or skipped has not been tested, so it has not passed. */
  refuseUntested(functions: FunctionReport[]): void {
    for (const [index, test] of this.tests.entries()) {
      const untested = functions.find(
        ({ contract, signature, calls, reverts }) =>
          contract === test.contract && signature === test.signature && calls === reverts,
      );
      const error = UNTESTED.get(untested?.commonestRevert ?? "");
      if (test.status === "fuzzing" && error)
        this.tests[index] = { ...test, status: "error", error };
    }
  }

  /** Nor has a property that was never evaluated to its end. `hidden` are those with a failed `vm.assume`. */
  refuseUnchecked(checked: Set<number>, hidden: Set<number>): void {
    for (const [index, test] of this.tests.entries()) {
      if (test.status !== "fuzzing" || test.type === "assertion" || checked.has(index)) continue;
      const error = hidden.has(index) ? ALWAYS_HIDDEN : NEVER_REACHED;
      this.tests[index] = { ...test, status: "error", error };
    }
  }

  /** With an error, no test that was still open has passed. */
  close(error: string | undefined): void {
    for (const [index, test] of this.tests.entries()) {
      if (test.status === "fuzzing" && !error) this.tests[index] = { ...test, status: "passed" };
      else if (test.status === "fuzzing" || test.status === "shrinking") {
        this.tests[index] = {
          ...test,
          status: "error",
          error: error ?? "It failed, but the campaign ended before a replay confirmed that.",
        };
      }
    }
  }
}
