import { readCoverage } from "../../evm/fuzz-loop/coverage.js";
import { type Constructors, createsContracts } from "../coverage/constructors.js";
import type { Call } from "../generation/call.js";
import type { Search } from "../search/search.js";
import type { Step } from "../sequence/step.js";
import { toSteps } from "../sequence/steps.js";
import type { ShrinkQueue } from "../shrink/shrink-queue.js";
import type { Sampler } from "../steering/sampler.js";
import type { Harness } from "../targets/harness.js";
import type { WorkerChannel } from "./messages.js";

export type ProgressReporterParts = {
  line: WorkerChannel;
  harness: Harness;
  search: Search;
  sampler: Sampler;
  constructors: Constructors;
  shrinking: ShrinkQueue;
};

const REPORT_MS = 250;
/** Of the time. Reading the coverage of a large protocol is slow, so its reports are fewer. */
const REPORTING_SHARE = 0.01;
/** How stale counts of hits, and the nearest approaches, may be. */
const RECOUNT_MS = 2000;

/** Tells the campaign how one worker's search is going. */
export class ProgressReporter {
  coverageGrew = true;
  readonly #parts: ProgressReporterParts;
  readonly #hasFactory: boolean;
  readonly #offered = new Map<number, bigint>();
  #nextReport = 0;
  #nextRecount = 0;
  #savedWitnesses = 0;

  constructor(parts: ProgressReporterParts) {
    this.#parts = parts;
    this.#hasFactory = [...parts.harness.deployments.codes.values()].some(createsContracts);
  }

  get isDue(): boolean {
    return performance.now() >= this.#nextReport;
  }

  /** The engine keeps no coverage of init code, so a call that may create is run again, traced. */
  noteCoverage(calls: readonly Call[]): void {
    this.coverageGrew = true;
    if (!this.#hasFactory) return;
    const { harness, search, constructors } = this.#parts;
    const { runner } = search;
    runner.uncounted(() => {
      runner.restart();
      for (const [index, call] of calls.entries()) {
        const tracer = index === calls.length - 1 ? constructors.tracer() : undefined;
        harness.evm.traced(tracer, () => harness.send(call));
      }
      runner.restart();
    });
  }

  /** For a saved sequence that has covered something. Its key is no comparison's. */
  witnessSaved(calls: readonly Call[]): void {
    this.#witness([[-++this.#savedWitnesses, calls]]);
  }

  /** With `whole`, also what is otherwise sent only every few seconds. */
  report(extent?: "whole"): void {
    const { line, harness, search, sampler, constructors } = this.#parts;
    const startedAt = performance.now();
    const { evm, oracles } = harness;
    const { corpus, injector, runner, counter } = search;
    if (line.moreCalls) this.#offerOptima();
    const recounts = extent === "whole" || performance.now() >= this.#nextRecount;
    if (recounts) {
      this.#witness([...corpus.approaches].map(([key, { calls }]) => [key, calls]));
      corpus.approaches.clear();
      this.#nextRecount = performance.now() + RECOUNT_MS;
    }
    const progress = {
      ...counter.counts(),
      optima: new Map([...runner.optima].map(([test, { value }]) => [test, value])),
      corpusSize: corpus.size,
      shrinkSeconds: this.#parts.shrinking.seconds,
      coverage: this.coverageGrew || recounts ? readCoverage(evm.core) : undefined,
      constructors: constructors.take(),
      checked: [...oracles.tests.checked],
      unchecked: [...oracles.tests.unchecked],
      ignoredAsserts: [...oracles.ignoredAsserts].map(({ index }) => index),
      injections: injector.takeCounts(),
      samples: sampler.counts(),
    };
    line.send({ type: "progress", progress });
    this.coverageGrew = false;
    const now = performance.now();
    const pause = Math.min(RECOUNT_MS, (now - startedAt) / REPORTING_SHARE);
    this.#nextReport = now + Math.max(REPORT_MS, pause);
  }

  #witness(kept: [key: number, calls: readonly Call[]][]): void {
    const { line, harness } = this.#parts;
    const sequences = kept.map(([key, calls]): [number, Step[]] => [key, toSteps(calls, harness)]);
    if (sequences.length > 0) line.send({ type: "witnesses", sequences });
  }

  /** This worker may not live to shrink its best sequences, so it hands them over as it goes. */
  #offerOptima(): void {
    const { line, harness, search } = this.#parts;
    for (const [test, { value, calls }] of search.runner.optima) {
      if (this.#offered.get(test) === value) continue;
      this.#offered.set(test, value);
      line.send({ type: "optimum", test, value, steps: toSteps(calls, harness) });
    }
  }
}
