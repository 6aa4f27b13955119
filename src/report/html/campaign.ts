import type { TracedFile } from "../../debug/whole-trace.js";
import { CallOutcome } from "../../evm/enums.js";
import type { Blockers } from "../../fuzz/blockers/blocker.js";
import type { FileCoverage } from "../../fuzz/coverage/lines.js";
import { sanitize, sanitizeLines } from "../../primitives/sanitize.js";
import { behindText, operandsText } from "../blockers.js";
import type { BlockerList, CampaignPage, FileHits } from "./campaign-data.js";
import type { HtmlPage } from "./document.js";

export function campaignPage(data: CampaignPage): HtmlPage {
  const title = `Campaign on ${data.progress.report.contract ?? "a contract"}`;
  return { kind: "campaign", title, data };
}

export function toPageSource({ path, content }: FileCoverage): TracedFile {
  return { path: sanitize(path), content: sanitizeLines(content) };
}

export function toFileHits({ lines, halfTaken }: FileCoverage): FileHits {
  return {
    lines: [...lines]
      .sort(([a], [b]) => a - b)
      .map(([line, { hits, outcomes }]) => [line, hits, (outcomes & CallOutcome.Success) !== 0]),
    halfTaken: [...halfTaken],
  };
}

export function blockerList({ blockers, ...counts }: Blockers): BlockerList {
  const worded = blockers.map((it) => ({ ...it, seen: operandsText(it), gain: behindText(it) }));
  return { ...counts, blockers: worded };
}
