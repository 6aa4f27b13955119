import type { Campaign } from "../../fuzz/campaign/campaign.js";
import { isFalsified } from "../../fuzz/campaign/report.js";
import { fromFailure } from "../../primitives/errors.js";
import type { Task } from "../../primitives/task.js";
import { statsLine } from "../../report/campaign.js";
import type { CampaignStatus } from "../../schemas/fuzz/campaign-status.js";
import type { ListedCampaign } from "./campaigns.js";

const PROGRESS_MS = 1000;

/** A campaign that failed with nothing to show is a failure of the tool that asks about it. */
export function getCampaignStatus({ id, campaign }: ListedCampaign): CampaignStatus {
  const report = campaign.report();
  const { tests, stats } = report;
  if (campaign.failure && !tests.some(isFalsified)) throw fromFailure(campaign.failure);
  return {
    campaignId: id,
    ...report,
    calls: stats.calls,
    corpus_size: stats.corpusSize,
    iterations: stats.calls,
    iteration_limit: campaign.config.testLimit,
    coverage_points: stats.coveragePoints,
    tests_failed: tests.filter(isFalsified).length,
    tests_total: tests.length,
    time_since_last_coverage_sec: Math.floor((performance.now() - campaign.growth.at) / 1000),
    recent_covered_functions: campaign.growth.functions,
    optimization_values: tests.flatMap(({ name, value }) =>
      value === undefined ? [] : [{ name, type: `OptimizationTest "${name}"`, value }],
    ),
  };
}

/** Waits until `isOver` holds, for `milliseconds` at most. Cancelling leaves the campaign alone. */
export function waitFor(
  campaign: Campaign,
  isOver: () => boolean,
  milliseconds: number,
  task: Task,
): Promise<void> {
  return new Promise((resolve, reject) => {
    const finish = (): void => {
      clearTimeout(deadline);
      clearInterval(ticker);
      campaign.off("settled", check).off("started", check);
      task.signal?.removeEventListener("abort", finish);
      if (task.signal?.aborted) reject(task.signal.reason);
      else resolve();
    };
    const check = (): void => {
      if (!campaign.running || isOver() || task.signal?.aborted) finish();
    };
    const deadline = setTimeout(finish, milliseconds);
    const ticker = setInterval(() => task.progress?.(statsLine(campaign.report())), PROGRESS_MS);
    campaign.on("settled", check).on("started", check);
    task.signal?.addEventListener("abort", finish);
    check();
  });
}
