import type { TraceNode } from "../debug/simulation.js";

/** Deeper rows give their depth as a number, since indentation could no longer be counted. */
const DEEPEST_INDENT = 16;

/** A line for each row, indented by depth. */
export function renderCallTree(rows: TraceNode[]): string[] {
  const lines = rows.flatMap((row) => {
    const indent = "  ".repeat(1 + Math.min(row.depth, DEEPEST_INDENT));
    const depth = row.depth > DEEPEST_INDENT ? `(depth ${row.depth}) ` : "";
    const raw = row.input === undefined ? [] : [`input ${row.input}`, `output ${row.output}`];
    return [indent + depth + rowText(row), ...raw.map((line) => `${indent}| ${line}`)];
  });
  return foldRepeats(lines);
}

function foldRepeats(lines: string[]): string[] {
  const runs: { line: string; times: number }[] = [];
  for (const line of lines) {
    const last = runs.at(-1);
    if (last?.line === line) last.times++;
    else runs.push({ line, times: 1 });
  }
  return runs.map(({ line, times }) => (times > 1 ? `${line} (${times} times)` : line));
}

function rowText({ kind, text, value, gasUsed, status, outcome }: TraceNode): string {
  if (kind === "cut") return `… ${text}`;
  if (status === undefined) return `${kind.toUpperCase()} ${text}`;
  const facts = [
    ...(kind === "call" || kind === "create" ? [] : [kind]),
    ...(value === undefined ? [] : [`${value} wei`]),
    `${gasUsed} gas`,
  ];
  const call = `${text} [${facts.join(", ")}]`;
  if (status !== "success") return `${call} FAILED: ${outcome}`;
  return outcome === undefined ? call : `${call} → ${outcome}`;
}
