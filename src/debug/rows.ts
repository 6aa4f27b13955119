import { count } from "../primitives/wording.js";
import type { OutputControls, TraceNode } from "./simulation.js";

/** Of a longer way to a failure, such as a runaway recursion, this much of each end is kept. */
const PATH_END = 16;

/** A row of the call tree with those under it. It is put in words only if it is shown. */
export type RowTree = {
  depth: number;
  children: RowTree[];
  /** How many rows it stands for, those under it and its repeats included. */
  size: number;
  /** How often it ran, one after the other and alike in all. */
  times: number;
  row(): Omit<TraceNode, "depth">;
};

/** A tree as rows. Shallow calls are kept before deep ones, and the way to a failure always. */
export function toRows(root: RowTree, failure: RowTree[], controls: OutputControls): TraceNode[] {
  const path = [...failure];
  const isAskedFor = path.length <= Math.min(controls.maxTraceDepth + 1, controls.maxTraceNodes);
  const skipped =
    path.length > 2 * PATH_END + 1 && !isAskedFor
      ? path.splice(PATH_END, path.length - 2 * PATH_END)
      : [];
  const kept = choose(new Set([root, ...path]), skipped[0], controls);

  const rows: TraceNode[] = [];
  const list = (branch: RowTree): void => {
    const row = { depth: branch.depth, ...branch.row() };
    const isCaught = row.status !== undefined && row.status !== "success" && !path.includes(branch);
    const { times } = branch;
    rows.push({ ...row, ...(isCaught && { caught: true }), ...(times > 1 && { times }) });
    const depth = branch.depth + 1;
    let hidden = 0;
    const stateCut = (): void => {
      if (hidden > 0) rows.push({ depth, kind: "cut", text: cutText(hidden, depth, controls) });
      hidden = 0;
    };
    for (const child of branch.children) {
      if (child === skipped[0]) {
        const resumed = path[PATH_END] as RowTree;
        stateCut();
        const text = `${count(child.size - resumed.size, "row")} on the way to the failure not shown; set maxTraceDepth to ${failure.length} and raise maxTraceNodes`;
        rows.push({ depth, kind: "cut", text });
        list(resumed);
      } else if (kept.has(child)) {
        stateCut();
        list(child);
      } else hidden += child.size;
    }
    stateCut();
  };
  list(root);
  return rows;
}

/** Fills the budget breadth first: a set's iteration reaches what is added during it. */
function choose(
  kept: Set<RowTree>,
  skipped: RowTree | undefined,
  controls: OutputControls,
): Set<RowTree> {
  for (const branch of kept) {
    if (branch.depth >= controls.maxTraceDepth) continue;
    for (const child of branch.children) {
      if (kept.size >= controls.maxTraceNodes) return kept;
      if (child !== skipped) kept.add(child);
    }
  }
  return kept;
}

function cutText(hidden: number, depth: number, controls: OutputControls): string {
  const control = depth > controls.maxTraceDepth ? "maxTraceDepth" : "maxTraceNodes";
  return `${count(hidden, "row")} not shown; raise ${control} (${controls[control]})`;
}
