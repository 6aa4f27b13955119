import { setTimeout as sleep } from "node:timers/promises";
import { toFailure } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import { count } from "../../primitives/wording.js";
import type { StateProvider } from "../../state/state-request.js";
import { LocalWorkers } from "../worker/local-workers.js";
import type { WorkerCommand, WorkerEvent } from "../worker/messages.js";
import type { OnWorkerEvent, WorkerPlan, WorkerPool } from "../worker/worker-pool.js";
import { CallBudget } from "./call-budget.js";
import { LISTING_MS, publishListing, removeListing } from "./campaign-listing.js";
import type { Journal, Resumed } from "./journal.js";
import { Mailbox } from "./mailbox.js";
import type { CoordinatorHooks } from "./remote-worker.js";
import { RemoteWorkers } from "./remote-workers.js";
import { ReplayValidator } from "./replay-validator.js";
import type { ValkeyConnections } from "./server.js";

export type CoordinatorOptions = {
  server: ValkeyConnections;
  journal: Journal;
  /** What an earlier run left in the journal. */
  resumed: Resumed;
  /** The plan as remote workers get it. */
  packed: Buffer;
  note(message: string): void;
};

const TICK_MS = 100;
/** How long remote workers get for their last reports. A campaign waits longer for its pool. */
const SHUTDOWN_MS = 6000;
const UNCHECKED =
  "The campaign ended before a reported finding had been replayed, so no test has passed. Run it again.";

/** A pool of this machine's threads and of whichever workers join through the server. */
export class Coordinator implements WorkerPool {
  readonly ended: Promise<unknown>;
  total: number;
  readonly #options: CoordinatorOptions;
  readonly #plan: WorkerPlan;
  readonly #inbox: OnWorkerEvent;
  readonly #budget: CallBudget;
  readonly #validator: ReplayValidator;
  readonly #local: LocalWorkers;
  readonly #mailbox: Mailbox;
  readonly #remoteWorkers: RemoteWorkers;
  readonly #injections = new Map<number, number>();
  readonly #optima = new Map<number, bigint>();
  readonly #closed = new Set<number>();
  /** There is none until the target has been deployed here. */
  #hooks: CoordinatorHooks | undefined;
  #advertising: Promise<void> | undefined;
  #advertiseAt = 0;
  #stoppedAt: number | undefined;
  #isKilled = false;
  #isSolved = false;
  /** Events wait here while a finding is being written, so that none is told before it is safe. */
  #telling = Promise.resolve();

