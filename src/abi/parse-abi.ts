import type { Abi, AbiParameter } from "viem";
import { CupelError, getErrorMessage } from "../primitives/errors.js";
import { isRecord } from "../primitives/json.js";
import { sanitize } from "../primitives/sanitize.js";
import { type AbiItem, checkTypeDepth, isIdentifier } from "./abi-type.js";
import { refuse } from "./invalid-input.js";
import { parseDeclaration } from "./signature.js";

const FORMS =
  "Give a list of JSON entries, or of lines such as function f(uint256) returns (bool).";
const MAX_PARAMETERS = 1000;
const MUTABILITIES = ["pure", "view", "nonpayable", "payable"] as const;

/** An ABI as people hand one over: JSON entries old or new, declarations as text, or an artifact. */
export function parseAbi(input: unknown, label = "abi"): Abi {
  const given = typeof input === "string" ? readText(input.trim(), label) : input;
  const entries = isRecord(given) ? (given.abi ?? [given]) : given;
  if (!Array.isArray(entries)) throw refuse(label, input, `is not an ABI. ${FORMS}`);
  return entries.map((entry, i) => readEntry(entry, `${label}[${i}]`));
}

function readText(text: string, label: string): unknown {
  if (!/^[[{]/.test(text)) return text.split(/[;\r\n]+/).filter((line) => line.trim() !== "");
  try {
    return JSON.parse(text);
  } catch (error) {
    const cause = sanitize(getErrorMessage(error), 150);
    throw new CupelError("INVALID_ARGUMENT", `${label} is not valid JSON: ${cause}. ${FORMS}`);
  }
}

function readEntry(entry: unknown, label: string): AbiItem {
  if (typeof entry === "string") return readLine(entry, label);
  if (!isRecord(entry)) throw refuse(label, entry, `is not an ABI entry. ${FORMS}`);
  const { type = "function", name } = entry;
  const inputs = readParameters(entry.inputs ?? [], `${label}.inputs`, 0);
  const stateMutability = getMutability(entry);
  const payability = stateMutability === "payable" ? "payable" : "nonpayable";
  if (type === "receive") return { type, stateMutability: "payable" };
  if (type === "fallback") return { type, stateMutability: payability };
  if (type === "constructor") return { type, inputs, stateMutability: payability };

  if (typeof name !== "string" || !isIdentifier(name)) {
    throw refuse(`${label}.name`, name, "is not a Solidity name.");
  }
  if (type === "error") return { type, name, inputs };
  if (type === "event") return { type, name, inputs, anonymous: entry.anonymous === true };
  if (type !== "function") throw refuse(`${label}.type`, type, "is not a kind of ABI entry.");
  const outputs = readParameters(entry.outputs ?? [], `${label}.outputs`, 0);
  return { type, name, inputs, outputs, stateMutability };
}

function readLine(line: string, label: string): AbiItem {
  const item = parseDeclaration(line, label);
  const isSpecial = /^\s*(constructor|fallback|receive)\s*\(/.test(line);
  return isSpecial ? readEntry({ ...item, type: item.name }, label) : item;
}

/** Entries from before Solidity 0.4.16 have only `constant` and `payable`. */
function getMutability(entry: Record<string, unknown>): (typeof MUTABILITIES)[number] {
  const stated = MUTABILITIES.find((word) => word === entry.stateMutability);
  if (stated) return stated;
  if (entry.constant === true) return "view";
  return entry.payable === true ? "payable" : "nonpayable";
}

function readParameters(list: unknown, label: string, depth: number): AbiParameter[] {
  checkTypeDepth(depth);
  if (!Array.isArray(list)) throw refuse(label, list, "is not a list of parameters.");
  if (list.length > MAX_PARAMETERS) {
    const message = `${label} has ${list.length} parameters; the limit is ${MAX_PARAMETERS}.`;
    throw new CupelError("LIMIT_EXCEEDED", message);
  }
  return list.map((param, i) => {
    const place = `${label}[${i}]`;
    if (!isRecord(param) || typeof param.type !== "string" || !/^[\w$.[\]]+$/.test(param.type)) {
      throw refuse(place, param, 'has no valid type. Write it like {"type": "uint256"}.');
    }
    const isTuple = param.type.startsWith("tuple");
    const components =
      isTuple && readParameters(param.components, `${place}.components`, depth + 1);
    return {
      name: typeof param.name === "string" ? param.name : "",
      type: param.type.replace(/^(u?int)(?=\[|$)/, (base) => `${base}256`),
      ...(components && { components }),
      ...(param.indexed === true && { indexed: true }),
    };
  });
}
