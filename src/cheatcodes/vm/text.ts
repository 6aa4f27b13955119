import type { AbiValue } from "../../abi/abi-type.js";
import { parseAddress, parseBytes, parseInteger } from "../../abi/values.js";
import { type Address, checksumAddress, type Hex, hexToBuffer } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { revertWith } from "../cheatcode-revert.js";
import { type CheatcodeTable, type Text, toCheatText } from "../vm.js";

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

export type TextType = (typeof TEXT_TYPES)[keyof typeof TEXT_TYPES];

const BOOLEANS = new Map(Object.entries({ true: true, false: false, 1: true, 0: false }));

export function toText(type: string, value: AbiValue): string {
  if (Array.isArray(value))
    return `[${value.map((element) => toText(type.replace("[]", ""), element)).join(", ")}]`;
  if (type === "address") return checksumAddress(value as Address);
  return value instanceof Uint8Array ? toCheatText(value) : String(value);
}

function read(type: TextType, text: string): AbiValue | undefined {
  if (type === "string") return text;
  if (type === "bool") return BOOLEANS.get(text.toLowerCase());
  if (type === "uint256" || type === "int256") {
    return parseInteger(text, "text", { signed: type === "int256" });
  }
  const hex = `0x${text.toLowerCase().replace(/^0x/, "")}`;
  if (type === "address") return parseAddress(hex, "text").toLowerCase();
  const bytes = parseBytes(hex, "text");
  return type === "bytes" || bytes.length === 66 ? bytes : undefined;
}

export function fromText(type: TextType, text: string): AbiValue | undefined {
  try {
    return read(type, text);
  } catch (error) {
    if (error instanceof CupelError) return undefined;
    throw error;
  }
}

function conversions([word, type]: [string, TextType]): CheatcodeTable {
  if (type === "string") return {};
  return {
    [`toString(${type})(string)`]: (_vm, value: AbiValue) => toText(type, value),
    [`parse${word}(string)(${type})`]: (_vm, text: Text) =>
      fromText(type, toCheatText(text)) ?? revertWith(`"${toCheatText(text)}" is not a ${type}`),
  };
}

/** A cheatcode whose arguments are all text. */
function onText(work: (...texts: string[]) => AbiValue): CheatcodeTable[string] {
  return (_vm, ...texts: Text[]) => work(...texts.map(toCheatText));
}

function base64Url(bytes: Buffer): string {
  return bytes.toString("base64").replaceAll("+", "-").replaceAll("/", "_");
}

export const TEXT: CheatcodeTable = {
  ...Object.assign({}, ...Object.entries(TEXT_TYPES).map(conversions)),
  "toLowercase(string)(string)": onText((text) => text.toLowerCase()),
  "toUppercase(string)(string)": onText((text) => text.toUpperCase()),
  "trim(string)(string)": onText((text) => text.trim()),
  "replace(string,string,string)(string)": onText((text, from, to) =>
    text.replaceAll(from, () => to),
  ),
  "split(string,string)(string[])": onText((text, delimiter) =>
    delimiter === "" ? ["", ...text, ""] : text.split(delimiter),
  ),
  "contains(string,string)(bool)": onText((text, part) => text.includes(part)),
  // Absent is -1, which is encoded as the largest uint256.
  "indexOf(string,string)(uint256)": onText((text, part) =>
    BigInt(Buffer.from(text).indexOf(part)),
  ),
  "toBase64(bytes)(string)": (_vm, data: Hex) => hexToBuffer(data).toString("base64"),
  "toBase64(string)(string)": (_vm, text: Text) => Buffer.from(text).toString("base64"),
  "toBase64URL(bytes)(string)": (_vm, data: Hex) => base64Url(hexToBuffer(data)),
  "toBase64URL(string)(string)": (_vm, text: Text) => base64Url(Buffer.from(text)),
};
