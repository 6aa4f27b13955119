import type { TraceNode } from "../debug/simulation.js";
import { count } from "../primitives/wording.js";
import { within } from "./tokens.js";

export const TO_SEE_ALL = "maxTraceNodes past 200 lifts this limit";

/** Whether the row is the transaction's own, or on the way to the failure that ended it. */
export function isFatal({ depth, status, caught }: TraceNode): boolean {
  return depth === 0 || (status !== undefined && status !== "success" && !caught);
}

/** Rows that take no more than so many tokens. Deep and late ones give way; fatal ones never do. */
export function fitRows(
  rows: TraceNode[],
  tokens: number,
  estimateCost: (row: TraceNode) => number,
): TraceNode[] {
  const fits = (some: TraceNode[]): boolean => {
    let left = tokens;
    return some.every((row) => {
      left -= estimateCost(row);
      return left >= 0;
    });
  };
  if (tokens === Number.POSITIVE_INFINITY || fits(rows)) return rows;

  const fatal = rows.filter(isFatal);
  const others = rows.filter((row) => !isFatal(row)).sort((a, b) => a.depth - b.depth);
  for (let most = others.length; most > 0; most = Math.floor(most * 0.85)) {
    const fewer = withCuts(rows, new Set([...fatal, ...others.slice(0, most)]));
    if (fits(fewer)) return fewer;
  }
  const rest = others.length > 0 ? [cutRow(0, `other rows are not shown; ${TO_SEE_ALL}`)] : [];
  if (fits([...fatal, ...rest])) return [...fatal, ...rest];
  const shortened = fatal.map((row) => {
    const overhead = estimateCost({ ...row, text: "", outcome: "" });
    const share = ((tokens - 50) / fatal.length - overhead) / (row.outcome ? 2 : 1);
    const outcome = row.outcome && within(row.outcome, share);
    return { ...row, text: within(row.text, share), ...(outcome && { outcome }) };
  });
  return [...shortened, ...rest];
}

function withCuts(rows: TraceNode[], kept: Set<TraceNode>): TraceNode[] {
  const shown: TraceNode[] = [];
  let dropped: TraceNode[] = [];
  const stateCut = (): void => {
    if (!dropped[0]) return;
    const size = `${count(dropped.length, "row")}${dropped.some(standsForMore) ? " and more" : ""}`;
    shown.push(cutRow(dropped[0].depth, `${size} not shown`));
    dropped = [];
  };
  for (const row of rows) {
    if (kept.has(row)) {
      stateCut();
      shown.push(row);
    } else dropped.push(row);
  }
  stateCut();
  return [...shown, cutRow(0, `rows were left out to keep this short; ${TO_SEE_ALL}`)];
}

function standsForMore({ kind, times }: TraceNode): boolean {
  return kind === "cut" || times !== undefined;
}

function cutRow(depth: number, text: string): TraceNode {
  return { depth, kind: "cut", text };
}
