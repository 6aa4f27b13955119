// `cupel worker`: serves one campaign after another.

import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { sanitize } from "../../primitives/sanitize.js";
import { count } from "../../primitives/wording.js";
import { ServerAddress } from "./address.js";
import { type CampaignListing, fetchListings, fetchPlan } from "./campaign-listing.js";
import { describeProtocolVersion, Mailbox, PROTOCOL_VERSION } from "./mailbox.js";
import { type RemotePlan, readPlan } from "./protocol.js";
import { ValkeyConnections } from "./server.js";
import { WorkerSession } from "./worker-session.js";

export type RunWorkerOptions = {
  url: string;
  threads: number;
  /** Stops the worker, after a last report. */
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

class WorkerLoop {
  readonly #options: RunWorkerOptions;
  readonly #server: ValkeyConnections;
  /** The campaigns that this worker is done with, or cannot serve. */
  readonly #skipped = new Set<string>();

  constructor(options: RunWorkerOptions, server: ValkeyConnections) {
    this.#options = options;
    this.#server = server;
  }

  async run(): Promise<void> {
    const { signal, note } = this.#options;
    let isWaiting = false;
    while (!signal.aborted) {
      const [neediest] = await this.#candidates();
      const plan = neediest && (await this.#getPlan(neediest));
      if (neediest && plan) await this.#serve(neediest, plan);
      else {
        if (!isWaiting) note(`Waiting for a campaign on ${this.#server.address.label}.`);
        await pause(LOOK_MS, signal);
      }
      isWaiting = !plan;
    }
  }

  /** The campaigns that it could serve, those with the fewest workers first. */
  async #candidates(): Promise<CampaignListing[]> {
    const listings = (await fetchListings(this.#server)).filter(
      ({ name }) => !this.#skipped.has(name),
    );
    for (const listing of listings)
      if (listing.protocolVersion !== PROTOCOL_VERSION) await this.#refuse(listing);
    return listings
      .filter(({ protocolVersion }) => protocolVersion === PROTOCOL_VERSION)
      .map((listing) => ({ listing, rank: listing.workers + Math.random() }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ listing }) => listing);
  }

  /** An empty batch tells the coordinator which version this is. */
  async #refuse({ name, contract, protocolVersion }: CampaignListing): Promise<void> {
    this.#skipped.add(name);
    this.#options.note(
      `The campaign on ${sanitize(contract, 80)} runs ${describeProtocolVersion(protocolVersion)} and this is ${describeProtocolVersion(PROTOCOL_VERSION)}, so it is left alone. Install one version on both.`,
    );
    await new Mailbox(this.#server).post(name, { first: 0, received: 0, messages: [] });
  }

  async #getPlan({ name, contract }: CampaignListing): Promise<RemotePlan | undefined> {
    const packed = await fetchPlan(this.#server, name);
    try {
      return packed && readPlan(packed);
    } catch {
      this.#skipped.add(name);
      this.#options.note(
        `The campaign on ${sanitize(contract, 80)} is malformed, so it is left alone.`,
      );
      return undefined;
    }
  }

  async #serve({ name: campaign, contract }: CampaignListing, plan: RemotePlan): Promise<void> {
    const { threads, signal, note } = this.#options;
    if (signal.aborted) return;
    note(`Joining the campaign on ${sanitize(contract, 80)}, with ${count(threads, "thread")}.`);
    const name = `${hostname()}:${process.pid}`;
    const session = new WorkerSession({ server: this.#server, campaign, plan, name, threads });
    const stop = (): void => session.stop("this worker was told to stop", true);
    signal.addEventListener("abort", stop);
    const over = new AbortController();
    void this.#rebalance(campaign, session, over.signal);
    const { why, calls, isFinal } = await session.ended;
    over.abort();
    signal.removeEventListener("abort", stop);
    if (isFinal) this.#skipped.add(campaign);
    note(`Left the campaign on ${sanitize(contract, 80)} after ${count(calls, "call")}: ${why}.`);
  }

  /** Each worker moves by chance, so that about as many do as it takes to even the pools out. */
  async #rebalance(campaign: string, session: WorkerSession, over: AbortSignal): Promise<void> {
    while (!over.aborted) {
      await pause(REPORTS_PER_LOOK * session.pace, over);
      const listings = over.aborted ? [] : await this.#candidates();
      const here = listings.find(({ name }) => name === campaign)?.workers ?? 0;
      const surplus = here - (listings[0]?.workers ?? here);
      if (surplus > 1 && Math.random() < surplus / (2 * here))
        session.stop("another has fewer workers", false);
    }
  }
}

/** Settles when the signal has ended it. It fails only if the server cannot be used at the start. */
export async function runWorker(options: RunWorkerOptions): Promise<void> {
  const server = await ValkeyConnections.open(new ServerAddress(options.url), options.note);
  try {
    await new WorkerLoop(options, server).run();
  } finally {
    server.close();
  }
}
