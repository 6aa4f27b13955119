import { isDeepStrictEqual } from "node:util";
import { cut, formatBytes } from "../abi/format.js";
import { wordToHex } from "../primitives/bytes.js";
import { checksumAddress } from "../primitives/hex.js";
import type { Action, Frame, Trace } from "../trace/trace.js";
import { failurePath } from "./failure-path.js";
import type { Reader } from "./frame-decoder.js";
import { type Branch, rowsOf } from "./rows.js";
import type { OutputControls, TraceNode } from "./simulation.js";

const LONGEST_ROW = 400;
const MAX_RAW_BYTES = 32_768;

const COMPARED = ["gasUsed", "kind", "codeAddress", "value", "status", "input", "output"] as const;

type Row = ReturnType<Branch["row"]>;

export type TreeOptions = {
  controls: OutputControls;
  reader: Reader;
  /** A slot's variables, else its number. */
  nameSlot(frame: Frame, slot: bigint): string;
  /** More fields for the row of a call. */
  annotate?: ((frame: Frame) => object) | undefined;
};

/** The call tree as rows, with repeats folded. */
export function callTree(trace: Trace, options: TreeOptions): TraceNode[] {
  const { controls } = options;
  const { frames } = trace;
  const path = failurePath(trace);
  const fatal: Branch[] = [];
  const shown = (frame: Frame): Action[] =>
    controls.includeOpcodeFrames ? frame.actions : frame.actions.filter((it) => !isOpcodeFrame(it));
  const frameOf = (action: Action): Frame | undefined =>
    action.type === "call" ? frames[action.frame] : undefined;

  const areAlike = (first: Action, second: Action): boolean => {
    const [a, b] = [frameOf(first), frameOf(second)];
    if (!a || !b) return isDeepStrictEqual(first, second);
    if (path[b.depth] === b || COMPARED.some((field) => a[field] !== b[field])) return false;
    const [ofA, ofB] = [shown(a), shown(b)];
    return ofA.length === ofB.length && ofA.every((it, i) => areAlike(it, ofB[i] as Action));
  };

  const grow = (action: Action, actor: Frame, depth: number): Branch => {
    const frame = frameOf(action);
    const row = (): Row => rowOf(action, frame ?? actor, options);
    const branch: Branch = { depth, children: [], size: 1, times: 1, row };
    if (!frame) return branch;
    if (path[depth] === frame) fatal.push(branch);
    let last: { action: Action; branch: Branch; size: number } | undefined;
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

  return frames[0] ? rowsOf(grow({ type: "call", frame: 0 }, frames[0], 0), fatal, controls) : [];
}

export function isOpcodeFrame({ type }: Action): boolean {
  return type !== "call" && type !== "selfdestruct";
}

function rowOf(action: Action, frame: Frame, options: TreeOptions): Row {
  if (action.type !== "call") {
    return { kind: action.type, text: actionText(action, frame, options) };
  }
  const { reader, controls } = options;
  const outcome = reader.outcomeText(frame);
  return {
    kind: frame.kind,
    text: reader.callText(frame),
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
  action: Exclude<Action, { type: "call" }>,
  frame: Frame,
  { reader, nameSlot }: TreeOptions,
): string {
  const short = (word: bigint): string => wordToHex(word).replace(/^0x0+(?=.)/, "0x");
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
