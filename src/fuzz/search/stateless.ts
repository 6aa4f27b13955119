// Runs a test that takes arguments on many of them, for `cupel test` and for campaigns alike.
import type { Call, TargetFunction } from "../generation/call.js";
import type { Generator } from "../generation/generator.js";
import type { Harness } from "../targets/harness.js";
import type { CallRunner } from "./runner.js";

export type StatelessParts = {
  harness: Harness;
  runner: CallRunner;
  generator: Generator;
  /** Has the solver try to turn the comparisons of what has run. */
  solve(): void;
};

export type StatelessLimits = {
  runs: number;
  maxRejects: number;
  /** Whether it goes on past `runs` until each fixture has been tried. */
  triesAllFixtures?: boolean;
  /** Ends it early, once an input has run. */
  isLate?: () => boolean;
};

/** How often fixtures that `vm.assume` has discarded are tried again, with other arguments beside them. */
const FIXTURE_RETRIES = 32;

/** `call` is the input on which it was skipped. One on which it failed is the runner's `falsified`. */
export type StatelessResult = {
  verdict: "passed" | "failed" | "skipped" | "discarded";
  /** The random inputs that it ran on. */
  runs: number;
  call?: Call;
};

export function runStateless(
  { harness, runner, generator, solve }: StatelessParts,
  targetFunction: TargetFunction,
  limits: StatelessLimits,
): StatelessResult {
  const { cheats } = harness;
  const failures = runner.falsified.size;
  const { fixtureRows } = generator;
  const owesFixture = (): boolean =>
    limits.triesAllFixtures === true && fixtureRows.hasUntried(targetFunction);
  let [runs, rejects, retries] = [0, 0, 0];
  while ((runs < limits.runs || owesFixture()) && !(runs > 0 && limits.isLate?.())) {
    const isOwed = owesFixture();
    const call = generator.call(targetFunction);
    let verdict = "passed" as StatelessResult["verdict"];
    runner.restart();
    runner.step(call, () => {
      if (cheats.discarded()) verdict = "discarded";
      if (cheats.skipped()) verdict = "skipped";
    });
    if (isOwed && verdict === "discarded" && retries++ < FIXTURE_RETRIES) {
      fixtureRows.repeat(targetFunction);
      continue;
    }
    retries = 0;
    if (verdict !== "discarded") runs++;
    else if (++rejects > limits.maxRejects) return { verdict, runs };
    if (verdict === "skipped") return { verdict, runs, call: runner.asRun()[0] ?? call };
    if (runner.falsified.size === failures) solve();
    if (runner.falsified.size > failures) return { verdict: "failed", runs };
  }
  return { verdict: "passed", runs };
}
