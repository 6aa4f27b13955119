import { sanitize } from "../../primitives/sanitize.js";
import { count } from "../../primitives/wording.js";
import type { WorkerCommand } from "../worker/messages.js";
import { packMessage } from "./codec.js";
import { CommandLog } from "./command-log.js";
import {
  describeProtocolVersion,
  type Mailbox,
  PROTOCOL_VERSION,
  type ReceivedBatch,
} from "./mailbox.js";
import { paceFor, QUICKEST_PACE_MS, type RemoteCommand, timeoutAt } from "./protocol.js";
import { type CoordinatorHooks, RemoteWorker } from "./remote-worker.js";
import type { ValkeyConnections } from "./server.js";

const MAX_MEMBERS = 4096;
const MAX_REFUSALS = 8;
/** A grant lasts for so many reports. */
const REPORTS_PER_GRANT = 5;
/** For how long a worker may hold calls that others wait for, and make none. */
const IDLE_MS = 120_000;

/** The workers on other machines that serve a campaign now. */
export class RemoteWorkers {
  readonly #server: ValkeyConnections;
  readonly #mailbox: Mailbox;
  readonly #members = new Map<string, RemoteWorker>();
  readonly #commands = new CommandLog();
  readonly #refused = new Set<string>();
  /** Those with something to send, by the names of their mailboxes. */
  readonly #due = new Map<string, RemoteWorker>();
  #pace = QUICKEST_PACE_MS;
  /** It never falls, since a worker may not have heard of a quicker pace yet. */
  #timeout = timeoutAt(QUICKEST_PACE_MS);
  #flushAt = 0;
  #isStopped = false;
  #wasFull = false;

  constructor(server: ValkeyConnections, mailbox: Mailbox) {
    this.#server = server;
    this.#mailbox = mailbox;
  }

  get present(): RemoteWorker[] {
    return [...this.#members.values()].filter(({ isGone }) => !isGone);
  }

  receive(batch: ReceivedBatch, hooks: CoordinatorHooks): void {
    const { from, protocolVersion, first, received } = batch;
    const member = this.#members.get(from);
    if (protocolVersion !== PROTOCOL_VERSION) this.#refuse(protocolVersion, hooks);
    else if (member) member.receive(batch);
    // Any other was taken for dead. It gets no answer, and so joins anew.
    else if (first === 0 && received === 0) this.#admit(batch, hooks);
  }

  tell(command: WorkerCommand): void {
    this.#broadcast(this.#commands.add(command));
  }

  stop(): void {
    this.#isStopped = true;
    this.#instruct({ type: "stop" });
  }

  /** To be called several times a second. */
  tick({ budget }: CoordinatorHooks): void {
    const now = performance.now();
    const pace = paceFor(this.#members.size);
    if (pace !== this.#pace) this.#instruct({ type: "pace", ms: pace });
    this.#pace = pace;
    this.#timeout = Math.max(this.#timeout, timeoutAt(pace));
    budget.horizonMs = REPORTS_PER_GRANT * pace;
    if (now >= this.#flushAt) {
      this.#flushAt = now + pace / 2;
      this.#broadcast(this.#commands.flush());
    }
    for (const [name, member] of this.#members) {
      if (this.#server.hasWaited(member.heardAt, this.#timeout)) {
        member.leave("has gone silent. Its calls so far are counted");
        this.#members.delete(name);
      } else if (!member.isGone && budget.isShort && now > member.workedAt + IDLE_MS) {
        member.dismiss("it holds a part of the test limit and makes no calls");
      } else if (!member.link.isDrained) this.#post(name, member);
    }
  }

  /** Sends what is due now. */
  flush(): void {
    for (const [name, member] of this.#due) this.#post(name, member);
    this.#due.clear();
  }

  #admit(batch: ReceivedBatch, hooks: CoordinatorHooks): void {
    if (this.#members.size >= MAX_MEMBERS) {
      if (!this.#wasFull) hooks.note(`No more workers can join: ${MAX_MEMBERS} is the limit.`);
      this.#wasFull = true;
      return;
    }
    const member: RemoteWorker = new RemoteWorker(hooks, () => {
      if (this.#due.size === 0) setImmediate(() => this.flush());
      this.#due.set(batch.from, member);
    });
    this.#members.set(batch.from, member);
    member.receive(batch);
    if (member.isGone || member.threads === 0) return;
    hooks.note(`Worker ${member.name} has joined, with ${count(member.threads, "thread")}.`);
    member.instruct({ type: "pace", ms: this.#pace });
    if (this.#isStopped) member.instruct({ type: "stop" });
    else for (const message of this.#commands.all) member.send(message);
  }

  #refuse(protocolVersion: string, hooks: CoordinatorHooks): void {
    if (this.#refused.has(protocolVersion) || this.#refused.size >= MAX_REFUSALS) return;
    this.#refused.add(protocolVersion);
    hooks.note(
      `A worker runs ${sanitize(describeProtocolVersion(protocolVersion))} and this is ${describeProtocolVersion(PROTOCOL_VERSION)}, so it cannot join. Install one version on both.`,
    );
  }

  #instruct(instruction: RemoteCommand): void {
    this.#broadcast(packMessage([instruction]));
  }

  #broadcast(message: Buffer | undefined): void {
    if (message) for (const member of this.#members.values()) member.send(message);
  }

  #post(name: string, { link }: RemoteWorker): void {
    const batch = link.seal(performance.now());
    if (batch) void this.#mailbox.post(name, batch);
  }
}
