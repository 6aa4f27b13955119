import { inert } from "../../primitives/sanitize.js";
import type { Answerer } from "../../state/state-request.js";
import type { ActionName } from "../generation/call.js";
import type { Test } from "../oracles/tests.js";
import type { Inbox } from "../worker/worker-pool.js";
import type { Ration } from "./call-budget.js";
import { flawOf, pack } from "./codec.js";
import { type Envelope, Link } from "./link.js";
import { isPossible, NO_TIDINGS, progressOf, type Tidings, withEarlier } from "./progress.js";
import { type Instruction, type Report, readReports } from "./protocol.js";
import type { Referee } from "./replay-validator.js";

/** What the coordinator's side of every remote worker works with. */
export type Desk = {
  tests: Test[];
  actions: ActionName[];
  /** The tests that a thread of the coordinator's has falsified. */
  closed: ReadonlySet<number>;
  /** By id, the steps of each injection so far. */
  injections: ReadonlyMap<number, number>;
  /** By test, the best value that a thread of the coordinator's has seen. */
  optima: ReadonlyMap<number, bigint>;
  /** By action, the threads whose samples of its reverts are kept. */
  samplers: Set<number>[];
  ration: Ration;
  referee: Referee;
  inbox: Inbox;
  /** Never settles if the node fails, which ends the campaign. */
  answer: Answerer | undefined;
  /** Gives the number of the first of so many new threads. */
  enrol(threads: number): number;
  note(message: string): void;
};

/** Every report decodes every sample, and a few threads' tell as much as thousands'. */
const MAX_SAMPLERS = 8;

/** A worker on another machine, as its coordinator sees it. */
export class Member {
  readonly link = new Link();
  name = "without a name";
  threads = 0;
  heardAt = performance.now();
  /** When it last showed that it makes calls, or needs none. */
  workedAt = performance.now();
  isGone = false;
  readonly #desk: Desk;
  readonly #onMail: () => void;
  #first = 0;
  #isDismissed = false;
  /** By thread. */
  readonly #tidings = new Map<number, Tidings>();
  readonly #wishing = new Set<number>();
  readonly #asking = new Set<number>();
  readonly #claimed = new Set<number>();

  /** `onMail` is called when its link has something to send. */
  constructor(desk: Desk, onMail: () => void) {
    this.#desk = desk;
    this.#onMail = onMail;
  }

  send(message: Buffer): void {
    if (this.isGone) return;
    this.link.send(message);
    this.#onMail();
  }

  instruct(instruction: Instruction): void {
    this.send(pack([instruction]));
  }

