import { fromFailure } from "../../primitives/errors.js";
import type { FuzzStartAction } from "../../schemas/fuzz/fuzz-start.js";
import { getCampaigns } from "./get-campaigns.js";
import { readSettings } from "./settings.js";
import { waitFor } from "./status.js";

/** Long enough to catch a mistyped name, and short enough to be at once. */
const EARLY_FAILURE_MS = 400;

/** Starts a campaign, and rejects if it fails at once. */
export const startCampaign: FuzzStartAction = async (session, input, task) => {
  const { config = {}, fromChain, env = {}, ...choice } = input;
  const [project, campaigns] = await Promise.all([session.project(), getCampaigns(session)]);
  const settings = await readSettings(project, config);
  const options = { project, choice, env: Object.entries(env), ...settings };
  const { onServersChain } = fromChain ? await import("./from-chain.js") : {};
  const listed = campaigns.start((await onServersChain?.(session, options, task)) ?? options);
  const { campaign } = listed;
  await waitFor(campaign, () => campaign.report().tests.length > 0, EARLY_FAILURE_MS, {});
  if (!campaign.failure && !task.signal?.aborted) return { campaignId: listed.id };
  // Nobody will get its id.
  campaigns.forget(listed);
  await campaign.kill();
  throw campaign.failure ? fromFailure(campaign.failure) : task.signal?.reason;
};
