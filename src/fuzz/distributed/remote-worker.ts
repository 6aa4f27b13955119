import { sanitize } from "../../primitives/sanitize.js";
import type { StateProvider } from "../../state/state-request.js";
import type { TargetName } from "../generation/call.js";
import type { Test } from "../oracles/oracle.js";
import type { OnWorkerEvent } from "../worker/worker-pool.js";
import type { CallBudget } from "./call-budget.js";
import { describeBadMessage, packMessage } from "./codec.js";
import { type MessageBatch, ReliableChannel } from "./link.js";
import {
  fromWireProgress,
  isPossible,
  NO_PROGRESS,
  type WireProgress,
  withEarlier,
} from "./progress.js";
import { parseReports, type RemoteCommand, type Report } from "./protocol.js";
import type { ReplayValidator } from "./replay-validator.js";

/** What the coordinator's side of every remote worker works with. */
export type CoordinatorHooks = {
  tests: Test[];
  targetFunctions: TargetName[];
  /** The tests that a thread of the coordinator's has falsified. */
  closed: ReadonlySet<number>;
  /** By id, the steps of each injection so far. */
  injections: ReadonlyMap<number, number>;
  /** By test, the best value that a thread of the coordinator's has seen. */
  optima: ReadonlyMap<number, bigint>;
  /** By target function, the threads whose samples of its reverts are kept. */
  samplers: Set<number>[];
  budget: CallBudget;
  validator: ReplayValidator;
  inbox: OnWorkerEvent;
  /** Never settles if the node fails, which ends the campaign. */
  answer: StateProvider | undefined;
  /** Gives the number of the first of so many new threads. */
  enrol(threads: number): number;
  note(message: string): void;
};

/** Every report decodes every sample, and a few threads' tell as much as thousands'. */
const MAX_SAMPLERS = 8;

/** A worker on another machine, as its coordinator sees it. */
export class RemoteWorker {
  readonly link = new ReliableChannel();
  name = "without a name";
  threads = 0;
  heardAt = performance.now();
  /** When it last showed that it makes calls, or needs none. */
  workedAt = performance.now();
  isGone = false;
  readonly #hooks: CoordinatorHooks;
  readonly #onMail: () => void;
  #first = 0;
  #isDismissed = false;
  /** By thread. */
  readonly #progress = new Map<number, WireProgress>();
  readonly #waiting = new Set<number>();
  readonly #asking = new Set<number>();
  readonly #claimed = new Set<number>();

  /** `onMail` is called when its link has something to send. */
  constructor(hooks: CoordinatorHooks, onMail: () => void) {
    this.#hooks = hooks;
    this.#onMail = onMail;
  }

  send(message: Buffer): void {
    if (this.isGone) return;
    this.link.send(message);
    this.#onMail();
  }

  instruct(instruction: RemoteCommand): void {
    this.send(packMessage([instruction]));
  }