  receive(envelope: Envelope): void {
    this.heardAt = performance.now();
    try {
      for (const message of this.link.open(envelope))
        for (const report of readReports(message)) if (!this.isGone) this.#take(report);
    } catch (error) {
      this.dismiss(`it sent a message that is ${flawOf(error)}`);
    }
    if (this.#wishing.size === this.threads) this.workedAt = this.heardAt;
    this.#onMail();
  }

  /** The calls that it has reported stay counted, and the rest of its grants go to others. */
  leave(how: string): void {
    if (this.isGone) return;
    this.isGone = true;
    if (this.threads > 0) this.#desk.note(`Worker ${this.name} ${how}.`);
    for (let thread = 0; thread < this.threads; thread++)
      this.#desk.ration.release(this.#first + thread, this.#tidings.get(thread)?.calls ?? 0);
  }

  /** Nothing rests on its word any more, so its calls are made again. */
  dismiss(reason: string): void {
    if (this.#isDismissed) return;
    this.#isDismissed = true;
    const { ration, samplers } = this.#desk;
    this.instruct({ type: "dismiss", reason });
    this.isGone = true;
    this.#warn(`was dismissed, and its calls are not counted: ${reason}.`);
    for (const thread of this.#tidings.keys()) this.#count(thread, NO_TIDINGS);
    for (let thread = 0; thread < this.threads; thread++) {
      ration.revoke(this.#first + thread);
      for (const threads of samplers) threads.delete(this.#first + thread);
    }
  }

  #take(report: Report): void {
    if ((report.type === "join") !== (this.threads === 0)) throw new Error("out of turn");
    if ("thread" in report && report.thread >= this.threads) throw new Error("no such thread");
    switch (report.type) {
      case "join":
        this.name = inert(report.name, 80);
        this.threads = report.threads;
        this.#first = this.#desk.enrol(report.threads);
        this.instruct({ type: "welcome", first: this.#first });
        break;
      case "progress":
        this.#check(report.thread, report.tidings);
        this.#count(report.thread, this.#sampled(report.thread, report.tidings));
        break;
      case "discovery":
        this.#desk.referee.consider(report.steps);
        break;
      case "witness":
        if (this.#desk.referee.isIdle) this.#desk.referee.consider(report.steps);
        break;
      case "optimum": {
        const best = this.#desk.optima.get(report.test);
        if (best === undefined || report.value > best) this.#desk.referee.consider(report.steps);
        break;
      }
      case "finding":
        this.#hear(report);
        break;
      case "wish":
        if (this.#wishing.has(report.thread)) throw new Error("a second wish");
        void this.#grant(report.thread);
        break;
      case "query":
        if (!this.#desk.answer || this.#asking.size >= this.threads) throw new Error("a query");
        void this.#answer(report, this.#desk.answer);
        break;
      case "leave":
        if (report.failure !== undefined) this.#warn(`failed: ${inert(report.failure)}`);
        this.leave("has left");
    }
  }

  #check(thread: number, tidings: Tidings): void {
    const { actions, tests, ration, injections } = this.#desk;
    const calls = ration.grantedTo(this.#first + thread);
    const bounds = { calls, actions: actions.length, tests: tests.length, injections };
    if (!isPossible(tidings, bounds)) throw new Error("impossible counts");
  }

  #sampled(thread: number, tidings: Tidings): Tidings {
    return withEarlier(tidings, this.#tidings.get(thread), (action) => {
      const samplers = this.#desk.samplers[action] as Set<number>;
      if (samplers.size < MAX_SAMPLERS) samplers.add(this.#first + thread);
      return samplers.has(this.#first + thread);
    });
  }

  #count(thread: number, tidings: Tidings): void {
    if (tidings.calls !== this.#tidings.get(thread)?.calls) this.workedAt = performance.now();
    this.#tidings.set(thread, tidings);
    const progress = progressOf(tidings, this.#desk.closed);
    this.#desk.inbox(this.#first + thread, { type: "progress", progress });
  }

  #hear({ test, steps }: Extract<Report, { type: "finding" }>): void {
    const { tests, closed, referee } = this.#desk;
    const name = tests[test]?.name;
    if (name === undefined) throw new Error("no such test");
    if (closed.has(test) || this.#claimed.has(test)) return;
    this.#claimed.add(test);
    referee.hear(steps, () => {
      if (!closed.has(test))
        this.dismiss(`it reported that ${inert(name)} fails, and a replay did not confirm that`);
      // Now it may be said that an injection broke the test.
      else for (const [thread, tidings] of this.#tidings) this.#count(thread, tidings);
    });
  }

  async #grant(thread: number): Promise<void> {
    this.#wishing.add(thread);
    await this.#desk.referee.caughtUp();
    if (this.isGone) return;
    const calls = await this.#desk.ration.ask(this.#first + thread);
    this.#wishing.delete(thread);
    this.workedAt = performance.now();
    this.instruct({ type: "grant", thread, calls });
  }

  async #answer(
    { id, question }: Extract<Report, { type: "query" }>,
    answer: Answerer,
  ): Promise<void> {
    this.#asking.add(id);
    const given = await answer(question);
    this.#asking.delete(id);
    this.instruct({ type: "answer", id, answer: given });
  }

  #warn(what: string): void {
    const message = `Worker ${this.name} ${what}`;
    this.#desk.note(message);
    this.#desk.inbox(0, { type: "warning", message });
  }
}
