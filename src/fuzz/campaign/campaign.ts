import { randomInt } from "node:crypto";
import { EventEmitter } from "node:events";
import { availableParallelism } from "node:os";
import type { CodeCoverage } from "../../evm/fuzz-loop/coverage.js";
import { type Failure, toFailure } from "../../primitives/errors.js";
import { inert } from "../../primitives/sanitize.js";
import type { Task } from "../../primitives/task.js";
import type { Project } from "../../project/project.js";
import type { Config } from "../config/config.js";
import type { FileCoverage, LineOptions } from "../coverage/lines.js";
import type { Fork } from "../fork/fork.js";
import { Narrator } from "../harness/trace-formatter.js";
import { Workers } from "../worker/thread-pool.js";
import type { Crew, Hire, Inbox } from "../worker/worker-pool.js";
import { Archive } from "./campaign-files.js";
import { prepareLineup } from "./deployment-plan.js";
import type { Choice } from "./find-target.js";
import type { Finding } from "./finding.js";
import type { Live } from "./live-campaign.js";
import { Totals } from "./metrics.js";
import { type CampaignReport, type Ending, isFalsified, type TestReport } from "./report.js";
import type { Target } from "./target.js";
import { Chronicle, type Timeline } from "./timeline.js";
import { Reception } from "./worker-event-handler.js";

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

type Run = { target: Target; narrator: Narrator; crew: Crew };

const MAX_DEFAULT_WORKERS = 4;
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
  readonly #chronicle = new Chronicle();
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
  #reception: Reception | undefined;
  #fork: Fork | undefined;
  #ending: Ending | undefined;

  constructor(options: CampaignOptions) {
    super();
    const { config } = options;
    this.config = config;
    this.#seed = config.seed ?? randomInt(2 ** 48 - 1);
    this.#workerCount = config.workers ?? Math.min(availableParallelism(), MAX_DEFAULT_WORKERS);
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

  /** From when the target is deployed. */
  get live(): Live | undefined {
    return this.#reception?.live;
  }

  get timeline(): Timeline {
    return this.#chronicle.timeline(this.#totals.sum("calls"));
  }

  /** Findings are still shrunk and confirmed. */
  stop(ending: Ending = "stop"): void {
    if (!this.running || this.#ending) return;
    this.#ending = ending;
    this.#preparation.abort();
    this.#run?.crew.stop();
    this.#timers.push(setTimeout(() => this.#giveUp(), PATIENCE_MS));
  }

  /** Ends it at once, with whatever has been reported. */
  async kill(): Promise<void> {
    this.stop();
    this.#life.abort();
    this.#run?.crew.kill();
    await this.ended;
    await this.live?.close();
    await this.#fork?.close();
  }

  coverage(): CodeCoverage[] {
    return this.#totals.coverage();
  }

  /** The sources with the lines that have run so far, but for those of `coverageExcludes`. */
  lineCoverage(options?: LineOptions): FileCoverage[] {
    if (!this.#run) return [];
    return this.#totals.lines(this.#run.target, options);
  }

  /** In the order of the tests. */
  findings(): Finding[] {
    return this.#reception?.findings() ?? [];
  }

  report(): CampaignReport {
    const run = this.#run;
    const { tests = [], notes = [] } = this.#reception?.verdicts ?? {};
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
        workers: run?.crew.total ?? this.#workerCount,
        seed: this.#seed,
      },
      functions,
      ...(this.live?.report() ?? { injections: [], samples: [] }),
      warnings: [...this.#warnings, ...doubts],
      notes: [...new Set([...this.announced, ...notes])],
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
      const { Fork } = await import("../fork/fork.js");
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
    const inbox: Inbox = (worker, news) => this.#reception?.receive(worker, news);
    const crew = hire ? await hire(plan, inbox, task) : new Workers(plan, inbox);
    const parts = {
      project,
      target,
      crew,
      answer,
      narrator: new Narrator(target),
      archive: this.#archive,
      chronicle: this.#chronicle,
      totals: this.#totals,
    };
    this.#run = parts;
    this.#reception = new Reception(parts, {
      note: (note) => this.#announce(note),
      warn: (warning) => this.#warnings.add(warning),
      started: () => this.#start(),
      falsified: (test) => {
        if (this.config.stopOnFail) this.stop("stopOnFail");
        this.emit("falsified", test);
      },
      concluded: () => this.emit("settled"),
      failed: (failure) => this.#fail(failure),
    });
    await crew.ended;
    await this.#reception.caughtUp();
  }

  #start(): void {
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

  #giveUp(): void {
    if (!this.#run?.crew.size) return;
    this.#warnings.add(
      `A worker did not stop within ${PATIENCE_MS / 1000} s and was ended. What it had found but not reported is lost, so run again before you trust a pass. A slow node or a very high testMaxGas can cause this.`,
    );
    this.#run.crew.kill();
  }

  #fail(failure: Failure): void {
    this.failure ??= failure;
    this.#ending = "error";
    this.#run?.crew.kill();
  }

  #finish(): void {
    for (const timer of this.#timers) clearTimeout(timer);
    const verdicts = this.#reception?.verdicts;
    const tests = verdicts?.tests ?? [];
    const allSolved = tests.length > 0 && tests.every(isFalsified);
    const { functions } = this.report();
    const hasRun = this.#totals.sum(functions.length > 0 ? "calls" : "sequences") > 0;
    if (!hasRun && !tests.some(isFalsified)) {
      this.#fail({
        code: "CANCELLED",
        message: "The campaign was stopped before it had made a call.",
      });
    }
    this.#ending ??= allSolved ? "allSolved" : "testLimit";
    if (!this.failure) {
      verdicts?.refuseUntested(functions);
      verdicts?.refuseUnchecked(this.#totals.tests("checked"), this.#totals.tests("unchecked"));
    }
    verdicts?.close(this.failure?.message);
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
