import { formatBytes } from "../../abi/format.js";
import { type RowTree, toRows } from "../../debug/rows.js";
import type { OutputControls, Simulation } from "../../debug/simulation.js";
import { CALL_KINDS } from "../../evm/types.js";
import { asList, type Fields } from "../../primitives/json.js";
import {
  formatTenderlyArguments,
  parseLenientAddress,
  parseLenientHex,
  parseLenientInteger,
  parseText,
} from "./lenient.js";

const OPCODE_FRAME = /^(sload|sstore|log)\d?$/;

/** Tenderly's nested trace as our rows. */
export function parseTenderlyTrace(
  root: Fields,
  contracts: Simulation["contracts"],
  controls: OutputControls,
): Pick<Simulation, "callTrace" | "hiddenOpcodeFrames"> {
  const fatal: RowTree[] = [];
  let hidden = 0;
  const toTree = (node: Fields, depth: number, isFatal: boolean): RowTree => {
    const all = asList(node.calls);
    const calls = all.filter((call) => !OPCODE_FRAME.test(getType(call)));
    const shown = controls.includeOpcodeFrames ? all : calls;
    hidden += all.length - shown.length;
    const tree: RowTree = {
      depth,
      children: [],
      size: 1,
      times: 1,
      row: () => getRow(node, contracts),
    };
    if (isFatal) fatal.push(tree);
    const failed = isFatal ? calls.findLast((call) => call.error) : undefined;
    tree.children = shown.map((call) => toTree(call, depth + 1, call === failed));
    for (const child of tree.children) tree.size += child.size;
    return tree;
  };
  const callTrace = toRows(toTree(root, 0, Boolean(root.error)), fatal, controls);
  return { callTrace, ...(hidden > 0 && { hiddenOpcodeFrames: hidden }) };
}

export function callText(node: Fields, contracts: Simulation["contracts"]): string {
  const to = parseLenientAddress(node.to);
  const name =
    parseText(node.contract_name, 80) ?? contracts[to] ?? (to === "0x" ? "new contract" : to);
  const called = parseText(node.function_name, 120);
  if (called) return `${name}.${called}(${formatTenderlyArguments(node.decoded_input)})`;
  const input = parseLenientHex(node.input);
  return input === "0x" ? name : `${name} with ${formatBytes(input, 68)}`;
}

function getType(node: Fields): string {
  return (parseText(node.call_type) ?? "call").toLowerCase();
}

function getRow(node: Fields, contracts: Simulation["contracts"]): ReturnType<RowTree["row"]> {
  const type = getType(node);
  const opcode = OPCODE_FRAME.exec(type)?.[1] as "sload" | "sstore" | "log" | undefined;
  if (opcode) return { kind: opcode, text: "" };
  const [value, gasUsed] = [parseLenientInteger(node.value), parseLenientInteger(node.gas_used)];
  const failure = node.error ? (parseText(node.error_reason) ?? parseText(node.error)) : undefined;
  const outcome = failure ?? formatTenderlyArguments(node.decoded_output);
  return {
    kind: CALL_KINDS.find((kind) => kind === type) ?? "internal",
    text: callText(node, contracts),
    ...(value ? { value: `${value}` } : {}),
    ...(gasUsed !== undefined && { gasUsed: `${gasUsed}` }),
    status: failure ? "revert" : "success",
    ...(outcome && { outcome }),
  };
}
