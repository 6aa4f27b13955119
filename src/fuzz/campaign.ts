import { randomInt } from "node:crypto";
import { EventEmitter } from "node:events";
import { availableParallelism } from "node:os";
import { CupelError, type Failure, toFailure } from "../errors.js";
import type { CodeCoverage } from "../evm/coverage.js";
import type { Project } from "../solidity/project.js";
import { inert } from "../untrusted.js";
import type { Config } from "./config/config.js";
import { coveragePoints, mergeCoverage } from "./coverage.js";
import type { ActionName, News, Progress } from "./messages.js";
import { Narrator } from "./narrator.js";
import { type CampaignReport, type Ending, isFalsified, type TestReport } from "./report.js";
import { setupError } from "./setup-error.js";
import { type Choice, prepareTarget, type Target } from "./target.js";
import { Verdicts } from "./verdicts.js";
import { Workers } from "./workers.js";
import { doubts, functionReports } from "./worth.js";

export type CampaignOptions = { project: Project; choice: Choice; config: Config; notes: string[] };

type Events = {
  /** What is being done before the search starts, and what the user should know. */
  note: [message: string];
  started: [];
  falsified: [test: TestReport];
  /** A test has been shrunk and confirmed, or the campaign has ended. */
  settled: [];
};

const MOST_DEFAULT_WORKERS = 4;
/** How long workers get to shrink and report after a stop, before they are ended. */
const PATIENCE_MS = 20_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const RECENT_FUNCTIONS = 10;

/** A run of the fuzzer, from building its target to its last verdict. It starts when it is made. */
export class Campaign extends EventEmitter<Events> {
  readonly config: Config;
  /** Never rejects: see `failure`. */
  readonly ended: Promise<void>;
  failure: Failure | undefined;
  /** When coverage last grew, by `performance.now()`, and through which functions, newest first. */
  readonly growth = { at: performance.now(), functions: [] as string[] };
  /** The notes that were known at the start, and emitted then. */
  readonly announced: string[] = [];
  readonly #seed: number;
  readonly #workerCount: number;
  readonly #warnings = new Set<string>();
  readonly #progress: Progress[] = [];
  readonly #preparation = new AbortController();
  readonly #timers: NodeJS.Timeout[] = [];
  #run: { target: Target; narrator: Narrator; workers: Workers } | undefined;
  #verdicts: Verdicts | undefined;
  #coverage: CodeCoverage[] | undefined;
  #inbox = Promise.resolve();
  #ending: Ending | undefined;
  #startedAt: number | undefined;
  #endedAt: number | undefined;

