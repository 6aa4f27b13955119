import type { TraceNode } from "../debug/simulation.js";
import { fitRows } from "./fit-rows.js";
import { tokensInAll } from "./tokens.js";

const INDENT = "  ";
/** Deeper rows give their depth as a number, since indentation could no longer be counted. */
const DEEPEST_INDENT = 16;

/** A line for each row, indented by depth, within so many tokens. */
export function renderCallTree(rows: TraceNode[], tokens = Number.POSITIVE_INFINITY): string[] {
  return fitRows(rows, tokens, (row) => tokensInAll(listLines(row))).flatMap(listLines);
}

/** The whole tree with its first row at the margin, for a report that indents it itself. */
export function callTreeLines(rows: TraceNode[]): string[] {
  return renderCallTree(rows).map((line) => line.slice(INDENT.length));
}

function listLines(row: TraceNode): string[] {
  const indent = INDENT.repeat(1 + Math.min(row.depth, DEEPEST_INDENT));
  const depth = row.depth > DEEPEST_INDENT ? `(depth ${row.depth}) ` : "";
  const times = row.times === undefined ? "" : ` (${row.times} times)`;
  const raw = row.input === undefined ? [] : [`input ${row.input}`, `output ${row.output}`];
  return [indent + depth + rowText(row) + times, ...raw.map((line) => `${indent}| ${line}`)];
}

function rowText({ kind, text, value, gasUsed, status, outcome, caught }: TraceNode): string {
  if (kind === "cut") return `… ${text}`;
  if (status === undefined) return `${kind.toUpperCase()} ${text}`.trimEnd();
  const facts = [
    ...(kind === "call" || kind === "create" ? [] : [kind]),
    ...(value === undefined ? [] : [`${value} wei`]),
    ...(gasUsed === undefined ? [] : [`${gasUsed} gas`]),
  ];
  const call = facts.length > 0 ? `${text} [${facts.join(", ")}]` : text;
  const failed = `${call} ${caught ? "failed (caught)" : "FAILED"}`;
  if (status !== "success") return outcome === undefined ? failed : `${failed}: ${outcome}`;
  return outcome === undefined ? call : `${call} → ${outcome}`;
}
