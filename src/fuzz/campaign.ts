import { randomInt } from "node:crypto";
import { EventEmitter } from "node:events";
import { availableParallelism } from "node:os";
import { CupelError, type Failure, toFailure } from "../errors.js";
import type { CodeCoverage } from "../evm/coverage.js";
import type { Project } from "../solidity/project.js";
import type { Task } from "../task.js";
import { inert } from "../untrusted.js";
import { Archive } from "./archive.js";
import type { Config } from "./config/config.js";
import type { Crew, Hire, Inbox } from "./crew.js";
import type { Finding } from "./finding.js";
import type { Fork } from "./fork/fork.js";
import type { FileCoverage } from "./lines/lines.js";
import { prepareLineup } from "./lineup.js";
import { Live } from "./live.js";
import type { News } from "./messages.js";
import { Narrator } from "./narrator.js";
import { type CampaignReport, type Ending, isFalsified, type TestReport } from "./report.js";
import { setupError } from "./setup-error.js";
import type { Choice, Target } from "./target.js";
import { Chronicle, type Timeline } from "./timeline.js";
import { Totals } from "./totals.js";
import { Verdicts } from "./verdicts.js";
import { Workers } from "./workers.js";

export type CampaignOptions = {
  project: Project;
  choice: Choice;
  config: Config;
  notes: string[];
  /** The default starts threads on this machine. */
  hire?: Hire;
  /** A chain to start from that has been copied already. The campaign closes it. */
  fork?: Fork;
  /** Gives the HTML for `coverageFormats`, which otherwise writes none. */
  drawPage?: (campaign: Campaign, task: Task) => Promise<string>;
};

type Events = {
  /** What is being done before the search starts, and what the user should know. */
  note: [message: string];
  started: [];
  falsified: [test: TestReport];
  /** A test has been shrunk and confirmed, or the campaign has ended. */
  settled: [];
};

type Run = { target: Target; narrator: Narrator; workers: Crew };

const MOST_DEFAULT_WORKERS = 4;
/** How long workers get to shrink and report after a stop, before they are ended. */
const PATIENCE_MS = 20_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A run of the fuzzer, from building its target to its last verdict. It starts when it is made. */
export class Campaign extends EventEmitter<Events> {
  /** For a Foundry suite, it gets forge's defaults once the contract is known. */
  config: Config;
  /** Never rejects: see `failure`. */
  readonly ended: Promise<void>;
  failure: Failure | undefined;
  /** From when the target is deployed. */
  live: Live | undefined;
  readonly #chronicle = new Chronicle();
  readonly #project: Project;
  readonly #totals = new Totals();
  readonly growth = this.#totals.growth;
  /** The notes that were emitted as they came. */
  readonly announced: string[] = [];
  readonly #seed: number;
  readonly #workerCount: number;
  readonly #warnings = new Set<string>();
  readonly #archive: Archive;
  readonly #preparation = new AbortController();
  readonly #life = new AbortController();
  readonly #timers: NodeJS.Timeout[] = [];
  #run: Run | undefined;
  #verdicts: Verdicts | undefined;
  #fork: Fork | undefined;
  #inbox = Promise.resolve();
  #ending: Ending | undefined;

