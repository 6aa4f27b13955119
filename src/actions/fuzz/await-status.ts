import type { FuzzStatusAction } from "../../schemas/fuzz/fuzz-status.js";
import { getCampaigns } from "./get-campaigns.js";
import { getCampaignStatus, waitFor } from "./status.js";

/** A campaign's status, once it has a new finding, has ended, or the wait is over. */
export const awaitStatus: FuzzStatusAction = async (session, input, task) => {
  const { campaignId, waitSeconds = 0, html } = input;
  const listed = (await getCampaigns(session)).find(campaignId);
  const hasNewFinding = (): boolean => {
    const { tests } = listed.campaign.report();
    const solved = tests.filter((test) => test.status === "solved").length;
    // With every test solved, the end is a moment away.
    return (
      solved > listed.reported &&
      solved < tests.length &&
      !tests.some((test) => test.status === "shrinking")
    );
  };
  await waitFor(listed.campaign, hasNewFinding, waitSeconds * 1000, task);
  const answer = getCampaignStatus(listed);
  listed.reported = answer.tests.filter((test) => test.status === "solved").length;
  if (!html) return answer;
  const { buildPage } = await import("./page-data.js");
  const { savePage } = await import("../save-page.js");
  return { ...answer, htmlPath: await savePage(session, await buildPage(listed.campaign, task)) };
};
