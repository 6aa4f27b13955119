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

export type StatelessLimits = { runs: number; maxRejects: number };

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
  let [runs, rejects] = [0, 0];
  while (runs < limits.runs) {
    const call = generator.call(targetFunction);
    let verdict = "passed" as StatelessResult["verdict"];
    runner.restart();
    runner.step(call, () => {
      if (cheats.discarded()) verdict = "discarded";
      if (cheats.skipped()) verdict = "skipped";
    });
    if (verdict !== "discarded") runs++;
    else if (++rejects > limits.maxRejects) return { verdict, runs };
    if (verdict === "skipped") return { verdict, runs, call };
    if (runner.falsified.size === failures) solve();
    if (runner.falsified.size > failures) return { verdict: "failed", runs };
  }
  return { verdict: "passed", runs };
}
