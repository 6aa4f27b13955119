import type { AbiValue } from "../../abi/abi-type.js";
import { type Address, checksumAddress, type Hex, hexToBuffer } from "../../primitives/bytes.js";
import { reverting } from "../data/forge-error.js";
import { checkDataSize } from "../data/size-limit.js";
import { resolveType } from "../data/types/data-type.js";
import { readValue, trimText } from "../data/types/read-value.js";
import { type CheatcodeTable, toCheatText } from "../vm.js";

/** The types that cheatcodes convert, by the word for each in a cheatcode's name. */
export const TEXT_TYPES = {
  Bool: "bool",
  Uint: "uint256",
  Int: "int256",
  Address: "address",
  Bytes32: "bytes32",
  Bytes: "bytes",
  String: "string",
} as const;

export function toText(type: string, value: AbiValue): string {
  if (Array.isArray(value))
    return `[${value.map((element) => toText(type.replace("[]", ""), element)).join(", ")}]`;
  if (type === "address") return checksumAddress(value as Address);
  return value instanceof Uint8Array ? toCheatText(value) : String(value);
}

function conversions([word, name]: [string, string]): CheatcodeTable {
  if (name === "string") return {};
  const type = resolveType(name);
  return {
    [`toString(${name})(string)`]: (_vm, value: AbiValue) => toText(name, value),
    [`parse${word}(string)(${name})`]: (_vm, text: string) => readValue(type, text),
  };
}

/** An empty delimiter stands between any two characters, and at both ends. */
export function splitText(text: string, delimiter: string): string[] {
  const parts = delimiter === "" ? ["", ...text, ""] : text.split(delimiter);
  checkDataSize(64 * parts.length, "A list of strings");
  return parts;
}

function replace(text: string, from: string, to: string): string {
  const parts = splitText(text, from);
  checkDataSize(text.length + (parts.length - 1) * (to.length - from.length), "A string");
  return parts.join(to);
}

function base64Url(bytes: Buffer): string {
  return bytes.toString("base64").replaceAll("+", "-").replaceAll("/", "_");
}

export const TEXT = reverting({
  ...Object.assign({}, ...Object.entries(TEXT_TYPES).map(conversions)),
  "toLowercase(string)(string)": (_vm, text: string) => text.toLowerCase(),
  "toUppercase(string)(string)": (_vm, text: string) => text.toUpperCase(),
  "trim(string)(string)": (_vm, text: string) => trimText(text),
  "replace(string,string,string)(string)": (_vm, text: string, from: string, to: string) =>
    replace(text, from, to),
  "split(string,string)(string[])": (_vm, text: string, by: string) => splitText(text, by),
  "contains(string,string)(bool)": (_vm, text: string, part: string) => text.includes(part),
  // Absent is -1, which is encoded as the largest uint256.
  "indexOf(string,string)(uint256)": (_vm, text: string, part: string) =>
    BigInt(Buffer.from(text).indexOf(part)),
  "toBase64(bytes)(string)": (_vm, data: Hex) => hexToBuffer(data).toString("base64"),
  "toBase64(string)(string)": (_vm, text: string) => Buffer.from(text).toString("base64"),
  "toBase64URL(bytes)(string)": (_vm, data: Hex) => base64Url(hexToBuffer(data)),
  "toBase64URL(string)(string)": (_vm, text: string) => base64Url(Buffer.from(text)),
});
