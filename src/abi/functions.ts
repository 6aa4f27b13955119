import type { Abi, AbiFunction, AbiParameter } from "viem";
import { type Hex, keccakText } from "../primitives/bytes.js";
import { CupelError } from "../primitives/errors.js";
import { getOrInsert } from "../primitives/get-or-insert.js";
import { nearest } from "../primitives/nearest.js";
import { sanitize } from "../primitives/sanitize.js";
import { formatSome } from "../primitives/wording.js";
import { canonicalType, parseAbiType } from "./abi-type.js";
import { hasShape, parseArguments } from "./arguments.js";
import { decodeValues } from "./decode.js";
import { encodeValues } from "./encode.js";
import { formatValue, type Json, toJson, unreadNote } from "./format.js";
import { describeInput } from "./invalid-input.js";
import { parseSignature } from "./signature.js";

type Named = { name: string; inputs: readonly AbiParameter[] };

const MAX_LISTED = 20;
const hashes = new WeakMap<Named, Hex>();

/** The canonical signature of a function, an error or an event: `quote((address,uint96))`. */
export function toSignature(item: Named): string {
  return `${item.name}(${item.inputs.map(canonicalType).join(",")})`;
}

/** The whole hash of the signature, which is an event's first topic. */
export function toTopic(item: Named): Hex {
  return getOrInsert(hashes, item, () => keccakText(toSignature(item)));
}

export function toSelector(item: Named): Hex {
  return toTopic(item).slice(0, 10) as Hex;
}

/**
 * The function that a name, a signature or a selector means. The shape of `args` may choose among
 * overloads. With an empty ABI, a signature stands for itself.
 */
export function resolveFunction(
  abi: Abi,
  nameOrSignature: string,
  args?: readonly unknown[],
): AbiFunction {
  const text = nameOrSignature.trim();
  const functions = distinct(listFunctions(abi));
  if (text.includes("(")) return resolveSignature(functions, text, abi.length === 0);

  const isSelector = /^0x[0-9a-f]{8}$/i.test(text);
  const candidates = functions.filter((item) =>
    isSelector ? toSelector(item) === text.toLowerCase() : item.name === text,
  );
  const [first] = candidates;
  if (!first) throw unknownFunction(functions, text, text);
  if (candidates.length === 1) return first;
  const [fitting, rival] = args ? candidates.filter((item) => fits(item, args)) : [];
  if (fitting && !rival) return fitting;
  throw new CupelError(
    "AMBIGUOUS_FUNCTION",
    `${describeInput(text)} is overloaded. Give one of these signatures: ${someSignatures(candidates)}.`,
    { candidates: candidates.slice(0, MAX_LISTED).map(formatSignature) },
  );
}

function resolveSignature(functions: AbiFunction[], text: string, anyWillDo: boolean): AbiFunction {
  const name = text
    .slice(0, text.indexOf("("))
    .replace(/^function\s/, "")
    .trim();
  let written: AbiFunction;
  try {
    written = parseSignature(text, "function", "function");
  } catch (error) {
    // `quote(tuple)` or `quote(Order)`: the real signatures help more than a lesson in syntax.
    if (functions.some((item) => item.name === name)) throw unknownFunction(functions, text, name);
    throw error;
  }
  const known = functions.find((item) => toTopic(item) === toTopic(written));
  if (!known) {
    if (anyWillDo) return written;
    throw unknownFunction(functions, text, name);
  }
  const overrides = written.outputs.length > 0 && outputTypes(written) !== outputTypes(known);
  return overrides ? { ...known, outputs: written.outputs } : known;
}

function outputTypes(item: AbiFunction): string {
  return item.outputs.map(canonicalType).join();
}

function fits(item: AbiFunction, args: readonly unknown[]): boolean {
  if (item.inputs.length !== args.length) return false;
  return item.inputs.every((param, i) => hasShape(parseAbiType(param), args[i]));
}

function unknownFunction(functions: AbiFunction[], text: string, name: string): CupelError {
  const names = functions.map((item) => item.name);
  const meant = names.includes(name) ? name : nearest(name, names);
  const close = functions.filter((item) => item.name === meant);
  let next = "Give its whole signature, such as balanceOf(address) returns (uint256).";
  if (close.length > 0) next = `Did you mean ${someSignatures(close, " or ")}?`;
  else if (functions.length > 0) next = `There are: ${someSignatures(functions)}.`;
  return new CupelError("UNKNOWN_FUNCTION", `There is no function ${describeInput(text)}. ${next}`);
}

function distinct(functions: AbiFunction[]): AbiFunction[] {
  const bySignature = new Map<string, AbiFunction>();
  for (const item of functions) getOrInsert(bySignature, toSignature(item), () => item);
  return [...bySignature.values()];
}

/** A signature as results show it. */
export function formatSignature(item: Named): string {
  return sanitize(toSignature(item), 600);
}

export function someSignatures(items: Named[], separator = ", "): string {
  return formatSome(items, MAX_LISTED, formatSignature, separator);
}

/** Calldata from arguments as a user typed them. */
export function encodeCall(item: AbiFunction, args?: readonly unknown[]): Hex {
  const values = parseArguments(item.inputs, args, sanitize(item.name, 120));
  return `${toSelector(item)}${encodeValues(item.inputs, values).slice(2)}`;
}

/** What a function returned: one value as itself, several as an array. Nothing if it does not fit. */
export function decodeResult(
  item: AbiFunction,
  data: Hex,
): { value: Json; text: string } | undefined {
  const decoded = item.outputs.length > 0 ? decodeValues(item.outputs, data) : undefined;
  if (!decoded) return undefined;
  const values = item.outputs.map((param, i) => toJson(param, decoded.values[i]));
  const text = item.outputs.map((param, i) => formatValue(param, decoded.values[i])).join(", ");
  const note = unreadNote(decoded.unread);
  if (values.length === 1) return { value: values[0] as Json, text: text + note };
  return { value: values, text: `(${text})${note}` };
}

export function listFunctions(abi: Abi): AbiFunction[] {
  return abi.filter((item) => item.type === "function");
}
