import { inert } from "../../primitives/sanitize.js";
import { count } from "../../primitives/wording.js";
import type { Order } from "../worker/messages.js";
import { pack } from "./codec.js";
import { StandingOrders } from "./command-log.js";
import { describeEdition, EDITION, type Letter, type Mailbox } from "./mailbox.js";
import { type Instruction, paceFor, patienceAt, QUICKEST_PACE_MS } from "./protocol.js";
import { type Desk, Member } from "./remote-worker.js";
import type { Server } from "./server.js";

const MAX_MEMBERS = 4096;
const MAX_REFUSALS = 8;
/** A grant lasts for so many reports. */
const REPORTS_PER_GRANT = 5;
/** For how long a worker may hold calls that others wait for, and make none. */
const IDLE_MS = 120_000;

/** The workers on other machines that serve a campaign now. */
export class Roster {
  readonly #server: Server;
  readonly #mailbox: Mailbox;
  readonly #members = new Map<string, Member>();
  readonly #orders = new StandingOrders();
  readonly #refused = new Set<string>();
  /** Those with something to send, by the names of their mailboxes. */
  readonly #due = new Map<string, Member>();
  #pace = QUICKEST_PACE_MS;
  /** It never falls, since a worker may not have heard of a quicker pace yet. */
  #patience = patienceAt(QUICKEST_PACE_MS);
  #flushAt = 0;
  #isStopped = false;
  #wasFull = false;

  constructor(server: Server, mailbox: Mailbox) {
    this.#server = server;
    this.#mailbox = mailbox;
  }

  get present(): Member[] {
    return [...this.#members.values()].filter(({ isGone }) => !isGone);
  }

  receive(letter: Letter, desk: Desk): void {
    const { from, edition, first, received } = letter;
    const member = this.#members.get(from);
    if (edition !== EDITION) this.#refuse(edition, desk);
    else if (member) member.receive(letter);
    // Any other was taken for dead. It gets no answer, and so joins anew.
    else if (first === 0 && received === 0) this.#admit(letter, desk);
  }

  tell(order: Order): void {
    this.#broadcast(this.#orders.add(order));
  }

  stop(): void {
    this.#isStopped = true;
    this.#instruct({ type: "stop" });
  }

  /** To be called several times a second. */
  tick({ ration }: Desk): void {
    const now = performance.now();
    const pace = paceFor(this.#members.size);
    if (pace !== this.#pace) this.#instruct({ type: "pace", ms: pace });
    this.#pace = pace;
    this.#patience = Math.max(this.#patience, patienceAt(pace));
    ration.horizonMs = REPORTS_PER_GRANT * pace;
    if (now >= this.#flushAt) {
      this.#flushAt = now + pace / 2;
      this.#broadcast(this.#orders.flush());
    }
    for (const [name, member] of this.#members) {
      if (this.#server.hasWaited(member.heardAt, this.#patience)) {
        member.leave("has gone silent. Its calls so far are counted");
        this.#members.delete(name);
      } else if (!member.isGone && ration.isShort && now > member.workedAt + IDLE_MS) {
        member.dismiss("it holds a part of the test limit and makes no calls");
      } else if (!member.link.isDrained) this.#post(name, member);
    }
  }

  /** Sends what is due now. */
  flush(): void {
    for (const [name, member] of this.#due) this.#post(name, member);
    this.#due.clear();
  }

  #admit(letter: Letter, desk: Desk): void {
    if (this.#members.size >= MAX_MEMBERS) {
      if (!this.#wasFull) desk.note(`No more workers can join: ${MAX_MEMBERS} is the limit.`);
      this.#wasFull = true;
      return;
    }
    const member: Member = new Member(desk, () => {
      if (this.#due.size === 0) setImmediate(() => this.flush());
      this.#due.set(letter.from, member);
    });
    this.#members.set(letter.from, member);
    member.receive(letter);
    if (member.isGone || member.threads === 0) return;
    desk.note(`Worker ${member.name} has joined, with ${count(member.threads, "thread")}.`);
    member.instruct({ type: "pace", ms: this.#pace });
    if (this.#isStopped) member.instruct({ type: "stop" });
    else for (const message of this.#orders.all) member.send(message);
  }

  #refuse(edition: string, desk: Desk): void {
    if (this.#refused.has(edition) || this.#refused.size >= MAX_REFUSALS) return;
    this.#refused.add(edition);
    desk.note(
      `A worker runs ${inert(describeEdition(edition))} and this is ${describeEdition(EDITION)}, so it cannot join. Install one version on both.`,
    );
  }

  #instruct(instruction: Instruction): void {
    this.#broadcast(pack([instruction]));
  }

  #broadcast(message: Buffer | undefined): void {
    if (message) for (const member of this.#members.values()) member.send(message);
  }

  #post(name: string, { link }: Member): void {
    const envelope = link.seal(performance.now());
    if (envelope) void this.#mailbox.post(name, envelope);
  }
}
