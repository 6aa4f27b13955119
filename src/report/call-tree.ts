import type { TraceNode } from "../debug/simulation.js";
import { count } from "../decode/refusal.js";
import { tokensInAll, within } from "./tokens.js";

/** Deeper rows give their depth as a number, since indentation could no longer be counted. */
const DEEPEST_INDENT = 16;
const TO_SEE_ALL = "raise maxTraceNodes past 200 for a longer text";

/** A line for each row, indented by depth. To fit `tokens`, deep and late rows give way. */
export function renderCallTree(rows: TraceNode[], tokens = Number.POSITIVE_INFINITY): string[] {
  const all = rows.flatMap(linesOf);
  if (tokens === Number.POSITIVE_INFINITY || tokensInAll(all) <= tokens) return all;

  const isFatal = ({ depth, status, caught }: TraceNode): boolean =>
    depth === 0 || (status !== undefined && status !== "success" && !caught);
  const fatal = rows.filter(isFatal);
  const others = rows.filter((row) => !isFatal(row)).sort((a, b) => a.depth - b.depth);
  for (let most = others.length; most > 0; most = Math.floor(most * 0.85)) {
    const lines = withCuts(rows, new Set([...fatal, ...others.slice(0, most)]));
    if (tokensInAll(lines) <= tokens) return lines;
  }
  const share = Math.floor((tokens - 50) / fatal.length);
  const rest = rows.length > fatal.length ? [`  … other rows are not shown; ${TO_SEE_ALL}`] : [];
  return [...fatal.flatMap(linesOf).map((line) => within(line, share)), ...rest];
}

function withCuts(rows: TraceNode[], kept: Set<TraceNode>): string[] {
  const lines: string[] = [];
  let dropped: TraceNode[] = [];
  const stateCut = (): void => {
    if (!dropped[0]) return;
    const size = `${count(dropped.length, "row")}${dropped.some(standsForMore) ? " and more" : ""}`;
    lines.push(...linesOf({ depth: dropped[0].depth, kind: "cut", text: `${size} not shown` }));
    dropped = [];
  };
  for (const row of rows) {
    if (kept.has(row)) {
      stateCut();
      lines.push(...linesOf(row));
    } else dropped.push(row);
  }
  stateCut();
  return [...lines, `  (To see every row, ${TO_SEE_ALL}.)`];
}

function standsForMore({ kind, times }: TraceNode): boolean {
  return kind === "cut" || times !== undefined;
}

function linesOf(row: TraceNode): string[] {
  const indent = "  ".repeat(1 + Math.min(row.depth, DEEPEST_INDENT));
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
  if (status !== "success") return `${call} ${caught ? "failed (caught)" : "FAILED"}: ${outcome}`;
  return outcome === undefined ? call : `${call} → ${outcome}`;
}
