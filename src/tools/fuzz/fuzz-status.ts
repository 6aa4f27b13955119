import { z } from "zod";
import { getCampaigns } from "../../actions/fuzz/get-campaigns.js";
import { getCampaignStatus, renderStatus, waitFor } from "../../actions/fuzz/status.js";
import { withPageLine } from "../../report/page-line.js";
import { campaignId, status } from "../../schemas/campaign-status.js";
import * as fields from "../../schemas/fields.js";
import { defineTool } from "../tool.js";

export const fuzzStatus = defineTool({
  name: "fuzz_status",
  title: "Watch a fuzzing campaign",
  group: "fuzz",
  effect: "none",
  description:
    "Reports on a campaign: each test's verdict, and for one that failed (status solved) the " +
    "shortest call sequence found, with the failing line. Also calls made, coverage, and warnings " +
    "about functions that never succeeded, which make a pass worth less. With waitSeconds it " +
    "waits for a finding that it has not yet reported, or for the end.",
  input: z.object({
    campaignId,
    waitSeconds: z.number().min(0).max(3600).optional().describe("The longest wait. Default: 0."),
    html: fields.html,
  }),
  output: status.extend({ htmlPath: fields.htmlPath }),

  async run(session, { campaignId, waitSeconds = 0, html }, task) {
    const listed = (await getCampaigns(session)).find(campaignId);
    const hasNews = (): boolean => {
      const { tests } = listed.campaign.report();
      const solved = tests.filter((test) => test.status === "solved").length;
      // With every test solved, the end is a moment away.
      return (
        solved > listed.reported &&
        solved < tests.length &&
        !tests.some((test) => test.status === "shrinking")
      );
    };
    await waitFor(listed.campaign, hasNews, waitSeconds * 1000, task);
    const answer = getCampaignStatus(listed);
    listed.reported = answer.tests.filter((test) => test.status === "solved").length;
    if (!html) return answer;
    const { buildPage } = await import("../../actions/fuzz/page-data.js");
    const { savePage } = await import("../../actions/save-page.js");
    return { ...answer, htmlPath: await savePage(session, await buildPage(listed.campaign, task)) };
  },
  render: (output) => withPageLine(renderStatus(output), output),
});
