import { sanitize } from "../../primitives/sanitize.js";
import type { StateRequest, StateValue } from "../../state/state-request.js";
import { LocalWorkers } from "../worker/local-workers.js";
import type { WorkerEvent } from "../worker/messages.js";
import { describeBadMessage, packMessage } from "./codec.js";
import { ReliableChannel } from "./link.js";
import { Mailbox, type ReceivedBatch } from "./mailbox.js";
import { PendingReport } from "./pending-report.js";
import {
  parseRemoteCommands,
  QUICKEST_PACE_MS,
  type RemoteCommand,
  type RemotePlan,
  type Report,
  timeoutAt,
} from "./protocol.js";
import type { ValkeyConnections } from "./server.js";

export type WorkerSessionOptions = {
  server: ValkeyConnections;
  /** The name of the coordinator's mailbox. */
  campaign: string;
  plan: RemotePlan;
  /** What the coordinator is to call this worker. */
  name: string;
  threads: number;
};

/** `isFinal` if there is no use in joining that campaign again. */
export type SessionEnd = { why: string; calls: number; isFinal: boolean };

const TICK_MS = 250;
/** How long the threads get to end, and then the last report to arrive. */
const SHUTDOWN_MS = 5000;

/** A worker's time with one campaign. */
export class WorkerSession {
  readonly ended: Promise<SessionEnd>;
  /** How long the coordinator wants it to wait between reports. */
  pace = QUICKEST_PACE_MS;
  readonly #options: WorkerSessionOptions;
  readonly #mailbox: Mailbox;
  readonly #link = new ReliableChannel();
  readonly #pending = new PendingReport();
  /** By thread. */
  readonly #waiting = new Map<number, (calls: number) => void>();
  readonly #queries = new Map<number, (answer: StateValue) => void>();
  #nextQuery = 0;
  #threads: LocalWorkers | undefined;
  #heardAt = performance.now();
  #reportAt = 0;
  #stopping: { why: string; at: number; isFinal: boolean } | undefined;
  #failure: string | undefined;
  #hasLeft = false;
  #end: (why: string, isFinal: boolean) => void = () => {};

  constructor(options: WorkerSessionOptions) {
    this.#options = options;
    this.#mailbox = new Mailbox(options.server);
    this.ended = this.#work();
  }

  /** The threads report what they have, and the coordinator is told. */
  stop(why: string, isFinal: boolean): void {
    this.#stopping ??= { why, isFinal, at: performance.now() };
    this.#threads?.stop();
    for (const grant of this.#waiting.values()) grant(0);
    if (!this.#threads) this.#leave();
  }

  async #work(): Promise<SessionEnd> {
    const { name, threads } = this.#options;
    const end = new Promise<Omit<SessionEnd, "calls">>((resolve) => {
      this.#end = (why, isFinal) => resolve({ why, isFinal });
    });
    this.#link.send(packMessage([{ type: "join", name, threads } satisfies Report]));
    await this.#mailbox.open((batch) => this.#receive(batch));
    this.#post();
    const ticker = setInterval(() => this.#tick(), TICK_MS);
    const { why, isFinal } = await end;
    clearInterval(ticker);
    this.#hasLeft = true;
    this.#threads?.kill();
    await Promise.all([this.#threads?.ended, this.#mailbox.close()]);
    return { why, isFinal, calls: this.#pending.calls };
  }

  #tick(): void {
    const now = performance.now();
    const stopping = this.#stopping;
    if (this.#options.server.hasWaited(this.#heardAt, timeoutAt(this.pace)))
      this.#end("its coordinator has gone silent", false);
    if (stopping && now > stopping.at + SHUTDOWN_MS) this.#threads?.kill();
    if (stopping && now > stopping.at + 2 * SHUTDOWN_MS) this.#end(stopping.why, stopping.isFinal);
    // While a report is on its way, the next one waits, and so stays a single one.
    if (now >= this.#reportAt && this.#link.isDrained) this.#report(...this.#pending.takeWitness());
    else this.#post();
  }

  #receive(batch: ReceivedBatch): void {
    if (batch.from !== this.#options.campaign) return;
    this.#heardAt = performance.now();
    try {
      for (const message of this.#link.open(batch))
        for (const instruction of parseRemoteCommands(message)) this.#apply(instruction);
    } catch (error) {
      this.#fail(`Its coordinator sent a message that is ${describeBadMessage(error)}.`);
    }
    this.#post();
    if (this.#hasLeft && this.#link.isDrained && this.#stopping)
      this.#end(this.#stopping.why, this.#stopping.isFinal);
  }

  #apply(instruction: RemoteCommand): void {
    switch (instruction.type) {
      case "welcome":
        if (!this.#threads && !this.#stopping) this.#start(instruction.first);
        break;
      case "pace":
        this.pace = instruction.ms;
        break;
      case "command":
        this.#threads?.tell(instruction.command);
        break;
      case "grant":
        this.#waiting.get(instruction.thread)?.(instruction.calls);
        break;
      case "answer":
        this.#queries.get(instruction.id)?.(instruction.answer);
        this.#queries.delete(instruction.id);
        break;
      case "stop":
        this.stop("it is over", true);
        break;
      case "dismiss": {
        const reason = sanitize(instruction.reason);
        this.#end(`its coordinator dismissed this worker, as ${reason}`, true);
      }
    }
  }

  #start(first: number): void {
    const { plan, threads: count } = this.#options;
    this.#threads = new LocalWorkers(
      { ...plan, count, answer: (request) => this.#ask(request) },
      (worker, event) => this.#take(worker - first, event),
      { first, what: "calls", give: (worker) => this.#workRequest(worker - first) },
    );
    void this.#threads.ended.then(() => this.#leave());
  }

  #take(thread: number, event: WorkerEvent): void {
    switch (event.type) {
      case "falsified":
        this.#report({ type: "finding", test: event.test, steps: event.steps });
        break;
      case "setupFailed":
        this.#fail(`${event.subject} failed.`);
        break;
      case "failed":
        this.#fail(event.failure.message);
        break;
      default:
        this.#pending.add(thread, event);
    }
  }

  async #workRequest(thread: number): Promise<number> {
    if (this.#stopping) return 0;
    this.#report({ type: "workRequest", thread });
    return new Promise((resolve) => this.#waiting.set(thread, resolve));
  }

  #ask(request: StateRequest): Promise<StateValue> {
    const id = this.#nextQuery++;
    this.#link.send(packMessage([{ type: "query", id, request } satisfies Report]));
    this.#post();
    return new Promise((resolve) => this.#queries.set(id, resolve));
  }

  #fail(message: string): void {
    this.#failure ??= sanitize(message);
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
    for (const message of this.#pending.take(last)) this.#link.send(packMessage(message));
    this.#reportAt = performance.now() + this.pace - TICK_MS / 2;
    this.#post();
  }

  #post(): void {
    const batch = this.#link.seal(performance.now());
    if (batch) void this.#mailbox.post(this.#options.campaign, batch);
  }
}
