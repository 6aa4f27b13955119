import type { CampaignOptions } from "../../fuzz/campaign/campaign.js";

/** A campaign's `drawPage`. What makes a page is loaded only when one is wanted. */
export const drawPage: NonNullable<CampaignOptions["drawPage"]> = async (campaign, task) =>
  (await import("./page-data.js")).renderCampaignPage(campaign, task);
