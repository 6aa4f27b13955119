import { z } from "zod";
import { getCampaigns } from "../../actions/fuzz/get-campaigns.js";
import { getCampaignStatus, waitFor } from "../../actions/fuzz/status.js";
import { renderStatus } from "../../report/campaign.js";
import { campaignId, status } from "../../schemas/fuzz/campaign-status.js";
import { defineTool } from "../tool.js";

/** Longer than a campaign gives its workers. */
const LONGEST_WAIT_MS = 60_000;

export const fuzzStop = defineTool({
  name: "fuzz_stop",
  title: "Stop a fuzzing campaign",
  group: "fuzz",
  effect: "local",
  description:
    "Ends a campaign, once its findings are shrunk, and gives its last report as fuzz_status does. A test that passed has held only for the calls made so far.",
  input: z.object({ campaignId }),
  output: status,

  async run(session, { campaignId }, task) {
    const listed = (await getCampaigns(session)).find(campaignId);
    listed.campaign.stop();
    await waitFor(listed.campaign, () => false, LONGEST_WAIT_MS, task);
    return getCampaignStatus(listed);
  },
  render: renderStatus,
});
