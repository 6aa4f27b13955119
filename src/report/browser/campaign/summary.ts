import { type CampaignReport, isFalsified } from "../../../fuzz/campaign/report.js";
import { grouped, groupedCount } from "../../../primitives/wording.js";
import type { PageProgress } from "../../html/campaign-data.js";
import { badge, facts, headline, muted, notices } from "../parts.js";
import { duration, percent } from "../words.js";

/** It says "passed" only if the campaign ended well and every test held. */
function campaignBadge({ tests, running, success }: CampaignReport): HTMLElement {
  const judged = tests.filter(({ type }) => type !== "optimization");
  const failed = tests.filter(isFalsified).length;
  if (failed > 0) return badge("bad", `${grouped(failed)} of ${grouped(judged.length)} failed`);
  if (!success || tests.some(({ status }) => status === "error")) return badge("warning", "Error");
  if (running) return badge("plain", "Running");
  if (judged.length === 0) return badge("plain", "Ended");
  return badge("good", `${grouped(judged.length)} of ${grouped(judged.length)} passed`);
}

export function campaignSummary({ report, state, hits }: PageProgress): HTMLElement {
  const { contract, mode, stats, warnings, error } = report;
  const lines = hits.flatMap((file) => file.lines);
  const ran = lines.filter(([, count]) => count > 0).length;
  const covered = `${grouped(ran)} of ${grouped(lines.length)} (${percent(ran, lines.length)})`;
  const unnamed = report.running ? "Compiling and deploying" : "The campaign did not start";
  return headline(
    campaignBadge(report),
    contract ? [contract, " ", muted(`${mode}\u00a0mode`)] : unnamed,
    notices("bad", "Error", error ? [error] : []),
    notices("warning", "Warning", warnings),
    facts("across", [
      ["Calls", grouped(stats.calls)],
      ["Reverted", percent(stats.reverts, stats.calls)],
      ["Time", duration(stats.seconds)],
      ["Lines that ran", lines.length > 0 && covered],
      ["Corpus", groupedCount(stats.corpusSize, "sequence")],
      ["Workers", grouped(stats.workers)],
      ["Seed", `${stats.seed}`],
      ["State", state],
    ]),
  );
}
