import type { SourceFile } from "../../debug/whole-trace.js";
import { Outcome } from "../../evm/enums.js";
import type { Blockers } from "../../fuzz/blockers/blocker.js";
import type { FileCoverage } from "../../fuzz/coverage/lines.js";
import { inert, visible } from "../../primitives/sanitize.js";
import { behindText, operandText } from "../blockers.js";
import type { BlockerList, CampaignPage, FileHits } from "./campaign-data.js";
import type { Page } from "./document.js";

export function campaignPage(data: CampaignPage): Page {
  const title = `Campaign on ${data.progress.report.contract ?? "a contract"}`;
  return { kind: "campaign", title, data };
}

export function sourceOf({ path, content }: FileCoverage): SourceFile {
  return { path: inert(path), content: visible(content) };
}

export function hitsOf({ lines, halfTaken }: FileCoverage): FileHits {
  return {
    lines: [...lines]
      .sort(([a], [b]) => a - b)
      .map(([line, { hits, outcomes }]) => [line, hits, (outcomes & Outcome.Success) !== 0]),
    halfTaken: [...halfTaken],
  };
}

export function blockerList({ blockers, ...counts }: Blockers): BlockerList {
  const worded = blockers.map((blocker) => {
    const seen = blocker.operands.map(operandText).join(` ${blocker.relation} `);
    return { ...blocker, seen, prize: behindText(blocker) };
  });
  return { ...counts, blockers: worded };
}