  constructor(options: CampaignOptions) {
    super();
    const { config } = options;
    this.config = config;
    this.#project = options.project;
    this.#seed = config.seed ?? randomInt(2 ** 48 - 1);
    this.#workerCount = config.workers ?? Math.min(availableParallelism(), MOST_DEFAULT_WORKERS);
    this.#archive = new Archive(config);
    this.#fork = options.fork;
    this.ended = this.#conduct(options)
      .catch((error) => this.#fail(toFailure(error)))
      .then(() => this.#putAway(options.project))
      .then(() => this.#finish())
      .then(() => this.#keepPage(options))
      .then(() => void this.emit("settled"));
  }

  get running(): boolean {
    return !this.#chronicle.hasEnded;
  }

  get timeline(): Timeline {
    return this.#chronicle.timeline(this.#totals.sum("calls"));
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
  async kill(): Promise<void> {
    this.stop();
    this.#life.abort();
    this.#run?.workers.kill();
    await this.ended;
    await this.live?.close();
    await this.#fork?.close();
  }

  coverage(): CodeCoverage[] {
    return this.#totals.coverage();
  }

  /** The sources with the lines that have run so far, but for those of `coverageExcludes`. */
  lineCoverage(): FileCoverage[] {
    if (!this.#run) return [];
    return this.#totals.lines(this.#run.target);
  }

  /** In the order of the tests. */
  findings(): Finding[] {
    if (!this.#run || !this.#verdicts) return [];
    const { target, narrator } = this.#run;
    return this.#verdicts.confirmed().map((confirmed) => ({ target, narrator, ...confirmed }));
  }

  report(): CampaignReport {
    const run = this.#run;
    const tests = this.#verdicts?.tests ?? [];
    const { counts, functions, doubts } = this.#totals.summary(run, tests);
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
        ...counts,
        seconds: this.#chronicle.seconds,
        workers: run?.workers.total ?? this.#workerCount,
        seed: this.#seed,
      },
      functions,
      ...(this.live?.report() ?? { injections: [], samples: [] }),
      warnings: [...this.#warnings, ...doubts],
      notes: [...new Set([...this.announced, ...(this.#verdicts?.notes ?? [])])],
    };
  }

  async #conduct(options: CampaignOptions): Promise<void> {
    const { project, choice, config, notes, hire } = options;
    const task = {
      signal: this.#preparation.signal,
      progress: (message: string) => this.emit("note", message),
    };
    const saved = await this.#archive.open(task);
    if (config.rpcUrl !== undefined) {
      const { Fork } = await import("./fork/fork.js");
      this.#fork = await Fork.open(config.rpcUrl, config.rpcBlock, project.root, task);
    }
    const fork = this.#fork;
    const prepared = await prepareLineup(project, choice, config, task);
    this.config = prepared.target.config;
    const target = fork?.under(prepared.target) ?? prepared.target;
    task.signal.throwIfAborted();
    for (const warning of prepared.warnings) this.#warnings.add(warning);
    for (const note of new Set([...notes, ...target.build.notes, fork?.note])) this.#announce(note);
    const answer = fork?.answer.bind(fork);
    const plan = { target, seed: this.#seed, count: this.#workerCount, saved, answer };
    const inbox: Inbox = (worker, news) => {
      // One at a time and in order, since explaining a finding is asynchronous.
      this.#inbox = this.#inbox
        .then(() => this.#receive(worker, news))
        .catch((error) => this.#fail(toFailure(error)));
    };
    const workers = hire ? await hire(plan, inbox, task) : new Workers(plan, inbox);
    this.#run = { target, narrator: new Narrator(target), workers };
    await workers.ended;
    await this.#inbox;
  }

  async #receive(worker: number, news: News): Promise<void> {
    if (!this.#run) return;
    const { narrator, workers } = this.#run;
    this.live?.hear(worker, news);
    switch (news.type) {
      case "ready":
        if (!this.#verdicts) this.#start(news, this.#run);
        break;
      case "progress":
        this.#totals.keep(worker, news.progress);
        this.#chronicle.noteCoverage(this.#totals.sum("calls"), this.#totals.points());
        for (const [test, value] of news.progress.optima) this.#verdicts?.improve(test, value);
        break;
      case "discovery":
        workers.tell({ type: "adopt", steps: news.steps }, worker);
        this.#archive.keep("coverage", news.steps, narrator.actions);
        this.#totals.noteGrowth(narrator.transactions(news.steps.slice(-1))[0]?.function);
        break;
      case "falsified":
        workers.tell({ type: "close", test: news.test }, worker);
        this.#archive.keep("reproducers-unshrunk", news.steps, narrator.actions);
        if (this.config.stopOnFail) this.stop("stopOnFail");
        if (this.#verdicts?.falsify(news.test, news.steps)) {
          const test = this.#verdicts.tests[news.test] as TestReport;
          this.#chronicle.mark("finding", test.name);
          this.emit("falsified", test);
        }
        break;
      case "shrunk":
        if (news.replay.broke || news.replay.value !== undefined)
          this.#archive.keep("reproducers", news.replay.steps, narrator.actions);
        await this.#verdicts?.conclude(news.test, news.replay, news.complete);
        for (const finding of this.findings())
          if (finding.replay === news.replay) this.#archive.keepTest(finding);
        this.emit("settled");
        break;
      case "warning":
        this.#warnings.add(news.message);
        break;
      case "setupFailed":
        throw setupError(news.subject, await narrator.explain(news.trace, news.creating));
      case "failed":
        this.#fail(news.failure);
    }
  }

  #start(
    { tests, actions, cast, warnings, unfit }: Extract<News, { type: "ready" }>,
    { target, narrator, workers }: Run,
  ): void {
    narrator.actions = actions;
    this.#announce(this.#archive.account(unfit));
    this.#verdicts = new Verdicts(tests, narrator);
    for (const warning of warnings) this.#warnings.add(warning);
    this.live = new Live({
      ...{ target, cast, narrator, crew: workers, project: this.#project },
      ...{ archive: this.#archive, chronicle: this.#chronicle, totals: this.#totals },
      verdicts: this.#verdicts,
      answer: this.#fork?.answer.bind(this.#fork),
    });
    this.#chronicle.start();
    this.growth.at = performance.now();
    const { timeout } = this.config;
    if (timeout)
      this.#timers.push(
        setTimeout(() => this.stop("timeout"), Math.min(timeout * 1000, LONGEST_TIMER_MS)),
      );
    this.emit("started");
  }

  #announce(note: string | undefined): void {
    if (note === undefined) return;
    this.announced.push(note);
    this.emit("note", note);
  }

  async #putAway({ root }: Project): Promise<void> {
    await this.#fork?.close();
    const hasRun = this.#totals.progress.length > 0;
    const paths = await this.#archive.close(root, hasRun ? () => this.lineCoverage() : undefined);
    if (paths.length > 0) this.#announce(`Wrote coverage to ${inert(paths.join(" and "), 2000)}.`);
    if (this.#archive.warning) this.#warnings.add(inert(this.#archive.warning, 2000));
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
    const { functions } = this.report();
    const hasRun = this.#totals.sum(functions.length > 0 ? "calls" : "sequences") > 0;
    if (!hasRun && !tests.some(isFalsified)) {
      this.#fail(
        toFailure(
          new CupelError("CANCELLED", "The campaign was stopped before it had made a call."),
        ),
      );
    }
    this.#ending ??= allSolved ? "allSolved" : "testLimit";
    this.#verdicts?.refuseUntested(functions);
    this.#verdicts?.close(this.failure?.message);
    this.#chronicle.end();
  }

  /** It shows the last verdicts, so it is written after the other coverage files. */
  async #keepPage({ drawPage }: CampaignOptions): Promise<void> {
    if (!drawPage) return;
    const path = await this.#archive.keepPage(() => drawPage(this, { signal: this.#life.signal }));
    if (path) this.#announce(`Wrote the campaign's page to ${inert(path, 2000)}.`);
    if (this.#archive.warning) this.#warnings.add(inert(this.#archive.warning, 2000));
  }
}
