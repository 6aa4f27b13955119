import { expect } from "vitest";
import { Campaign } from "../../src/fuzz/campaign/campaign.js";
import { loadConfig } from "../../src/fuzz/config/load.js";

/** Runs a campaign in this process to its end, with one worker and a fixed seed. */
export async function runCampaign(project, choice, given) {
  const settings = { workers: 1, seed: 1, testLimit: 20_000, shrinkLimit: 500, ...given };
  const loaded = loadConfig({ root: project.root, given: settings });
  const campaign = new Campaign({ project, choice, ...loaded });
  await campaign.ended;
  expect(campaign.failure).toBeUndefined();
  return campaign;
}
