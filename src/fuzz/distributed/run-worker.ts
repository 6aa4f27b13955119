// `cupel worker`: serves one campaign after another.

import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { inert } from "../../primitives/sanitize.js";
import { count } from "../../primitives/wording.js";
import { ServerAddress } from "./address.js";
import { fetchPlan, type Notice, readNotices } from "./campaign-listing.js";
import { describeEdition, EDITION, Mailbox } from "./mailbox.js";
import { type RemotePlan, readPlan } from "./protocol.js";
import { Server } from "./server.js";
import { Shift } from "./worker-session.js";

export type Loan = {
  url: string;
  threads: number;
  /** Ends the loan, after a last report. */
  signal: AbortSignal;
  note(message: string): void;
};

const LOOK_MS = 500;
/** A worker looks for a campaign in greater need once in so many reports. */
const REPORTS_PER_LOOK = 10;

function pause(ms: number, signal: AbortSignal): Promise<void> {
  // Workers that were started together must not all act together.
  return sleep(ms * (0.5 + Math.random()), undefined, { signal }).catch(() => {});
}

class Lender {
  readonly #loan: Loan;
  readonly #server: Server;
  /** The campaigns that this worker is done with, or cannot serve. */
  readonly #shunned = new Set<string>();

  constructor(loan: Loan, server: Server) {
    this.#loan = loan;
    this.#server = server;
  }

  async run(): Promise<void> {
    const { signal, note } = this.#loan;
    let isWaiting = false;
    while (!signal.aborted) {
      const [neediest] = await this.#candidates();
      const plan = neediest && (await this.#planOf(neediest));
      if (neediest && plan) await this.#serve(neediest, plan);
      else {
        if (!isWaiting) note(`Waiting for a campaign on ${this.#server.address.label}.`);
        await pause(LOOK_MS, signal);
      }
      isWaiting = !plan;
    }
  }

  /** The campaigns that it could serve, those with the fewest workers first. */
  async #candidates(): Promise<Notice[]> {
    const notices = (await readNotices(this.#server)).filter(
      ({ name }) => !this.#shunned.has(name),
    );
    for (const notice of notices) if (notice.edition !== EDITION) await this.#refuse(notice);
    return notices
      .filter(({ edition }) => edition === EDITION)
      .map((notice) => ({ notice, rank: notice.workers + Math.random() }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ notice }) => notice);
  }

  /** An empty letter tells the coordinator which version this is. */
  async #refuse({ name, contract, edition }: Notice): Promise<void> {
    this.#shunned.add(name);
    this.#loan.note(
      `The campaign on ${inert(contract, 80)} runs ${describeEdition(edition)} and this is ${describeEdition(EDITION)}, so it is left alone. Install one version on both.`,
    );
    await new Mailbox(this.#server).post(name, { first: 0, received: 0, messages: [] });
  }

  async #planOf({ name, contract }: Notice): Promise<RemotePlan | undefined> {
    const packed = await fetchPlan(this.#server, name);
    try {
      return packed && readPlan(packed);
    } catch {
      this.#shunned.add(name);
      this.#loan.note(`The campaign on ${inert(contract, 80)} is malformed, so it is left alone.`);
      return undefined;
    }
  }

  async #serve({ name: campaign, contract }: Notice, plan: RemotePlan): Promise<void> {
    const { threads, signal, note } = this.#loan;
    if (signal.aborted) return;
    note(`Joining the campaign on ${inert(contract, 80)}, with ${count(threads, "thread")}.`);
    const name = `${hostname()}:${process.pid}`;
    const shift = new Shift({ server: this.#server, campaign, plan, name, threads });
    const stop = (): void => shift.stop("this worker was told to stop", true);
    signal.addEventListener("abort", stop);
    const over = new AbortController();
    void this.#rebalance(campaign, shift, over.signal);
    const { why, calls, isFinal } = await shift.ended;
    over.abort();
    signal.removeEventListener("abort", stop);
    if (isFinal) this.#shunned.add(campaign);
    note(`Left the campaign on ${inert(contract, 80)} after ${count(calls, "call")}: ${why}.`);
  }

  /** Each worker moves by chance, so that about as many do as it takes to even the crews out. */
  async #rebalance(campaign: string, shift: Shift, over: AbortSignal): Promise<void> {
    while (!over.aborted) {
      await pause(REPORTS_PER_LOOK * shift.pace, over);
      const notices = over.aborted ? [] : await this.#candidates();
      const here = notices.find(({ name }) => name === campaign)?.workers ?? 0;
      const surplus = here - (notices[0]?.workers ?? here);
      if (surplus > 1 && Math.random() < surplus / (2 * here))
        shift.stop("another has fewer workers", false);
    }
  }
}

/** Settles when the signal has ended it. It fails only if the server cannot be used at the start. */
export async function lend(loan: Loan): Promise<void> {
  const server = await Server.open(new ServerAddress(loan.url), loan.note);
  try {
    await new Lender(loan, server).run();
  } finally {
    server.close();
  }
}
