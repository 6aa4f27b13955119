import { inert } from "../../primitives/sanitize.js";
import type { Answer, Question } from "../../state/state-request.js";
import type { News } from "../worker/messages.js";
import { Workers } from "../worker/thread-pool.js";
import { flawOf, pack } from "./codec.js";
import { Link } from "./link.js";
import { type Letter, Mailbox } from "./mailbox.js";
import { Gathering } from "./pending-report.js";
import {
  type Instruction,
  patienceAt,
  QUICKEST_PACE_MS,
  type RemotePlan,
  type Report,
  readInstructions,
} from "./protocol.js";
import type { Server } from "./server.js";

export type Posting = {
  server: Server;
  /** The name of the coordinator's mailbox. */
  campaign: string;
  plan: RemotePlan;
  /** What the coordinator is to call this worker. */
  name: string;
  threads: number;
};

/** `isFinal` if there is no use in joining that campaign again. */
export type Parting = { why: string; calls: number; isFinal: boolean };

const TICK_MS = 250;
/** How long the threads get to end, and then the last report to arrive. */
const FAREWELL_MS = 5000;

/** A worker's time with one campaign. */
export class Shift {
  readonly ended: Promise<Parting>;
  /** How long the coordinator wants it to wait between reports. */
  pace = QUICKEST_PACE_MS;
  readonly #posting: Posting;
  readonly #mailbox: Mailbox;
  readonly #link = new Link();
  readonly #gathering = new Gathering();
  /** By thread. */
  readonly #wishes = new Map<number, (calls: number) => void>();
  readonly #queries = new Map<number, (answer: Answer) => void>();
  #nextQuery = 0;
  #threads: Workers | undefined;
  #heardAt = performance.now();
  #reportAt = 0;
  #stopping: { why: string; at: number; isFinal: boolean } | undefined;
  #failure: string | undefined;
  #hasLeft = false;
  #end: (why: string, isFinal: boolean) => void = () => {};

  constructor(posting: Posting) {
    this.#posting = posting;
    this.#mailbox = new Mailbox(posting.server);
    this.ended = this.#work();
  }

  /** The threads report what they have, and the coordinator is told. */
  stop(why: string, isFinal: boolean): void {
    this.#stopping ??= { why, isFinal, at: performance.now() };
    this.#threads?.stop();
    for (const grant of this.#wishes.values()) grant(0);
    if (!this.#threads) this.#leave();
  }

  async #work(): Promise<Parting> {
    const { name, threads } = this.#posting;
    const parting = new Promise<Omit<Parting, "calls">>((resolve) => {
      this.#end = (why, isFinal) => resolve({ why, isFinal });
    });
    this.#link.send(pack([{ type: "join", name, threads } satisfies Report]));
    await this.#mailbox.open((letter) => this.#receive(letter));
    this.#post();
    const ticker = setInterval(() => this.#tick(), TICK_MS);
    const { why, isFinal } = await parting;
    clearInterval(ticker);
    this.#hasLeft = true;
    this.#threads?.kill();
    await Promise.all([this.#threads?.ended, this.#mailbox.close()]);
    return { why, isFinal, calls: this.#gathering.calls };
  }

  #tick(): void {
    const now = performance.now();
    const stopping = this.#stopping;
    if (this.#posting.server.hasWaited(this.#heardAt, patienceAt(this.pace)))
      this.#end("its coordinator has gone silent", false);
    if (stopping && now > stopping.at + FAREWELL_MS) this.#threads?.kill();
    if (stopping && now > stopping.at + 2 * FAREWELL_MS) this.#end(stopping.why, stopping.isFinal);
    // While a report is on its way, the next one waits, and so stays a single one.
    if (now >= this.#reportAt && this.#link.isDrained)
      this.#report(...this.#gathering.takeWitness());
    else this.#post();
  }

  #receive(letter: Letter): void {
    if (letter.from !== this.#posting.campaign) return;
    this.#heardAt = performance.now();
    try {
      for (const message of this.#link.open(letter))
        for (const instruction of readInstructions(message)) this.#obey(instruction);
    } catch (error) {
      this.#fail(`Its coordinator sent a message that is ${flawOf(error)}.`);
    }
    this.#post();
    if (this.#hasLeft && this.#link.isDrained && this.#stopping)
      this.#end(this.#stopping.why, this.#stopping.isFinal);
  }

  #obey(instruction: Instruction): void {
    switch (instruction.type) {
      case "welcome":
        if (!this.#threads && !this.#stopping) this.#start(instruction.first);
        break;
      case "pace":
        this.pace = instruction.ms;
        break;
      case "order":
        this.#threads?.tell(instruction.order);
        break;
      case "grant":
        this.#wishes.get(instruction.thread)?.(instruction.calls);
        break;
      case "answer":
        this.#queries.get(instruction.id)?.(instruction.answer);
        this.#queries.delete(instruction.id);
        break;
      case "stop":
        this.stop("it is over", true);
        break;
      case "dismiss":
        this.#end(`its coordinator dismissed this worker, as ${inert(instruction.reason)}`, true);
    }
  }

  #start(first: number): void {
    const { plan, threads: count } = this.#posting;
    this.#threads = new Workers(
      { ...plan, count, answer: (question) => this.#ask(question) },
      (worker, news) => this.#take(worker - first, news),
      { first, what: "calls", give: (worker) => this.#wish(worker - first) },
    );
    void this.#threads.ended.then(() => this.#leave());
  }

  #take(thread: number, news: News): void {
    switch (news.type) {
      case "falsified":
        this.#report({ type: "finding", test: news.test, steps: news.steps });
        break;
      case "setupFailed":
        this.#fail(`${news.subject} failed.`);
        break;
      case "failed":
        this.#fail(news.failure.message);
        break;
      default:
        this.#gathering.add(thread, news);
    }
  }

  async #wish(thread: number): Promise<number> {
    if (this.#stopping) return 0;
    this.#report({ type: "wish", thread });
    return new Promise((resolve) => this.#wishes.set(thread, resolve));
  }

  #ask(question: Question): Promise<Answer> {
    const id = this.#nextQuery++;
    this.#link.send(pack([{ type: "query", id, question } satisfies Report]));
    this.#post();
    return new Promise((resolve) => this.#queries.set(id, resolve));
  }

  #fail(message: string): void {
    this.#failure ??= inert(message);
    this.stop(`this worker failed: ${this.#failure.replace(/\.$/, "")}`, true);
  }

  #leave(): void {
    this.#stopping ??= { why: "it is over", isFinal: true, at: performance.now() };
    this.#report({ type: "leave", failure: this.#failure });
    this.#hasLeft = true;
  }

  /** Sends what has gathered, and then `last`. */
  #report(...last: Report[]): void {
    if (this.#hasLeft) return;
    for (const message of this.#gathering.take(last)) this.#link.send(pack(message));
    this.#reportAt = performance.now() + this.pace - TICK_MS / 2;
    this.#post();
  }

  #post(): void {
    const envelope = this.#link.seal(performance.now());
    if (envelope) void this.#mailbox.post(this.#posting.campaign, envelope);
  }
}
