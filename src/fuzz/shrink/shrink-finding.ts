import type { Call } from "../generation/call.js";
import { producerOn } from "../search/links.js";
import type { Search } from "../search/search.js";
import type { Harness } from "../targets/harness.js";
import { Shrinker } from "./shrinker.js";

/** With `value`, the test is an optimization target that has to reach it. */
export type Unshrunk = { test: number; calls: readonly Call[]; value?: bigint };

/** Without a `shrinkLimit`, shrinking ends when both are spent. A short sequence gets many trials. */
const DEFAULT_TRIALS = 5000;
const DEFAULT_CALLS = 500_000;

/** `complete` is false if `shrinkLimit` or `isLate` ended the shrinking. */
export function shrinkFinding(
  { test, calls, value }: Unshrunk,
  { harness, search, isLate }: { harness: Harness; search: Search; isLate(): boolean },
): { calls: readonly Call[]; complete: boolean } {
  const { oracles, target } = harness;
  const { runner, mutator } = search;
  const fails = (): boolean =>
    value === undefined
      ? oracles.tests.broken.includes(test)
      : (oracles.tests.values[test] ?? value - 1n) >= value;
  let trials = 0;
  const trial = (candidate: readonly Call[]): readonly Call[] | undefined => {
    trials++;
    runner.restart();
    for (const call of candidate) {
      runner.step(call);
      if (fails()) return runner.asRun();
    }
    if (!oracles.evaluator.isForEnd(test)) return undefined;
    runner.end();
    return fails() ? runner.asRun() : undefined;
  };
  const { shrinkLimit } = target.config;
  const lastCall = runner.executed + DEFAULT_CALLS;
  const hasBudget = (): boolean =>
    shrinkLimit === undefined
      ? trials < DEFAULT_TRIALS || runner.executed < lastCall
      : trials < shrinkLimit;
  const mayGoOn = (): boolean => hasBudget() && !isLate();
  const mutate = (call: Call, before: readonly Call[]): Call => {
    search.adopt(before);
    return mutator.call(call);
  };
  const means = { trial, limits: target.config, produce: producerOn(harness), mayGoOn, mutate };
  const shrunk = runner.uncounted(() => new Shrinker(calls, means).shrink());
  return { calls: shrunk, complete: shrunk.length === 0 || mayGoOn() };
}
