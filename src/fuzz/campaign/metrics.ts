import type { CodeCoverage } from "../../evm/fuzz-loop/coverage.js";
import { coveragePoints, mergeCoverage } from "../coverage/coverage.js";
import { withoutExcluded } from "../coverage/excludes.js";
import { type FileCoverage, type LineOptions, lineCoverage } from "../coverage/lines.js";
import type { TargetName } from "../generation/call.js";
import type { WorkerProgress } from "../worker/messages.js";
import {
  type CampaignReport,
  type FunctionReport,
  isFalsified,
  type TestReport,
} from "./report.js";
import { listBuilds, type Target } from "./target.js";
import type { TraceFormatter } from "./trace-formatter.js";
import type { Exercise } from "./untested.js";
import type { Verdicts } from "./verdicts.js";
import { ALL_CONTRACTS_ADVICE, functionReports, listWarnings } from "./warnings.js";

type Run = { target: Target; formatter: TraceFormatter };

type Summary = {
  tests: TestReport[];
  counts: Omit<CampaignReport["stats"], "seconds" | "workers" | "seed">;
  functions: FunctionReport[];
  warnings: string[];
};

const RECENT_FUNCTIONS = 10;

/** What the workers of a campaign have done, all together. */
export class Metrics {
  /** When coverage last grew, by `performance.now()`, and through which functions, newest first. */
  readonly growth = { at: performance.now(), functions: [] as string[] };
  /** The ids of the deployed contracts that the campaign does not call itself. */
  uncalled: string[] = [];
  /** What has run of init code. */
  #constructors: CodeCoverage[] = [];
  readonly #latest = new Map<number, WorkerProgress>();
  #coverage: CodeCoverage[] | undefined;
  #points: number | undefined;

  get progress(): WorkerProgress[] {
    return [...this.#latest.values()];
  }

  keep(worker: number, progress: WorkerProgress): void {
    if (progress.coverage) [this.#coverage, this.#points] = [undefined, undefined];
    const coverage = progress.coverage ?? this.#latest.get(worker)?.coverage;
    this.#latest.set(worker, { ...progress, coverage });
    if (progress.constructors.length > 0)
      this.#constructors = mergeCoverage([this.#constructors, progress.constructors]);
  }

  noteGrowth(name: string | undefined): void {
    const { growth } = this;
    growth.at = performance.now();
    if (name)
      growth.functions = [...new Set([name, ...growth.functions])].slice(0, RECENT_FUNCTIONS);
  }

  sum(field: "calls" | "sequences" | "shrinkSeconds"): number {
    return this.progress.reduce((sum, one) => sum + one[field], 0);
  }

  /** The tests that any worker has checked, or has found hidden by `vm.assume`, in some state. */
  tests(field: "checked" | "unchecked"): Set<number> {
    return new Set(this.progress.flatMap((one) => one[field]));
  }

  coverage(): CodeCoverage[] {
    this.#coverage ??= mergeCoverage(this.progress.map(({ coverage }) => coverage ?? []));
    return this.#coverage;
  }

  points(): number {
    this.#points ??= coveragePoints(this.coverage());
    return this.#points;
  }

  lines(target: Target, options?: LineOptions): FileCoverage[] {
    const ran = { runtime: this.coverage(), creation: this.#constructors };
    return withoutExcluded(
      lineCoverage(listBuilds(target), ran, options),
      target.config.coverageExcludes,
    );
  }

  exercise({ formatter }: Run): Exercise {
    const { targetFunctions } = formatter;
    return {
      targetFunctions,
      functions: functionReports(formatter, this.progress),
      checked: this.tests("checked"),
      unchecked: this.tests("unchecked"),
      advice: this.uncalled.length > 0 ? ` ${ALL_CONTRACTS_ADVICE}` : "",
    };
  }

  summary(run: Run | undefined, verdicts: Verdicts | undefined): Summary {
    const { progress } = this;
    const exercise = run && this.exercise(run);
    const tests = (exercise && verdicts?.list(exercise)) ?? [];
    // Most of the contracts that could be created never are.
    const functions = (exercise?.functions ?? []).filter(
      ({ calls }, index) => calls > 0 || !exercise?.targetFunctions[index]?.isCreated,
    );
    const counts = {
      calls: this.sum("calls"),
      reverts: functions.reduce((sum, { reverts }) => sum + reverts, 0),
      sequences: this.sum("sequences"),
      shrinkSeconds: Math.round(1000 * this.sum("shrinkSeconds")) / 1000,
      corpusSize: Math.max(0, ...progress.map((one) => one.corpusSize)),
      coveragePoints: this.points(),
    };
    // Once every test is falsified, nothing rests on how much was covered.
    const isJudged = counts.sequences > 0 && (tests.length === 0 || !tests.every(isFalsified));
    if (!exercise || !isJudged) return { tests, counts, functions, warnings: [] };
    const asserted = [...new Set(progress.flatMap((one) => one.ignoredAsserts))].map(
      (index) => exercise.targetFunctions[index] as TargetName,
    );
    const partlyChecked = [...exercise.unchecked]
      .filter((test) => exercise.checked.has(test))
      .map(
        (test) =>
          `${verdicts?.tests[test]?.name} was not checked in the states where its vm.assume failed.`,
      );
    const seen = { functions, asserted, coverage: this.coverage(), uncalled: this.uncalled };
    return {
      tests,
      counts,
      functions,
      warnings: [...listWarnings(run.target, seen), ...partlyChecked],
    };
  }
}
