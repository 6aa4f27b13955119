import { formatBytes } from "../../abi/format.js";
import { type Branch, rowsOf } from "../../debug/rows.js";
import type { OutputControls, Simulation } from "../../debug/simulation.js";
import { CALL_KINDS } from "../../evm/types.js";
import {
  addressOf,
  argumentsOf,
  type Fields,
  hexOf,
  integerOf,
  listOf,
  textOf,
} from "./lenient.js";

const OPCODE_FRAME = /^(sload|sstore|log)\d?$/;

/** Tenderly's nested trace as our rows. */
export function treeOf(
  root: Fields,
  contracts: Simulation["contracts"],
  controls: OutputControls,
): Pick<Simulation, "callTrace" | "hiddenOpcodeFrames"> {
  const fatal: Branch[] = [];
  let hidden = 0;
  const grow = (node: Fields, depth: number, isFatal: boolean): Branch => {
    const all = listOf(node.calls);
    const calls = all.filter((call) => !OPCODE_FRAME.test(typeOf(call)));
    const shown = controls.includeOpcodeFrames ? all : calls;
    hidden += all.length - shown.length;
    const branch: Branch = {
      depth,
      children: [],
      size: 1,
      times: 1,
      row: () => rowOf(node, contracts),
    };
    if (isFatal) fatal.push(branch);
    const culprit = isFatal ? calls.findLast((call) => call.error) : undefined;
    branch.children = shown.map((call) => grow(call, depth + 1, call === culprit));
    for (const child of branch.children) branch.size += child.size;
    return branch;
  };
  const callTrace = rowsOf(grow(root, 0, Boolean(root.error)), fatal, controls);
  return { callTrace, ...(hidden > 0 && { hiddenOpcodeFrames: hidden }) };
}

export function callText(node: Fields, contracts: Simulation["contracts"]): string {
  const to = addressOf(node.to);
  const name =
    textOf(node.contract_name, 80) ?? contracts[to] ?? (to === "0x" ? "new contract" : to);
  const called = textOf(node.function_name, 120);
  if (called) return `${name}.${called}(${argumentsOf(node.decoded_input)})`;
  const input = hexOf(node.input);
  return input === "0x" ? name : `${name} with ${formatBytes(input, 68)}`;
}

function typeOf(node: Fields): string {
  return (textOf(node.call_type) ?? "call").toLowerCase();
}

function rowOf(node: Fields, contracts: Simulation["contracts"]): ReturnType<Branch["row"]> {
  const type = typeOf(node);
  const opcode = OPCODE_FRAME.exec(type)?.[1] as "sload" | "sstore" | "log" | undefined;
  if (opcode) return { kind: opcode, text: "" };
  const [value, gasUsed] = [integerOf(node.value), integerOf(node.gas_used)];
  const failure = node.error ? (textOf(node.error_reason) ?? textOf(node.error)) : undefined;
  const outcome = failure ?? argumentsOf(node.decoded_output);
  return {
    kind: CALL_KINDS.find((kind) => kind === type) ?? "internal",
    text: callText(node, contracts),
    ...(value ? { value: `${value}` } : {}),
    ...(gasUsed !== undefined && { gasUsed: `${gasUsed}` }),
    status: failure ? "revert" : "success",
    ...(outcome && { outcome }),
  };
}