  constructor(options: CampaignOptions) {
    super();
    const { config } = options;
    this.config = config;
    this.#seed = config.seed ?? randomInt(2 ** 48 - 1);
    this.#workerCount = config.workers ?? Math.min(availableParallelism(), MOST_DEFAULT_WORKERS);
    this.ended = this.#conduct(options)
      .catch((error) => this.#fail(toFailure(error)))
      .then(() => this.#finish());
  }

  get running(): boolean {
    return this.#endedAt === undefined;
  }

  /** Findings are still shrunk and confirmed. */
  stop(ending: Ending = "stop"): void {
    if (!this.running || this.#ending) return;
    this.#ending = ending;
    this.#preparation.abort();
    this.#run?.workers.stop();
    this.#timers.push(setTimeout(() => this.#run?.workers.kill(), PATIENCE_MS));
  }

  /** Ends it at once, with whatever has been reported. */
  kill(): Promise<void> {
    this.stop();
    this.#run?.workers.kill();
    return this.ended;
  }

  coverage(): CodeCoverage[] {
    this.#coverage ??= mergeCoverage(this.#progress.map(({ coverage }) => coverage ?? []));
    return this.#coverage;
  }

  report(): CampaignReport {
    const run = this.#run;
    const progress = this.#progress.filter(Boolean);
    const functions = run ? functionReports(run.narrator, progress) : [];
    const total = (count: (one: Progress) => number): number =>
      progress.reduce((sum, one) => sum + count(one), 0);
    const asserted = [...new Set(progress.flatMap((one) => one.ignoredAsserts))].map(
      (index) => run?.narrator.actions[index] as ActionName,
    );
    const tests = this.#verdicts?.tests ?? [];
    // Once every test is falsified, nothing rests on how much was covered.
    const isJudged =
      run && total((one) => one.sequences) > 0 && (tests.length === 0 || !tests.every(isFalsified));
    const now = this.#endedAt ?? performance.now();
    return {
      success: !this.failure,
      error: this.failure?.message ?? null,
      seed: this.#seed,
      contract: run ? inert(run.target.build.contract.name) : null,
      mode: run?.target.mode ?? null,
      running: this.running,
      ...(!this.running && this.#ending && { endedBy: this.#ending }),
      tests: [...tests],
      stats: {
        calls: total((one) => one.calls),
        reverts: functions.reduce((sum, { reverts }) => sum + reverts, 0),
        sequences: total((one) => one.sequences),
        seconds: Math.round(now - (this.#startedAt ?? now)) / 1000,
        workers: this.#workerCount,
        seed: this.#seed,
        corpusSize: Math.max(0, ...progress.map((one) => one.corpusSize)),
        coveragePoints: coveragePoints(this.coverage()),
      },
      functions,
      warnings: [
        ...this.#warnings,
        ...(isJudged ? doubts(run.target, functions, this.coverage(), asserted) : []),
      ],
      notes: [...new Set([...this.announced, ...(this.#verdicts?.notes ?? [])])],
    };
  }

  async #conduct({ project, choice, config, notes }: CampaignOptions): Promise<void> {
    const task = {
      signal: this.#preparation.signal,
      progress: (message: string) => this.emit("note", message),
    };
    const { target, warnings } = await prepareTarget(project, choice, config, task);
    task.signal.throwIfAborted();
    for (const warning of warnings) this.#warnings.add(warning);
    for (const note of new Set([...notes, ...target.build.notes])) {
      this.announced.push(note);
      this.emit("note", note);
    }
    const plan = { target, seed: this.#seed, count: this.#workerCount };
    const workers = new Workers(plan, (worker, news) => {
      // One at a time and in order, since explaining a finding is asynchronous.
      this.#inbox = this.#inbox
        .then(() => this.#receive(worker, news))
        .catch((error) => this.#fail(toFailure(error)));
    });
    this.#run = { target, narrator: new Narrator(target), workers };
    await workers.ended;
    await this.#inbox;
  }

  async #receive(worker: number, news: News): Promise<void> {
    if (!this.#run) return;
    const { narrator, workers } = this.#run;
    switch (news.type) {
      case "ready":
        if (!this.#verdicts) this.#start(news, narrator);
        break;
      case "progress":
        this.#keepProgress(worker, news.progress);
        break;
      case "discovery":
        workers.tell({ type: "adopt", steps: news.steps }, worker);
        this.#noteGrowth(narrator.transactions(news.steps.slice(-1))[0]?.signature);
        break;
      case "falsified":
        workers.tell({ type: "close", test: news.test }, worker);
        if (this.config.stopOnFail) this.stop("stopOnFail");
        if (this.#verdicts?.falsify(news.test, news.steps))
          this.emit("falsified", this.#verdicts.tests[news.test] as TestReport);
        break;
      case "shrunk":
        await this.#verdicts?.conclude(news.test, news.replay, news.complete);
        this.emit("settled");
        break;
      case "setupFailed":
        throw setupError(news.subject, await narrator.explain(news.trace, news.creating));
      case "failed":
        this.#fail(news.failure);
    }
  }

  #start({ tests, actions, warnings }: Extract<News, { type: "ready" }>, narrator: Narrator): void {
    narrator.actions = actions;
    this.#verdicts = new Verdicts(tests, narrator);
    for (const warning of warnings) this.#warnings.add(warning);
    this.#startedAt = performance.now();
    this.growth.at = this.#startedAt;
    const { timeout } = this.config;
    if (timeout)
      this.#timers.push(
        setTimeout(() => this.stop("timeout"), Math.min(timeout * 1000, LONGEST_TIMER_MS)),
      );
    this.emit("started");
  }

  #keepProgress(worker: number, progress: Progress): void {
    if (progress.coverage) this.#coverage = undefined;
    this.#progress[worker] = {
      ...progress,
      coverage: progress.coverage ?? this.#progress[worker]?.coverage,
    };
    for (const [test, value] of progress.optima) this.#verdicts?.improve(test, value);
  }

  #noteGrowth(signature: string | undefined): void {
    this.growth.at = performance.now();
    if (signature)
      this.growth.functions = [...new Set([signature, ...this.growth.functions])].slice(
        0,
        RECENT_FUNCTIONS,
      );
  }

  #fail(failure: Failure): void {
    this.failure ??= failure;
    this.#ending = "error";
    this.#run?.workers.kill();
  }

  #finish(): void {
    for (const timer of this.#timers) clearTimeout(timer);
    const tests = this.#verdicts?.tests ?? [];
    const allSolved = tests.length > 0 && tests.every(isFalsified);
    if (
      !allSolved &&
      !this.#progress.some(({ sequences }) => sequences > 0) &&
      !tests.some(isFalsified)
    ) {
      this.#fail(
        toFailure(
          new CupelError("CANCELLED", "The campaign was stopped before it had made a call."),
        ),
      );
    }
    this.#ending ??= allSolved ? "allSolved" : "testLimit";
    this.#verdicts?.close(this.failure?.message);
    this.#endedAt = performance.now();
    this.emit("settled");
  }
}
