import { z } from "zod";
import { CupelError, fromFailure } from "../../errors.js";
import type { Campaign } from "../../fuzz/campaign.js";
import type { Live } from "../../fuzz/live.js";
import type { Task } from "../../task.js";
import type { Audit } from "../audit.js";
import { waitFor } from "./status.js";

/** Under the minute after which clients give up. */
const LONGEST_WAIT_MS = 50_000;

export const sequenceText = z.string().trim().min(1);

export const workers = z.number().describe("How many workers were told.");

/** Waits for the campaign's target to be compiled and deployed. */
export async function deployed(
  audit: Audit,
  campaignId: string | undefined,
  task: Task,
): Promise<{ campaign: Campaign; live: Live }> {
  const { campaign } = (await audit.campaigns()).find(campaignId);
  await waitFor(campaign, () => campaign.live !== undefined, LONGEST_WAIT_MS, task);
  if (campaign.live) return { campaign, live: campaign.live };
  if (campaign.failure) throw fromFailure(campaign.failure);
  throw new CupelError("NOT_READY", "The contract is still being compiled. Call again in a while.");
}
