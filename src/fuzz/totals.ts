import type { CodeCoverage } from "../evm/coverage.js";
import { coveragePoints, mergeCoverage } from "./coverage.js";
import type { Progress } from "./messages.js";

const RECENT_FUNCTIONS = 10;

/** What the workers of a campaign have done, all together. */
export class Totals {
  /** When coverage last grew, by `performance.now()`, and through which functions, newest first. */
  readonly growth = { at: performance.now(), functions: [] as string[] };
  /** What has run of init code. */
  constructors: CodeCoverage[] = [];
  readonly #latest = new Map<number, Progress>();
  #coverage: CodeCoverage[] | undefined;

  get progress(): Progress[] {
    return [...this.#latest.values()];
  }

  keep(worker: number, progress: Progress): void {
    if (progress.coverage) this.#coverage = undefined;
    const coverage = progress.coverage ?? this.#latest.get(worker)?.coverage;
    this.#latest.set(worker, { ...progress, coverage });
    if (progress.constructors.length > 0)
      this.constructors = mergeCoverage([this.constructors, progress.constructors]);
  }

  noteGrowth(signature: string | undefined): void {
    const { growth } = this;
    growth.at = performance.now();
    if (signature)
      growth.functions = [...new Set([signature, ...growth.functions])].slice(0, RECENT_FUNCTIONS);
  }

  sum(field: "calls" | "sequences"): number {
    return this.progress.reduce((sum, one) => sum + one[field], 0);
  }

  coverage(): CodeCoverage[] {
    this.#coverage ??= mergeCoverage(this.progress.map(({ coverage }) => coverage ?? []));
    return this.#coverage;
  }

  sizes(): { corpusSize: number; coveragePoints: number } {
    return {
      corpusSize: Math.max(0, ...this.progress.map((one) => one.corpusSize)),
      coveragePoints: coveragePoints(this.coverage()),
    };
  }
}
