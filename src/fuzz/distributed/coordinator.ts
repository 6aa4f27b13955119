import { setTimeout as sleep } from "node:timers/promises";
import { toFailure } from "../../primitives/errors.js";
import { inert } from "../../primitives/sanitize.js";
import { count } from "../../primitives/wording.js";
import type { Answerer } from "../../state/state-request.js";
import type { News, Order } from "../worker/messages.js";
import { Workers } from "../worker/thread-pool.js";
import type { Crew, Inbox, Plan } from "../worker/worker-pool.js";
import { Ration } from "./call-budget.js";
import { advertise, NOTICE_MS, withdraw } from "./campaign-listing.js";
import type { Journal, Resumed } from "./journal.js";
import { Mailbox } from "./mailbox.js";
import type { Desk } from "./remote-worker.js";
import { Roster } from "./remote-workers.js";
import { Referee } from "./replay-validator.js";
import type { Server } from "./server.js";

export type Premises = {
  server: Server;
  journal: Journal;
  /** What an earlier run left in the journal. */
  resumed: Resumed;
  /** The plan as remote workers get it. */
  packed: Buffer;
  note(message: string): void;
};

const TICK_MS = 100;
/** How long remote workers get for their last reports. A campaign waits longer for its crew. */
const FAREWELL_MS = 6000;
const UNHEARD =
  "The campaign ended before a reported finding had been replayed, so no test has passed. Run it again.";

/** A crew of this machine's threads and of whichever workers join through the server. */
export class Coordinator implements Crew {
  readonly ended: Promise<unknown>;
  total: number;
  readonly #premises: Premises;
  readonly #plan: Plan;
  readonly #inbox: Inbox;
  readonly #ration: Ration;
  readonly #referee: Referee;
  readonly #local: Workers;
  readonly #mailbox: Mailbox;
  readonly #roster: Roster;
  readonly #injections = new Map<number, number>();
  readonly #optima = new Map<number, bigint>();
  readonly #closed = new Set<number>();
  /** There is none until the target has been deployed here. */
  #desk: Desk | undefined;
  #advertising: Promise<void> | undefined;
  #advertiseAt = 0;
  #stoppedAt: number | undefined;
  #isKilled = false;
  #isSolved = false;
  /** News waits here while a finding is being written, so that none is told before it is safe. */
  #telling = Promise.resolve();

