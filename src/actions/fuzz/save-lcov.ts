import { saveCoverage } from "../../fuzz/coverage/files.js";
import type { Task } from "../../primitives/task.js";
import type { Session } from "../../session/session.js";
import { workingFolder } from "../../store/home.js";
import { waitUntilLive } from "./get-campaigns.js";

/** Writes a campaign's coverage so far as LCOV. */
export async function saveLcov(
  session: Session,
  { campaignId }: { campaignId?: string | undefined },
  task: Task,
): Promise<{ path: string }> {
  const { campaign } = await waitUntilLive(session, campaignId, task);
  const { root } = await session.project();
  const { corpusDir, coverageDir } = campaign.config;
  const folder = corpusDir ?? coverageDir ?? (await workingFolder(root, "coverage"));
  const { paths } = await saveCoverage(campaign.lineCoverage(), {
    folder,
    root,
    formats: ["lcov"],
  });
  return { path: paths[0] as string };
}
