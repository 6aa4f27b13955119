import type { InjectionReport, SampleReport } from "../fuzz/campaign/report.js";
import { count } from "../primitives/wording.js";

function injectionVerdict(injection: InjectionReport): string {
  const { runs, completed, discoveries, newCoveragePoints, broke } = injection;
  if (runs === 0) return "No run has been reported yet.";
  const gain = `${count(discoveries, "run")} covered something new (${count(newCoveragePoints, "more instruction")} since)`;
  const effect = discoveries > 0 ? gain : "none covered anything new";
  const findings = broke.length > 0 ? ` It broke ${broke.join(", ")}.` : "";
  return `${count(runs, "run")}, ${completed} without a revert; ${effect}.${findings}`;
}

export function injectionLines(injection: InjectionReport): string[] {
  const { id, transactions, active, reverts } = injection;
  return [
    `Injection ${id}${active ? "" : " (cleared)"}: ${transactions}`,
    `  ${injectionVerdict(injection)}`,
    ...reverts.map(
      (revert) =>
        `  Step ${revert.step}, ${revert.call}, reverted ${count(revert.count, "time")}: ${revert.reason}`,
    ),
  ];
}

export function sampleLines(sample: SampleReport): string[] {
  const { calls, reverts, return_range: range, recent_reverts: recent } = sample;
  const returned = range ? `, returned ${range.min} to ${range.max}` : "";
  return [
    `Sample of ${sample.function}: ${count(calls, "call")}, ${reverts} reverted${returned}.`,
    ...recent.map((revert) => `  ${revert}`),
  ];
}
