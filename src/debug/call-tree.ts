import { isDeepStrictEqual } from "node:util";
import { formatBytes } from "../abi/format.js";
import { checksumAddress, wordToHex } from "../primitives/bytes.js";
import type { Frame, Trace, TraceAction } from "../trace/trace.js";
import type { FrameDecoder } from "./frame-decoder.js";
import { type RowTree, toRows } from "./rows.js";
import { logText, type OutputControls, type TraceNode } from "./simulation.js";
import { failurePath } from "./stack/failure-path.js";

const MAX_RAW_BYTES = 32_768;

const COMPARED = ["gasUsed", "kind", "codeAddress", "value", "status", "input", "output"] as const;

type Row = ReturnType<RowTree["row"]>;

export type TreeOptions = {
  controls: OutputControls;
  decoder: FrameDecoder;
  /** A slot's variables, else its number. */
  nameSlot(frame: Frame, slot: bigint): string;
  /** More fields for the row of a call. */
  annotate?: (frame: Frame) => object;
};

/** The call tree as rows, with repeats folded. */
export function callTree(trace: Trace, options: TreeOptions): TraceNode[] {
  const { controls } = options;
  const { frames } = trace;
  const path = failurePath(trace);
  const fatal: RowTree[] = [];
  const shown = (frame: Frame): TraceAction[] =>
    controls.includeOpcodeFrames ? frame.actions : frame.actions.filter((it) => !isOpcodeFrame(it));
  const getFrame = (action: TraceAction): Frame | undefined =>
    action.type === "call" ? frames[action.frame] : undefined;

  const areAlike = (first: TraceAction, second: TraceAction): boolean => {
    const [a, b] = [getFrame(first), getFrame(second)];
    if (!a || !b) return isDeepStrictEqual(first, second);
    if (path[b.depth] === b || COMPARED.some((field) => a[field] !== b[field])) return false;
    const [ofA, ofB] = [shown(a), shown(b)];
    return ofA.length === ofB.length && ofA.every((it, i) => areAlike(it, ofB[i] as TraceAction));
  };

  const grow = (action: TraceAction, actor: Frame, depth: number): RowTree => {
    const frame = getFrame(action);
    const row = (): Row => getRow(action, frame ?? actor, options);
    const branch: RowTree = { depth, children: [], size: 1, times: 1, row };
    if (!frame) return branch;
    if (path[depth] === frame) fatal.push(branch);
    let last: { action: TraceAction; branch: RowTree; size: number } | undefined;
    for (const inner of shown(frame)) {
      if (last && areAlike(last.action, inner)) {
        last.branch.times++;
        last.branch.size += last.size;
      } else {
        const child = grow(inner, frame, depth + 1);
        branch.children.push(child);
        last = { action: inner, branch: child, size: child.size };
      }
      branch.size += last.size;
    }
    return branch;
  };

  return frames[0] ? toRows(grow({ type: "call", frame: 0 }, frames[0], 0), fatal, controls) : [];
}

export function isOpcodeFrame({ type }: TraceAction): boolean {
  return type !== "call" && type !== "selfdestruct";
}

function getRow(action: TraceAction, frame: Frame, options: TreeOptions): Row {
  if (action.type !== "call") {
    return { kind: action.type, text: actionText(action, frame, options) };
  }
  const { decoder, controls } = options;
  const outcome = decoder.outcomeText(frame);
  return {
    kind: frame.kind,
    text: decoder.callText(frame),
    from: checksumAddress(frame.caller),
    to: checksumAddress(frame.codeAddress),
    ...(frame.value > 0n && { value: `${frame.value}` }),
    gasUsed: `${frame.gasUsed}`,
    status: frame.status,
    ...(outcome && { outcome }),
    ...options.annotate?.(frame),
    ...(controls.includeRawResponse && {
      input: formatBytes(frame.input, MAX_RAW_BYTES),
      output: formatBytes(frame.output, MAX_RAW_BYTES),
    }),
  };
}

function actionText(
  action: Exclude<TraceAction, { type: "call" }>,
  frame: Frame,
  { decoder, nameSlot }: TreeOptions,
): string {
  const short = (word: bigint): string => wordToHex(word).replace(/^0x0+(?=.)/, "0x");
  switch (action.type) {
    case "log":
      return logText({ ...action.log, decoded: decoder.log(action.log, frame) });
    case "sload":
      return `${nameSlot(frame, action.slot)} = ${short(action.value)}`;
    case "sstore":
      return `${nameSlot(frame, action.slot)}: ${short(action.before)} → ${short(action.after)}`;
    case "selfdestruct":
      return `${action.balance} wei to ${checksumAddress(action.beneficiary)}`;
  }
}
