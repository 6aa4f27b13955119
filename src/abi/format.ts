import type { AbiParameter } from "viem";
import { byteLength, bytesToHex, checksumAddress, type Hex } from "../primitives/bytes.js";
import { sanitize, sanitizeLines } from "../primitives/sanitize.js";
import { count } from "../primitives/wording.js";
import { type AbiType, type AbiValue, getFieldKeys, parseAbiType } from "./abi-type.js";

export type Json = string | boolean | Json[] | { [key: string]: Json };

const LONGEST_TEXT = 2000;
const LONGEST_STRING = 4096;
const ESCAPES: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** A value on one line as Solidity would write it, with nothing hidden in it. A cut is stated. */
export function formatValue(param: AbiParameter, value: unknown, cap = LONGEST_TEXT): string {
  return formatTyped(parseAbiType(param), value as AbiValue, cap);
}

/** `name(1, 0x…, "text")`, for a call, an error or an event. */
export function formatCall(
  item: { name: string; inputs: readonly AbiParameter[] },
  values: readonly unknown[],
  cap = LONGEST_TEXT,
): string {
  const args = item.inputs.map((param, i) => formatValue(param, values[i], cap));
  return `${sanitize(item.name, 120)}(${args.join(", ")})`;
}

export function formatTyped(type: AbiType, value: AbiValue, cap = LONGEST_TEXT): string {
  return cut(format(type, value), cap);
}

function format(type: AbiType, value: AbiValue): string {
  switch (type.kind) {
    case "array":
      return `[${(value as AbiValue[]).map((element) => format(type.element, element)).join(", ")}]`;
    case "tuple": {
      const fields = type.fields.map((field, i) =>
        format(field.type, (value as AbiValue[])[i] as AbiValue),
      );
      return `(${fields.join(", ")})`;
    }
    case "string":
      return value instanceof Uint8Array ? hexLiteral(value) : quote(value as string);
    case "address":
      return checksumAddress(value as Hex);
    default:
      return value instanceof Uint8Array ? bytesToHex(value) : String(value);
  }
}

/**
 * A value as JSON: integers as decimal strings, addresses with their checksum, a tuple as an object
 * if its fields all have names. Tools take the same form back.
 */
export function toJson(param: AbiParameter, value: unknown): Json {
  return typedJson(parseAbiType(param), value as AbiValue);
}

/** Values by parameter name, in declared order. An unnamed one is `argN`. */
export function toNamedJson(
  params: readonly AbiParameter[],
  values: readonly unknown[],
): Record<string, Json> {
  const keys = getFieldKeys(params);
  return Object.fromEntries(params.map((param, i) => [keys[i], toJson(param, values[i])]));
}

export function typedJson(type: AbiType, value: AbiValue): Json {
  if (type.kind === "array") {
    return (value as AbiValue[]).map((element) => typedJson(type.element, element));
  }
  if (type.kind === "tuple") {
    const fields = type.fields.map((field, i) =>
      typedJson(field.type, (value as AbiValue[])[i] as AbiValue),
    );
    if (type.fields.some((field) => field.name === "")) return fields;
    return Object.fromEntries(getFieldKeys(type.fields).map((key, i) => [key, fields[i] as Json]));
  }
  if (type.kind === "bool") return value as boolean;
  if (type.kind !== "string") return format(type, value);
  const text = value instanceof Uint8Array ? hexLiteral(value) : oneLine(value as string);
  return cut(text, LONGEST_STRING);
}

/** A value that is already JSON, for a reader: numbers and hex are bare, and only text is quoted. */
export function formatJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(formatJson).join(", ")}]`;
  if (typeof value === "object" && value !== null) {
    const fields = Object.entries(value).map(([key, field]) => `${key}: ${formatJson(field)}`);
    return `{${fields.join(", ")}}`;
  }
  const isBare = typeof value === "string" && /^(-?\d+|0x[0-9a-f]*)$/i.test(value);
  return isBare ? value : JSON.stringify(value);
}

/** What a call returned: its value if that was decoded, else its bytes. */
export function formatReturned(decoded: unknown, result = "0x"): string {
  if (decoded !== undefined) return cut(formatJson(decoded));
  return result === "0x" ? "nothing" : formatBytes(result as Hex);
}

/** Raw bytes for a reader, cut after `cap` of them. */
export function formatBytes(data: Hex, cap = 256): string {
  if (byteLength(data) <= cap) return data;
  return `${data.slice(0, 2 + 2 * cap)}… (cut at ${cap} of ${byteLength(data)} bytes)`;
}

/** What to append to decoded text when the data held more than its types account for. */
export function unreadNote(unread: number): string {
  return unread === 0 ? "" : ` (and ${count(unread, "byte")} not decoded)`;
}

function quote(text: string): string {
  const escaped = text.replace(/["\\\n\r\t]/g, (c) => ESCAPES[c] ?? `\\${c}`);
  return `"${sanitizeLines(escaped)}"`;
}

function oneLine(text: string): string {
  return sanitizeLines(text.replaceAll("\n", "<U+000A>").replaceAll("\t", "<U+0009>"));
}

function hexLiteral(bytes: Uint8Array): string {
  return `hex"${bytesToHex(bytes).slice(2)}"`;
}

export function cut(text: string, cap = LONGEST_TEXT): string {
  if (text.length <= cap) return text;
  // Text that was cut before is still as long as it was said to be.
  const [notice = "", length = text.length] =
    /… \(cut at \d+ of (\d+) characters\)$/.exec(text) ?? [];
  if (text.length - notice.length <= cap) return text;
  const kept = text.slice(0, cap).replace(/\p{Cs}$/u, "");
  return `${kept}… (cut at ${cap} of ${length} characters)`;
}

/** An amount in whole tokens, exactly: `1.5`. */
export function inUnits(amount: string, decimals: number): string {
  const digits = amount.padStart(decimals + 1, "0");
  const point = digits.length - decimals;
  const fraction = digits.slice(point).replace(/0+$/, "");
  return digits.slice(0, point) + (fraction && `.${fraction}`);
}

export function formatEther(wei: bigint): string {
  return `${inUnits(`${wei}`, 18)} ether`;
}

/** A timestamp, with its date if it has one. */
export function formatTime(seconds: bigint): string {
  const date = new Date(Number(seconds) * 1000);
  if (Number.isNaN(date.getTime())) return `${seconds}`;
  return `${seconds} (${date.toISOString().replace(".000", "")})`;
}
