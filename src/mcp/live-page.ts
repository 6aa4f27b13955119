// The page at `/`, and the updates that it asks for. Nothing here can change a campaign.

import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { getCampaigns } from "../actions/fuzz/get-campaigns.js";
import { collectPageData, findBlockers } from "../actions/fuzz/page-data.js";
import type { Campaign } from "../fuzz/campaign/campaign.js";
import { isFalsified } from "../fuzz/campaign/report.js";
import type { BlockerList, CampaignPage, LiveUpdate } from "../report/html/campaign-data.js";
import { renderPage } from "../report/html/document.js";
import type { Session } from "../session/session.js";
import { contentKey } from "../store/cache.js";

const HEADERS = {
  "cache-control": "no-store",
  // A policy in the page itself cannot forbid framing.
  "content-security-policy": "frame-ancestors 'none'",
  "cross-origin-resource-policy": "same-origin",
  "x-content-type-options": "nosniff",
};
const PARTS = ["progress", "files", "evidence"] as const;
/** Watching may take about this share of one core from the search, however many watch. */
const SHARE_OF_TIME = 0.05;
/** A look that explains a new finding is slow, and says little about the next. */
const LONGEST_PAUSE_MS = 4000;
const BLOCKERS_PAUSE_MS = 10_000;

type View = { page: CampaignPage; versions: string[] };

/** One campaign as the page sees it. */
class Watch {
  readonly run = randomUUID();
  readonly #campaign: Campaign;
  #view: Promise<View> | undefined;
  #freshUntil = 0;
  #blockers: BlockerList | undefined;
  #blockersFreshUntil = 0;
  #isSeeking = false;
  /** The state of the search in which blockers were last sought. */
  #sought: string | undefined;

  constructor(campaign: Campaign) {
    this.#campaign = campaign;
  }

  view(): Promise<View> {
    void this.#seekBlockers();
    if (!this.#view || performance.now() > this.#freshUntil) this.#view = this.#look();
    return this.#view;
  }

  async #look(): Promise<View> {
    const start = performance.now();
    const page = await collectPageData(this.#campaign, this.#blockers);
    const versions = PARTS.map((part) => contentKey(this.run, page[part]).slice(0, 16));
    const end = performance.now();
    this.#freshUntil = end + Math.min((end - start) / SHARE_OF_TIME, LONGEST_PAUSE_MS);
    return { page, versions };
  }

  /** It can take seconds, so no answer waits for it. */
  async #seekBlockers(): Promise<void> {
    const { running, stats } = this.#campaign.report();
    const state = `${running} ${stats.coveragePoints} ${stats.corpusSize}`;
    const start = performance.now();
    const mustWait = this.#isSeeking || (running && start < this.#blockersFreshUntil);
    if (stats.calls === 0 || state === this.#sought || mustWait) return;
    this.#sought = state;
    this.#isSeeking = true;
    this.#blockers = await findBlockers(this.#campaign, {});
    this.#isSeeking = false;
    const end = performance.now();
    this.#blockersFreshUntil = end + Math.max(BLOCKERS_PAUSE_MS, 3 * (end - start));
    this.#freshUntil = 0;
  }
}

const watches = new WeakMap<Campaign, Watch>();

/** Of the campaign asked for, else of the latest. */
async function buildUpdate(session: Session, query: URLSearchParams): Promise<LiveUpdate> {
  const all = (await getCampaigns(session)).all();
  const campaigns = all.map(({ id, campaign }) => {
    const { contract, running, tests } = campaign.report();
    return { id, contract, running, failed: tests.filter(isFalsified).length };
  });
  const listed = all.find(({ id }) => id === query.get("campaign")) ?? all.at(-1);
  if (!listed) return { campaigns };
  const watch = watches.get(listed.campaign) ?? new Watch(listed.campaign);
  watches.set(listed.campaign, watch);
  const { page, versions } = await watch.view();
  const had = query.get("have")?.split(",") ?? [];
  const changed = PARTS.filter((_, index) => versions[index] !== had[index]);
  const parts = Object.fromEntries(changed.map((part) => [part, page[part]]));
  return { campaigns, chosen: { id: listed.id, run: watch.run, versions, parts } };
}

/** Answers a request for `/` or `/updates`, whose Host and Origin have been checked. */
export async function serveLivePage(
  session: Session,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const send = (status: number, type: string, body: string): void => {
    const headers = { ...HEADERS, allow: "GET, HEAD", "content-type": `${type}; charset=utf-8` };
    response.writeHead(status, headers).end(body);
  };
  const [path, query] = (request.url ?? "").split("?");
  if (request.method !== "GET" && request.method !== "HEAD") {
    send(405, "text/plain", "This page is read-only. cupel serves MCP at /mcp.\n");
  } else if (path === "/") {
    send(200, "text/html", await renderPage({ kind: "live", title: "Campaigns", data: null }));
  } else {
    const update = await buildUpdate(session, new URLSearchParams(query));
    send(200, "application/json", JSON.stringify(update));
  }
}
