import { fromFailure } from "../../primitives/errors.js";
import type { Task } from "../../primitives/task.js";
import type { FuzzStartInput, FuzzStartOutput } from "../../schemas/fuzz/fuzz-start.js";
import type { Session } from "../../session/session.js";
import { getCampaigns } from "./get-campaigns.js";
import { readSettings } from "./settings.js";
import { waitFor } from "./status.js";

/** Long enough to catch a mistyped name, and short enough to be at once. */
const EARLY_FAILURE_MS = 400;

/** Starts a campaign, and rejects if it fails at once. */
export async function startCampaign(
  session: Session,
  { config = {}, fromChain, env = {}, ...choice }: FuzzStartInput,
  task: Task,
): Promise<FuzzStartOutput> {
  const [project, campaigns] = await Promise.all([session.project(), getCampaigns(session)]);
  const options = {
    project,
    choice,
    env: Object.entries(env),
    ...(await readSettings(project, config)),
  };
  const { onServersChain } = fromChain ? await import("./from-chain.js") : {};
  const listed = campaigns.start((await onServersChain?.(session, options, task)) ?? options);
  const { campaign } = listed;
  await waitFor(campaign, () => campaign.report().tests.length > 0, EARLY_FAILURE_MS, {});
  if (!campaign.failure && !task.signal?.aborted) return { campaignId: listed.id };
  // Nobody will get its id.
  campaigns.forget(listed);
  await campaign.kill();
  throw campaign.failure ? fromFailure(campaign.failure) : task.signal?.reason;
}
