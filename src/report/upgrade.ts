import type { z } from "zod";
import { count } from "../primitives/wording.js";
import type { upgradeOutput } from "../schemas/verify/upgrade.js";
import { noteLines } from "./sections.js";

export type UpgradeReport = z.output<typeof upgradeOutput>;

export function renderUpgrade(report: UpgradeReport): string {
  const { findings, conditions, unchecked, notes, sourceDiff } = report;
  return [
    `${formatHeadline(report)}: from ${report.old} to ${report.new}`,
    ...findings.map(({ kind, message }) => `  ${kind}: ${message}`),
    ...conditions.map((line) => `  condition: ${line}`),
    ...unchecked.map((line) => `Unchecked: ${line}`),
    ...noteLines(notes),
    ...(sourceDiff === undefined ? [] : ["", sourceDiff || "The sources are the same."]),
  ].join("\n");
}

function formatHeadline({ safe, conditions }: UpgradeReport): string {
  if (!safe) return "NOT SAFE";
  return conditions.length > 0
    ? `SAFE ONLY ON ${count(conditions.length, "condition").toUpperCase()}`
    : "SAFE";
}
