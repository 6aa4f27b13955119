import { resolve } from "node:path";
import { type CampaignReport, isFalsified, type TestReport } from "../../fuzz/report.js";
import { lineAt } from "../../solidity/scan.js";
import type { Build } from "../../solidity/types.js";
import { summaryLines, testLines } from "../campaign.js";
import { type Check, type Job, type Place, undoneJob } from "./job.js";

/** A dependency is not in the repository, so an alert there would show no code. */
const DEPENDENCY = /^(lib|dependencies|node_modules)\/|^@/;

/** `build` is the tested contract's, of the project at `root`. It is needed only for a finding. */
export function campaignJob(report: CampaignReport, root: string, build: Build | undefined): Job {
  const checks = report.tests.map((test): Check => {
    const lines = testLines(test, null, {});
    const rule = test.type === "assertion" ? "assertion" : "property";
    return {
      suite: test.contract,
      name: test.signature,
      outcome: outcomeOf(test, report),
      summary: test.error ?? test.explanation ?? lines[0] ?? "",
      details: [...lines, ...summaryLines(report)].join("\n"),
      ...(isFalsified(test) && { finding: { rule, place: placeOf(test, root, build) } }),
    };
  });
  const undone = report.success ? [] : undoneJob("fuzz", report.error ?? "").checks;
  return { command: "fuzz", checks: [...checks, ...undone], warnings: report.warnings };
}

function outcomeOf(test: TestReport, { success }: CampaignReport): Check["outcome"] {
  if (isFalsified(test)) return "failed";
  if (test.status === "error") return "error";
  return success && test.status !== "fuzzing" ? "passed" : "open";
}

/** Where it failed in the project's own code, else where the test is declared. */
function placeOf({ name, stack = [] }: TestReport, root: string, build: Build | undefined): Place {
  const frame = stack.find(({ path, line }) => path && line && !DEPENDENCY.test(path));
  if (frame?.path && frame.line) return { path: resolve(root, frame.path), line: frame.line };
  const main = build?.contract.path ?? ".";
  const sources = Object.values(build?.sources ?? {}).filter(({ path }) => !DEPENDENCY.test(path));
  const declaration = new RegExp(String.raw`\bfunction\s+${name.replace(/\W/g, "\\$&")}\s*\(`);
  for (const { path, content } of [...sources.filter(({ path }) => path === main), ...sources]) {
    const offset = content.search(declaration);
    if (offset >= 0) return { path: resolve(root, path), line: lineAt(content, offset) };
  }
  return { path: resolve(root, main), line: 1 };
}
