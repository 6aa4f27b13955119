import type { StackEntry, TraceNode } from "../debug/simulation.js";
import type { ChainReplay } from "../schemas/fuzz/chain-replay.js";
import type { ExportFindingOutput } from "../schemas/fuzz/export-finding.js";
import { renderCallTree } from "./call-tree.js";
import { joinSections, noteLines } from "./sections.js";
import { stackLine } from "./simulation.js";

export function renderExportedFinding(finding: ExportFindingOutput): string {
  const { test, explanation, fileName, source, stack, callTrace, replay } = finding;
  const sections = [
    [`${test}: ${explanation}`, ...(stack as StackEntry[]).map((entry) => `  ${stackLine(entry)}`)],
    renderCallTree(callTrace as TraceNode[]),
    replay ? replayLines(replay) : [],
    [`Save as test/${fileName}:`, "", source],
  ];
  return joinSections(sections);
}

function replayLines(replay: ChainReplay): string[] {
  const { reproduced, snapshotId, accounts, transactions, notes } = replay;
  return [
    reproduced
      ? "It is on the chain, and ends there in the same way."
      : "It is on the chain, but does NOT end there in the same way.",
    ...accounts.map(
      ({ address, contract, label }) => `  ${label ?? contract ?? "(unknown code)"} at ${address}`,
    ),
    ...transactions.map(
      ({ call, txHash, reverted }) => `  ${txHash} ${call}${reverted ? " reverted" : ""}`,
    ),
    ...noteLines(notes),
    `revert_snapshot with ${snapshotId} takes it off again.`,
  ];
}
