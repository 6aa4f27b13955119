import { byteLength, checksumAddress, type Hex } from "../primitives/bytes.js";
import { sanitize } from "../primitives/sanitize.js";
import type { AbiError, AbiValue } from "./abi-type.js";
import { type Decoded, decodeValues } from "./decode.js";
import {
  formatBytes,
  formatCall,
  formatValue,
  type Json,
  toNamedJson,
  unreadNote,
} from "./format.js";
import { formatSignature, toSelector, toSignature } from "./functions.js";
import { parseSignature } from "./signature.js";

export type DecodedRevert = {
  kind: "empty" | "error" | "panic" | "custom" | "unknown";
  /** One line: an `Error`'s own words, `Panic(0x11): …`, or `InsufficientBalance(0, 5)`. */
  reason: string;
  signature?: string;
  args?: Record<string, Json>;
  /** The revert that an ERC-7751 `WrappedError` carries. */
  cause?: DecodedRevert;
  /** False if some part is shown raw, which another ABI might explain. */
  explained: boolean;
};

export type FindError = (data: Hex) => { item: AbiError; decoded: Decoded } | undefined;

const ERROR = parseSignature("Error(string message)", "error", "Error");
/** What a cheatcode reverts with, as a failed `assertEq` does. */
const CHEATCODE = parseSignature("CheatcodeError(string message)", "error", "CheatcodeError");
const PANIC = parseSignature("Panic(uint256 code)", "error", "Panic");
const WRAPPED = parseSignature(
  "WrappedError(address target, bytes4 selector, bytes reason, bytes details)",
  "error",
  "WrappedError",
);
const DEEPEST_WRAPPING = 8;

const PANIC_MEANINGS = new Map([
  [0x00n, "generic compiler panic"],
  [0x01n, "assertion failed"],
  [0x11n, "arithmetic overflow or underflow"],
  [0x12n, "division or modulo by zero"],
  [0x21n, "value out of range for an enum"],
  [0x22n, "badly encoded storage byte array"],
  [0x31n, "pop() on an empty array"],
  [0x32n, "array index out of bounds"],
  [0x41n, "too much memory allocated"],
  [0x51n, "call to an uninitialised internal function"],
]);

export function decodeRevert(data: Hex, findError: FindError, depth = 0): DecodedRevert {
  if (data === "0x") return { kind: "empty", reason: "no reason given", explained: true };
  const standard = [ERROR, CHEATCODE, PANIC, WRAPPED].find((item) =>
    data.startsWith(toSelector(item)),
  );
  const decoded = standard && decodeValues(standard.inputs, `0x${data.slice(10)}`);
  const found = standard ? decoded && { item: standard, decoded } : findError(data);
  if (!found) return unknownRevert(data, standard);

  const { item } = found;
  const { values, unread } = found.decoded;
  const revert: DecodedRevert = {
    kind: "custom",
    reason: formatCall(item, values),
    signature: formatSignature(item),
    args: toNamedJson(item.inputs, values),
    explained: true,
  };
  if (item === ERROR || item === CHEATCODE)
    return { ...revert, kind: "error", reason: errorText(values[0] as AbiValue) };
  if (item === PANIC) return { ...revert, kind: "panic", reason: panicText(values[0] as bigint) };
  if (item === WRAPPED && depth < DEEPEST_WRAPPING) {
    return { ...revert, ...unwrap(values as Hex[], findError, depth + 1) };
  }
  return { ...revert, reason: revert.reason + unreadNote(unread) };
}

function errorText(message: AbiValue): string {
  const text = typeof message === "string" ? sanitize(message, 1000) : "";
  return text || formatCall(ERROR, [message]);
}

function panicText(code: bigint): string {
  const meaning = PANIC_MEANINGS.get(code) ?? "not a code that Solidity uses";
  return `Panic(0x${code.toString(16).padStart(2, "0")}): ${meaning}`;
}

function unwrap(
  values: Hex[],
  findError: FindError,
  depth: number,
): Pick<DecodedRevert, "reason" | "cause" | "explained"> {
  const [target, selector, reason, details] = values as [Hex, Hex, Hex, Hex];
  const cause = decodeRevert(reason, findError, depth);
  // Details are free-form and often an error. They are not unwrapped, which keeps the text linear.
  const context = decodeRevert(details, findError, DEEPEST_WRAPPING);
  const parts = [
    checksumAddress(target),
    selector,
    nestedText(cause, reason),
    nestedText(context, details),
  ];
  const explained = cause.explained && context.explained;
  return { reason: `WrappedError(${parts.join(", ")})`, cause, explained };
}

function nestedText(revert: DecodedRevert, data: Hex): string {
  if (revert.kind === "empty" || revert.kind === "unknown") return formatBytes(data);
  if (revert.kind !== "error") return revert.reason;
  return `Error(${formatValue({ type: "string" }, revert.reason)})`;
}

function unknownRevert(data: Hex, claimed: AbiError | undefined): DecodedRevert {
  let reason = `unknown error ${data.slice(0, 10)}`;
  if (claimed) reason = `malformed ${toSignature(claimed)}`;
  if (byteLength(data) < 4) reason = `raw data ${data}`;
  else if (byteLength(data) > 4) reason += ` with data ${formatBytes(`0x${data.slice(10)}`)}`;
  return { kind: "unknown", reason, explained: claimed !== undefined || byteLength(data) < 4 };
}
