import type { Task } from "../../primitives/task.js";
import type { FuzzStatusInput, FuzzStatusOutput } from "../../schemas/fuzz/fuzz-status.js";
import type { Session } from "../../session/session.js";
import { getCampaigns } from "./get-campaigns.js";
import { getCampaignStatus, waitFor } from "./status.js";

/** A campaign's status, once it has a new finding, has ended, or the wait is over. */
export async function awaitStatus(
  session: Session,
  { campaignId, waitSeconds = 0, html }: FuzzStatusInput,
  task: Task,
): Promise<FuzzStatusOutput> {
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
  const { buildPage } = await import("./page-data.js");
  const { savePage } = await import("../save-page.js");
  return { ...answer, htmlPath: await savePage(session, await buildPage(listed.campaign, task)) };
}
