import { cut, formatBytes } from "../decode/format.js";
import { checksumAddress, toWord } from "../decode/hex.js";
import { count } from "../decode/refusal.js";
import type { Action, Frame } from "../execution/trace.js";
import { failurePath } from "./failure-path.js";
import type { Reader } from "./reader.js";
import type { OutputControls, TraceNode } from "./simulation.js";

/** Of a longer way to a failure, such as a runaway recursion, this much of each end is kept. */
const PATH_END = 16;
const LONGEST_ROW = 400;
const MOST_RAW_BYTES = 32_768;

/** A call or another action, with the frame that took it. A call's `frame` is the one it opened. */
type Branch = { action: Action; frame: Frame; depth: number; children: Branch[]; size: number };

export type TreeOptions = {
  controls: OutputControls;
  reader: Reader;
  /** A slot's variables, else its number. */
  nameSlot(frame: Frame, slot: bigint): string;
};

/** The call tree as rows. Shallow calls are kept before deep ones, and the way to a failure always. */
export function callTree(frames: Frame[], options: TreeOptions): TraceNode[] {
  const { controls } = options;
  if (!frames[0]) return [];
  const root = grow({ type: "call", frame: 0 }, frames[0], 0, frames, controls);
  const path = branchesOf(failurePath({ frames }), root);
  const skipped =
    path.length > 2 * PATH_END + 1 ? path.splice(PATH_END, path.length - 2 * PATH_END) : [];
  const kept = choose(new Set([root, ...path]), skipped[0], controls);

  const rows: TraceNode[] = [];
  const list = (branch: Branch): void => {
    rows.push(rowOf(branch, options));
    const depth = branch.depth + 1;
    let hidden = 0;
    const stateCut = (): void => {
      if (hidden > 0) rows.push({ depth, kind: "cut", text: cutText(hidden, depth, controls) });
      hidden = 0;
    };
    for (const child of branch.children) {
      if (child === skipped[0]) {
        const resumed = path[PATH_END] as Branch;
        stateCut();
        const text = `${child.size - resumed.size} rows on the way to the failure are not shown`;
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

function grow(
  action: Action,
  actor: Frame,
  depth: number,
  frames: Frame[],
  controls: OutputControls,
): Branch {
  if (action.type !== "call") return { action, frame: actor, depth, children: [], size: 1 };
  const frame = frames[action.frame] as Frame;
  const children = frame.actions
    .filter(
      ({ type }) => controls.includeOpcodeFrames || type === "call" || type === "selfdestruct",
    )
    .map((inner) => grow(inner, frame, depth + 1, frames, controls));
  const size = children.reduce((sum, child) => sum + child.size, 1);
  return { action, frame, depth, children, size };
}

function branchesOf(path: Frame[], root: Branch): Branch[] {
  let choices = [root];
  return path.map((frame) => {
    const branch = choices.findLast((choice) => choice.frame === frame) as Branch;
    choices = branch.children;
    return branch;
  });
}

/** Fills the budget breadth first: a set's iteration reaches what is added during it. */
function choose(
  kept: Set<Branch>,
  skipped: Branch | undefined,
  controls: OutputControls,
): Set<Branch> {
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

function rowOf({ action, frame, depth }: Branch, options: TreeOptions): TraceNode {
  if (action.type !== "call") {
    return { depth, kind: action.type, text: actionText(action, frame, options) };
  }
  const { reader, controls } = options;
  const outcome = reader.outcomeText(frame);
  return {
    depth,
    kind: frame.kind,
    text: reader.callText(frame),
    from: checksumAddress(frame.caller),
    to: checksumAddress(frame.codeAddress),
    ...(frame.value > 0n && { value: `${frame.value}` }),
    gasUsed: `${frame.gasUsed}`,
    status: frame.status,
    ...(outcome && { outcome }),
    ...(controls.includeRawResponse && {
      input: formatBytes(frame.input, MOST_RAW_BYTES),
      output: formatBytes(frame.output, MOST_RAW_BYTES),
    }),
  };
}

function actionText(
  action: Exclude<Action, { type: "call" }>,
  frame: Frame,
  { reader, nameSlot }: TreeOptions,
): string {
  const short = (word: bigint): string => toWord(word).replace(/^0x0+(?=.)/, "0x");
  switch (action.type) {
    case "log": {
      const { topics, data } = action.log;
      const raw = `topics [${topics.join(", ")}], data ${formatBytes(data, 64)}`;
      return cut(reader.log(action.log, frame)?.text ?? raw, LONGEST_ROW);
    }
    case "sload":
      return `${nameSlot(frame, action.slot)} = ${short(action.value)}`;
    case "sstore":
      return `${nameSlot(frame, action.slot)}: ${short(action.before)} → ${short(action.after)}`;
    case "selfdestruct":
      return `${action.balance} wei to ${checksumAddress(action.beneficiary)}`;
  }
}
