import type { CampaignReport } from "../fuzz/campaign/report.js";
import type { CampaignStatus } from "../schemas/fuzz/campaign-status.js";
import { renderCampaign } from "./campaign.js";

export function renderStatus(status: CampaignStatus): string {
  return `${status.campaignId}: ${renderCampaign(status as CampaignReport)}`;
}
