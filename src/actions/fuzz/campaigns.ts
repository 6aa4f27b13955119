import { Campaign, type CampaignOptions } from "../../fuzz/campaign/campaign.js";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import { coveragePage } from "./coverage-page.js";

const MAX_RUNNING = 8;
const MAX_KEPT = 32;

/** `reported` is how many of its findings `fuzz_status` has shown. */
export type ListedCampaign = { id: string; campaign: Campaign; reported: number };

/** The campaigns of one server. */
export class Campaigns {
  #listed: ListedCampaign[] = [];
  #started = 0;

  start(options: CampaignOptions): ListedCampaign {
    const running = this.#listed.filter(({ campaign }) => campaign.running);
    if (running.length >= MAX_RUNNING) {
      const message = `${MAX_RUNNING} campaigns are running, which is the limit. End one with fuzz_stop.`;
      throw new CupelError("LIMIT_EXCEEDED", message);
    }
    return this.add(new Campaign({ ...options, coveragePage }));
  }

  add(campaign: Campaign): ListedCampaign {
    const finished = this.#listed.filter((listed) => !listed.campaign.running);
    const dropped = finished.slice(0, -MAX_KEPT);
    const listed = { id: `campaign-${++this.#started}`, campaign, reported: 0 };
    this.#listed = [...this.#listed.filter((other) => !dropped.includes(other)), listed];
    for (const old of dropped) void old.campaign.kill();
    return listed;
  }

  /** For a campaign that failed to start, and whose id nobody was given. */
  forget(listed: ListedCampaign): void {
    this.#listed = this.#listed.filter((other) => other !== listed);
  }

  /** Oldest first. */
  all(): readonly ListedCampaign[] {
    return this.#listed;
  }

  /** Without an id, the latest. */
  find(id: string | undefined): ListedCampaign {
    const listed = this.#listed.findLast(
      (candidate) => id === undefined || candidate.id === id.trim(),
    );
    if (listed) return listed;
    const known = this.#listed.map((candidate) => candidate.id).join(", ");
    const message = known
      ? `There is no campaign ${sanitize(id ?? "")}. There are: ${known}.`
      : "No campaign has been started. Start one with fuzz_start.";
    throw new CupelError("UNKNOWN_CAMPAIGN", message);
  }

  async close(): Promise<void> {
    await Promise.all(this.#listed.map(({ campaign }) => campaign.kill()));
  }
}