  constructor(plan: Plan, inbox: Inbox, premises: Premises) {
    this.#premises = premises;
    this.#plan = plan;
    this.#inbox = (worker, news) => {
      const saved = news.type === "falsified" ? premises.journal.written() : undefined;
      this.#telling = this.#telling.then(() => saved).then(() => inbox(worker, news));
    };
    this.#mailbox = new Mailbox(premises.server);
    this.#roster = new Roster(premises.server, this.#mailbox);
    this.#ration = new Ration(plan.target.config.testLimit);
    const own: Inbox = (worker, news) => this.#receive(worker, news);
    this.#referee = new Referee(plan, own);
    for (const steps of premises.resumed.findings) this.#referee.hear(steps, () => {});
    for (const steps of premises.resumed.corpus) this.#referee.consider(steps);
    const give = (worker: number): Promise<number> => this.#ration.ask(worker);
    this.#local = new Workers(plan, own, { first: 1, what: "calls", give });
    this.total = plan.count;
    this.ended = this.#conduct();
  }

  get size(): number {
    return this.#roster.present.reduce((sum, { threads }) => sum + threads, this.#local.size);
  }

  tell(order: Order, origin?: number): void {
    if (order.type === "inject") this.#injections.set(order.id, order.patterns.length);
    this.#referee.tell(order, origin);
    this.#local.tell(order, origin);
    this.#roster.tell(order);
  }

  stop(): void {
    this.#endSearch();
    this.#local.stop();
    this.#referee.stop();
    setTimeout(() => this.#referee.dropBacklog(), FAREWELL_MS).unref();
  }

  kill(): void {
    this.#isKilled = true;
    this.#endSearch();
    this.#local.kill();
    this.#referee.kill();
  }

  #endSearch(): void {
    if (this.#stoppedAt !== undefined) return;
    this.#stoppedAt = performance.now();
    this.#ration.close();
    this.#roster.stop();
  }

  async #conduct(): Promise<void> {
    const { server, journal } = this.#premises;
    const ticker = setInterval(() => this.#tick(), TICK_MS);
    await this.#referee.ended;
    // It ends early only when no test is left open, or when it fails.
    this.#endSearch();
    await this.#local.ended;
    while (!this.#hasHeardAll()) await sleep(TICK_MS / 4);
    clearInterval(ticker);
    this.#desk = undefined;
    if (this.#isSolved) this.#referee.judgeAll();
    if (this.#referee.hasUnheard)
      this.#inbox(0, { type: "failed", failure: { code: "CANCELLED", message: UNHEARD } });
    const silent = this.#isKilled || this.#isSolved ? 0 : this.#roster.present.length;
    if (silent > 0) {
      const message = `${count(silent, "worker")} sent no last report, so calls and findings since the one before are missing.`;
      this.#inbox(0, { type: "warning", message });
    }
    await journal.written();
    if (journal.warning) this.#inbox(0, { type: "warning", message: journal.warning });
    await this.#telling;
    this.#roster.flush();
    await this.#advertising;
    await Promise.all([withdraw(server, this.#mailbox.name), this.#mailbox.close()]);
    server.close();
  }

  #hasHeardAll(): boolean {
    if (this.#stoppedAt === undefined) return false;
    const isLate = performance.now() > this.#stoppedAt + FAREWELL_MS;
    return this.#isKilled || isLate || this.#roster.present.length === 0;
  }

  #tick(): void {
    const desk = this.#desk;
    if (desk) this.#roster.tick(desk);
    // A finding that turns out false voids its worker's calls, which are then to be made again.
    if (this.#ration.isSpent && !this.#referee.hasUnheard) this.#endSearch();
    if (this.#hasHeardAll()) this.#referee.finish();
    if (desk && this.#stoppedAt === undefined && performance.now() >= this.#advertiseAt)
      this.#advertise();
  }

  #advertise(): void {
    const { server, packed } = this.#premises;
    const { name } = this.#mailbox;
    const contract = this.#plan.target.build.contract.name;
    const workers = this.#roster.present.length;
    this.#advertiseAt = Number.POSITIVE_INFINITY;
    this.#advertising = advertise(server, { name, contract, workers }, packed).then(() => {
      this.#advertiseAt = performance.now() + NOTICE_MS / 8;
    });
  }

  /** From the threads of this machine, which are believed. */
  #receive(worker: number, news: News): void {
    const { journal } = this.#premises;
    if (news.type === "ready" && !this.#desk) this.#open(news);
    const { actions = [], tests = [] } = this.#desk ?? {};
    if (news.type === "discovery") journal.keep("corpus", news.steps, actions);
    if (news.type === "shrunk") journal.keep("findings", news.replay.steps, actions);
    for (const [test, value] of news.type === "progress" ? news.progress.optima : [])
      if (value >= (this.#optima.get(test) ?? value)) this.#optima.set(test, value);
    if (news.type === "falsified") {
      journal.keep("findings", news.steps, actions);
      this.#closed.add(news.test);
      this.#isSolved = this.#closed.size === tests.length;
      if (this.#isSolved) this.#endSearch();
    }
    this.#inbox(worker, news);
  }

  #open({ tests, actions }: Extract<News, { type: "ready" }>): void {
    const { server, journal, resumed, note } = this.#premises;
    const { answer } = this.#plan;
    this.#desk = {
      tests,
      actions,
      closed: this.#closed,
      optima: this.#optima,
      samplers: actions.map(() => new Set()),
      injections: this.#injections,
      ration: this.#ration,
      referee: this.#referee,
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
      note(`Resuming with ${count(kept, "sequence")} from ${inert(journal.path, 2000)}.`);
    note(`Workers can join with cupel worker --redis, through ${server.address.label}.`);
    this.#advertiseAt = Number.POSITIVE_INFINITY;
    this.#advertising = this.#mailbox
      .open((letter) => this.#desk && this.#roster.receive(letter, this.#desk))
      .then(() => {
        this.#advertiseAt = 0;
      });
  }

  /** A node that fails ends the campaign, whoever asked. Its words, which name it, stay here. */
  #relaying(answer: Answerer): Answerer {
    return (question) =>
      new Promise((resolve) => {
        answer(question).then(resolve, (error) => {
          if (this.#desk) this.#inbox(0, { type: "failed", failure: toFailure(error) });
        });
      });
  }
}