  receive(batch: MessageBatch): void {
    this.heardAt = performance.now();
    try {
      for (const message of this.link.open(batch))
        for (const report of parseReports(message)) if (!this.isGone) this.#take(report);
    } catch (error) {
      this.dismiss(`it sent a message that is ${describeBadMessage(error)}`);
    }
    if (this.#waiting.size === this.threads) this.workedAt = this.heardAt;
    this.#onMail();
  }

  /** The calls that it has reported stay counted, and the rest of its grants go to others. */
  leave(how: string): void {
    if (this.isGone) return;
    this.isGone = true;
    if (this.threads > 0) this.#hooks.note(`Worker ${this.name} ${how}.`);
    for (let thread = 0; thread < this.threads; thread++)
      this.#hooks.budget.release(this.#first + thread, this.#progress.get(thread)?.calls ?? 0);
  }

  /** Nothing rests on its word any more, so its calls are made again. */
  dismiss(reason: string): void {
    if (this.#isDismissed) return;
    this.#isDismissed = true;
    const { budget, samplers } = this.#hooks;
    this.instruct({ type: "dismiss", reason });
    this.isGone = true;
    this.#warn(`was dismissed, and its calls are not counted: ${reason}.`);
    for (const thread of this.#progress.keys()) this.#count(thread, NO_PROGRESS);
    for (let thread = 0; thread < this.threads; thread++) {
      budget.revoke(this.#first + thread);
      for (const threads of samplers) threads.delete(this.#first + thread);
    }
  }

  #take(report: Report): void {
    if ((report.type === "join") !== (this.threads === 0)) throw new Error("out of turn");
    if ("thread" in report && report.thread >= this.threads) throw new Error("no such thread");
    switch (report.type) {
      case "join":
        this.name = sanitize(report.name, 80);
        this.threads = report.threads;
        this.#first = this.#hooks.enrol(report.threads);
        this.instruct({ type: "welcome", first: this.#first });
        break;
      case "progress":
        this.#check(report.thread, report.progress);
        this.#count(report.thread, this.#sampled(report.thread, report.progress));
        break;
      case "discovery":
        this.#hooks.validator.consider(report.steps);
        break;
      case "witness":
        if (this.#hooks.validator.isIdle) this.#hooks.validator.consider(report.steps);
        break;
      case "optimum": {
        const best = this.#hooks.optima.get(report.test);
        if (best === undefined || report.value > best) this.#hooks.validator.consider(report.steps);
        break;
      }
      case "finding":
        this.#checkFinding(report);
        break;
      case "workRequest":
        if (this.#waiting.has(report.thread)) throw new Error("a second request for work");
        void this.#grant(report.thread);
        break;
      case "query":
        if (!this.#hooks.answer || this.#asking.size >= this.threads) throw new Error("a query");
        void this.#answer(report, this.#hooks.answer);
        break;
      case "leave":
        if (report.failure !== undefined) this.#warn(`failed: ${sanitize(report.failure)}`);
        this.leave("has left");
    }
  }

  #check(thread: number, progress: WireProgress): void {
    const { targetFunctions, tests, budget, injections } = this.#hooks;
    const calls = budget.grantedTo(this.#first + thread);
    const bounds = { targetFunctions: targetFunctions.length, tests: tests.length, injections };
    if (!isPossible(progress, { ...bounds, calls })) throw new Error("impossible counts");
  }

  #sampled(thread: number, progress: WireProgress): WireProgress {
    return withEarlier(progress, this.#progress.get(thread), (targetFunction) => {
      const samplers = this.#hooks.samplers[targetFunction] as Set<number>;
      if (samplers.size < MAX_SAMPLERS) samplers.add(this.#first + thread);
      return samplers.has(this.#first + thread);
    });
  }

  #count(thread: number, progress: WireProgress): void {
    if (progress.calls !== this.#progress.get(thread)?.calls) this.workedAt = performance.now();
    this.#progress.set(thread, progress);
    const decoded = fromWireProgress(progress, this.#hooks.closed);
    this.#hooks.inbox(this.#first + thread, { type: "progress", progress: decoded });
  }

  #checkFinding({ test, steps }: Extract<Report, { type: "finding" }>): void {
    const { tests, closed, validator } = this.#hooks;
    const name = tests[test]?.name;
    if (name === undefined) throw new Error("no such test");
    if (closed.has(test) || this.#claimed.has(test)) return;
    this.#claimed.add(test);
    validator.checkFinding(steps, () => {
      if (!closed.has(test))
        this.dismiss(`it reported that ${sanitize(name)} fails, and a replay did not confirm that`);
      // Now it may be said that an injection broke the test.
      else for (const [thread, progress] of this.#progress) this.#count(thread, progress);
    });
  }

  async #grant(thread: number): Promise<void> {
    this.#waiting.add(thread);
    await this.#hooks.validator.caughtUp();
    if (this.isGone) return;
    const calls = await this.#hooks.budget.ask(this.#first + thread);
    this.#waiting.delete(thread);
    this.workedAt = performance.now();
    this.instruct({ type: "grant", thread, calls });
  }

  async #answer(
    { id, request }: Extract<Report, { type: "query" }>,
    answer: StateProvider,
  ): Promise<void> {
    this.#asking.add(id);
    const given = await answer(request);
    this.#asking.delete(id);
    this.instruct({ type: "answer", id, answer: given });
  }

  #warn(what: string): void {
    const message = `Worker ${this.name} ${what}`;
    this.#hooks.note(message);
    this.#hooks.inbox(0, { type: "warning", message });
  }
}
