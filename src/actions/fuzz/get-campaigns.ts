import type { Campaign } from "../../fuzz/campaign/campaign.js";
import type { LiveCampaign } from "../../fuzz/campaign/live-campaign.js";
import { CupelError, fromFailure } from "../../primitives/errors.js";
import type { Task } from "../../primitives/task.js";
import type { Session } from "../../session/session.js";
import type { Campaigns } from "./campaigns.js";
import { waitFor } from "./status.js";

/** Under the minute after which clients give up. */
const LONGEST_WAIT_MS = 50_000;

function open(session: Session): Promise<Campaigns> {
  return session.closeLater(import("./campaigns.js").then(({ Campaigns }) => new Campaigns()));
}

/** The session's campaigns. The fuzzer is loaded on first use. */
export function getCampaigns(session: Session): Promise<Campaigns> {
  return session.state(open);
}

/** Waits for the campaign's target to be compiled and deployed. */
export async function waitUntilLive(
  session: Session,
  campaignId: string | undefined,
  task: Task,
): Promise<{ campaign: Campaign; live: LiveCampaign }> {
  const { campaign } = (await getCampaigns(session)).find(campaignId);
  await waitFor(campaign, () => campaign.live !== undefined, LONGEST_WAIT_MS, task);
  if (campaign.live) return { campaign, live: campaign.live };
  if (campaign.failure) throw fromFailure(campaign.failure);
  throw new CupelError("NOT_READY", "The contract is still being compiled. Call again in a while.");
}
