// Writes steps in the language that `resolve.ts` reads.

import { type AbiType, type AbiValue, parseAbiFields } from "../../abi/abi-type.js";
import { decodeValues } from "../../abi/decode.js";
import { toContentBytes } from "../../abi/encode.js";
import { formatTyped } from "../../abi/format.js";
import { type Address, type Hex, shortAddress, wordToAddress } from "../../primitives/bytes.js";
import { sanitize } from "../../primitives/sanitize.js";
import { count } from "../../primitives/wording.js";
import type { Callable, Targets } from "./pattern.js";
import { type CreatedInstance, formatInstance, getTargetAddress, type Step } from "./step.js";
import { findFunctionByCalldata } from "./steps.js";

/** `comma` stands between arguments: Echidna writes no space there. */
export function printCall(
  call: { to: Address; data: Hex; created?: CreatedInstance },
  targets: Targets,
  comma = ", ",
): string {
  const { data, created } = call;
  const to = getTargetAddress(call);
  const there = targets.callables.filter(({ address }) => address === to);
  const named = findFunctionByCalldata(there, to, data);
  const owner = created ? `${sanitize(formatInstance(created))}.` : findOwner(there[0], targets);
  if (!named?.function) {
    const isTransfer = data === "0x" && there.some(({ name }) => name === "receive");
    return owner + (isTransfer ? "receive()" : `fallback(${data})`);
  }
  const { inputs } = named.function;
  const values = decodeValues(inputs, `0x${data.slice(10)}`)?.values;
  // A remote worker can report any calldata.
  if (!values) return `${owner}${sanitize(named.name, 2000)}(${data})`;
  const args = parseAbiFields(inputs).map(({ type }, i) =>
    printValue(type, values[i] as AbiValue, comma),
  );
  const isOverloaded = there.some(
    (other) =>
      other !== named &&
      other.name === named.name &&
      other.function?.inputs.length === inputs.length,
  );
  const name = sanitize(isOverloaded ? named.signature : named.name, 2000);
  return `${owner}${name}(${args.join(comma)})`;
}

/** The first sender, no value and no delay go without saying. A run of one step is written once. */
export function printSequence(steps: Step[], targets: Targets): string {
  const runs: { text: string; times: number }[] = [];
  for (const step of steps) {
    const text = printStep(step, targets);
    const last = runs.at(-1);
    if (last?.text === text && step.call) last.times++;
    else runs.push({ text, times: 1 });
  }
  return runs.map(({ text, times }) => (times > 1 ? `${text}, ${times} times` : text)).join("; ");
}

function printStep({ seconds, blocks, call, checkSeed }: Step, targets: Targets): string {
  const delay = [seconds > 0 && count(seconds, "second"), blocks > 0 && count(blocks, "block")]
    .filter(Boolean)
    .join(" and ");
  const checked = checkSeed === undefined ? "" : ` checked with seed ${checkSeed}`;
  if (!call) return `wait ${delay || 0}${checked}`;
  const { from, value, reentry, draws } = call;
  const parts = [
    printCall(call, targets),
    from !== targets.senders[0] && `from ${shortAddress(from)}`,
    value > 0n && `with ${value} wei`,
    delay && `after ${delay}`,
    draws && `drawing [${draws.map(printDraw).join(", ")}]`,
    reentry && `calling back ${printCall(reentry, targets)}`,
  ];
  return parts.filter(Boolean).join(" ") + checked;
}

/** A step does not say which values are addresses, but few others have just their size. */
export function printDraw(value: bigint): string {
  const isAddress = value >= 2n ** 144n && value < 2n ** 160n;
  return isAddress ? wordToAddress(value) : `${value}`;
}

function findOwner(callable: Callable | undefined, { callables }: Targets): string {
  if (!callable || callable.address === callables[0]?.address) return "";
  const { address, contract } = callable;
  return `${/^[A-Za-z_$][\w$]*(#\w+)?$/.test(contract) ? contract : address}.`;
}

function printValue(type: AbiType, value: AbiValue, comma: string): string {
  const parts = value as AbiValue[];
  switch (type.kind) {
    case "array":
      return `[${parts.map((part) => printValue(type.element, part, comma)).join(comma)}]`;
    case "tuple":
      return `(${type.fields.map((field, i) => printValue(field.type, parts[i] as AbiValue, comma)).join(comma)})`;
    case "address":
      return shortAddress(value as Address);
    case "string": {
      const isPlain = typeof value === "string" && /^[ -~]*$/.test(value);
      return isPlain ? JSON.stringify(value) : `hex"${toContentBytes(type, value).slice(2)}"`;
    }
    default:
      return formatTyped(type, value, Number.POSITIVE_INFINITY);
  }
}
