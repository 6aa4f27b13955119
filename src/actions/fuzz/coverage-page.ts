import type { CoveragePage } from "../../fuzz/campaign/campaign.js";

/** What makes a page is loaded only when one is wanted. */
export const coveragePage: CoveragePage = {
  prepare: async (campaign) => (await import("./page-data.js")).prepareEvidence(campaign),
  draw: async (campaign, task) =>
    (await import("./page-data.js")).renderCoveragePage(campaign, task),
};
