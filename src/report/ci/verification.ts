import { resolve } from "node:path";
import type { Failure } from "../../primitives/errors.js";
import { decideOutcome, type Verdict } from "../../verify/verdict.js";
import { renderVerdict } from "../verdict.js";
import type { CiCheck, CiJob } from "./job.js";

export type FileResult = { file: string; verified: boolean; verdicts: Verdict[]; error?: Failure };

const OUTCOMES = {
  verified: "passed",
  partial: "open",
  finding: "failed",
  notDone: "error",
} as const;

/** Files are named as they were given, from `folder`. */
export function verificationJob(files: FileResult[], folder: string): CiJob {
  const checks = files.flatMap(({ file, verdicts, error }): CiCheck[] => {
    if (error) return [{ suite: file, name: file, outcome: "error", summary: error.message }];
    const place = { path: resolve(folder, file), line: 1 };
    return verdicts.map((verdict, i) => {
      const outcome = OUTCOMES[decideOutcome(verdict)];
      const isFinding = outcome === "failed" || outcome === "open";
      const rule = outcome === "failed" ? "not-verified" : "partly-verified";
      return {
        suite: file,
        name: getName(verdict, verdicts.slice(0, i)),
        outcome,
        summary: verdict.reason ?? verdict.status,
        details: renderVerdict(verdict),
        ...(isFinding && { finding: { rule, place } }),
      };
    });
  });
  return { command: "verify", checks, warnings: [] };
}

/** The block is left out, so that a check keeps its name from run to run. */
function getName({ contract, address, chainId }: Verdict, earlier: Verdict[]): string {
  const twins = earlier.filter((one) => one.address === address && one.chainId === chainId).length;
  const subject = `${contract ? `${contract} at ` : ""}${address} on chain ${chainId}`;
  return twins > 0 ? `${subject} (${twins + 1})` : subject;
}