  constructor(plan: WorkerPlan, inbox: OnWorkerEvent, options: CoordinatorOptions) {
    this.#options = options;
    this.#plan = plan;
    this.#inbox = (worker, event) => {
      const saved = event.type === "falsified" ? options.journal.written() : undefined;
      this.#telling = this.#telling.then(() => saved).then(() => inbox(worker, event));
    };
    this.#mailbox = new Mailbox(options.server);
    this.#remoteWorkers = new RemoteWorkers(options.server, this.#mailbox);
    this.#budget = new CallBudget(plan.target.config.testLimit);
    const own: OnWorkerEvent = (worker, event) => this.#receive(worker, event);
    this.#validator = new ReplayValidator(plan, own);
    for (const steps of options.resumed.findings) this.#validator.checkFinding(steps, () => {});
    for (const steps of options.resumed.corpus) this.#validator.consider(steps);
    const give = (worker: number): Promise<number> => this.#budget.ask(worker);
    this.#local = new LocalWorkers(plan, own, { first: 1, what: "calls", give });
    this.total = plan.count;
    this.ended = this.#run();
  }

  get size(): number {
    const { present } = this.#remoteWorkers;
    return present.reduce((sum, { threads }) => sum + threads, this.#local.size);
  }

  tell(command: WorkerCommand, origin?: number): void {
    if (command.type === "inject") this.#injections.set(command.id, command.patterns.length);
    this.#validator.tell(command, origin);
    this.#local.tell(command, origin);
    this.#remoteWorkers.tell(command);
  }

  stop(): void {
    this.#endSearch();
    this.#local.stop();
    this.#validator.stop();
    setTimeout(() => this.#validator.dropBacklog(), SHUTDOWN_MS).unref();
  }

  kill(): void {
    this.#isKilled = true;
    this.#endSearch();
    this.#local.kill();
    this.#validator.kill();
  }

  #endSearch(): void {
    if (this.#stoppedAt !== undefined) return;
    this.#stoppedAt = performance.now();
    this.#budget.close();
    this.#remoteWorkers.stop();
  }

  async #run(): Promise<void> {
    const { server, journal } = this.#options;
    const ticker = setInterval(() => this.#tick(), TICK_MS);
    await this.#validator.ended;
    // It ends early only when no test is left open, or when it fails.
    this.#endSearch();
    await this.#local.ended;
    while (!this.#hasLastReports()) await sleep(TICK_MS / 4);
    clearInterval(ticker);
    this.#hooks = undefined;
    if (this.#isSolved) this.#validator.judgeAll();
    if (this.#validator.hasUnchecked)
      this.#inbox(0, { type: "failed", failure: { code: "CANCELLED", message: UNCHECKED } });
    const silent = this.#isKilled || this.#isSolved ? 0 : this.#remoteWorkers.present.length;
    if (silent > 0) {
      const message = `${count(silent, "worker")} sent no last report, so calls and findings since the one before are missing.`;
      this.#inbox(0, { type: "warning", message, losesFindings: true });
    }
    await journal.written();
    if (journal.warning) this.#inbox(0, { type: "warning", message: journal.warning });
    await this.#telling;
    this.#remoteWorkers.flush();
    await this.#advertising;
    await Promise.all([removeListing(server, this.#mailbox.name), this.#mailbox.close()]);
    server.close();
  }

  #hasLastReports(): boolean {
    if (this.#stoppedAt === undefined) return false;
    const isLate = performance.now() > this.#stoppedAt + SHUTDOWN_MS;
    return this.#isKilled || isLate || this.#remoteWorkers.present.length === 0;
  }

  #tick(): void {
    const hooks = this.#hooks;
    if (hooks) this.#remoteWorkers.tick(hooks);
    // A finding that turns out false voids its worker's calls, which are then to be made again.
    if (this.#budget.isSpent && !this.#validator.hasUnchecked) this.#endSearch();
    if (this.#hasLastReports()) this.#validator.finish();
    if (hooks && this.#stoppedAt === undefined && performance.now() >= this.#advertiseAt)
      this.#advertise();
  }

  #advertise(): void {
    const { server, packed } = this.#options;
    const { name } = this.#mailbox;
    const contract = this.#plan.target.build.contract.name;
    const workers = this.#remoteWorkers.present.length;
    this.#advertiseAt = Number.POSITIVE_INFINITY;
    this.#advertising = publishListing(server, { name, contract, workers }, packed).then(() => {
      this.#advertiseAt = performance.now() + LISTING_MS / 8;
    });
  }

  /** From the threads of this machine, which are believed. */
  #receive(worker: number, event: WorkerEvent): void {
    const { journal } = this.#options;
    if (event.type === "ready" && !this.#hooks) this.#open(event);
    const { targetFunctions = [], tests = [] } = this.#hooks ?? {};
    if (event.type === "discovery") journal.keep("corpus", event.steps, targetFunctions);
    if (event.type === "shrunk") journal.keep("findings", event.replay.steps, targetFunctions);
    for (const [test, value] of event.type === "progress" ? event.progress.optima : [])
      if (value >= (this.#optima.get(test) ?? value)) this.#optima.set(test, value);
    if (event.type === "falsified") {
      journal.keep("findings", event.steps, targetFunctions);
      this.#closed.add(event.test);
      this.#isSolved = this.#closed.size === tests.length;
      if (this.#isSolved) this.#endSearch();
    }
    this.#inbox(worker, event);
  }

  #open({ tests, targetFunctions }: Extract<WorkerEvent, { type: "ready" }>): void {
    const { server, journal, resumed, note } = this.#options;
    const { answer } = this.#plan;
    this.#hooks = {
      tests,
      targetFunctions,
      closed: this.#closed,
      optima: this.#optima,
      samplers: targetFunctions.map(() => new Set()),
      injections: this.#injections,
      budget: this.#budget,
      validator: this.#validator,
      inbox: this.#inbox,
      answer: answer && this.#relaying(answer),
      enrol: (threads) => {
        this.total += threads;
        return this.total - threads + 1;
      },
      note,
    };
    const kept = resumed.findings.length + resumed.corpus.length;
    if (kept > 0)
      note(`Resuming with ${count(kept, "sequence")} from ${sanitize(journal.path, 2000)}.`);
    note(`Workers can join with cupel worker --redis, through ${server.address.label}.`);
    this.#advertiseAt = Number.POSITIVE_INFINITY;
    this.#advertising = this.#mailbox
      .open((batch) => this.#hooks && this.#remoteWorkers.receive(batch, this.#hooks))
      .then(() => {
        this.#advertiseAt = 0;
      });
  }

  /** A node that fails ends the campaign, whoever asked. Its words, which name it, stay here. */
  #relaying(answer: StateProvider): StateProvider {
    return (request) =>
      new Promise((resolve) => {
        answer(request).then(resolve, (error) => {
          if (this.#hooks) this.#inbox(0, { type: "failed", failure: toFailure(error) });
        });
      });
  }
}
