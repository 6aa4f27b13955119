// JSON as Solidity's values: of a type that is given, or of the one that forge guesses.

import { type AbiValue, staticSize } from "../../../abi/abi-type.js";
import { encodeValue } from "../../../abi/encode.js";
import { type Hex, MAX_WORD, wordToHex } from "../../../primitives/bytes.js";
import type { Vm } from "../../vm.js";
import { ForgeError, quote } from "../forge-error.js";
import { checkDataSize } from "../size-limit.js";
import { type DataType, formatType } from "../types/data-type.js";
import { readValue } from "../types/read-value.js";
import { findFieldOrder } from "../types/struct-order.js";
import { readInteger, readWholeFloat } from "./json-number.js";
import {
  formatJson,
  isObject,
  type Json,
  JsonNumber,
  type JsonObject,
  sortKeys,
} from "./json-value.js";

/** A value's own encoding as hex digits, and whether an offset stands in its place. */
type Encoded = { digits: string; isDynamic: boolean };

const WORD: DataType = { kind: "integer", signed: true, bits: 256 };

function toArray(items: Json[], type: DataType): AbiValue {
  if (type.kind !== "array" && (type.kind !== "tuple" || type.struct !== undefined))
    throw new ForgeError(`expected ${formatType(type)}, found array`);
  const length = type.kind === "tuple" ? type.fields.length : (type.length ?? items.length);
  if (items.length !== length) throw new ForgeError("array length mismatch");
  return items.map((item, i) =>
    toAbiValue(item, type.kind === "tuple" ? (type.fields[i]?.type as DataType) : type.element),
  );
}

function toStruct(object: JsonObject, type: DataType): AbiValue {
  if (type.kind !== "tuple" || type.struct === undefined)
    throw new ForgeError(`expected ${formatType(type)}, found JSON object`);
  return type.fields.map(({ name, type }) => {
    const value = object.get(name);
    if (value === undefined) throw new ForgeError(`field ${quote(name)} not found in JSON object`);
    return toAbiValue(value, type);
  });
}

export function toAbiValue(value: Json, type: DataType): AbiValue {
  if (Array.isArray(value)) return toArray(value, type);
  if (isObject(value)) return toStruct(value, type);
  if (typeof value === "string" && type.kind === "string") return value;
  if (typeof value === "string" && type.kind === "integer") return readValue(type, value);
  return readValue(type, formatJson(value).replaceAll('"', ""));
}

function encode(type: DataType, value: AbiValue): Encoded {
  return { digits: encodeValue(type, value).slice(2), isDynamic: staticSize(type) === undefined };
}

/** By hand, since the items of a JSON array may differ in type. */
function encodeTuple(items: Encoded[]): Encoded {
  checkDataSize(
    items.reduce((size, { digits }) => size + digits.length / 2, 0),
    "An encoded JSON value",
  );
  const headSize = items.reduce(
    (size, item) => size + (item.isDynamic ? 64 : item.digits.length),
    0,
  );
  let head = "";
  let tail = "";
  for (const { digits, isDynamic } of items) {
    head += isDynamic ? wordToHex(BigInt((headSize + tail.length) / 2)).slice(2) : digits;
    if (isDynamic) tail += digits;
  }
  return { digits: head + tail, isDynamic: items.some((item) => item.isDynamic) };
}

function guessString(text: string): Encoded {
  if (text.startsWith("0x") && Buffer.byteLength(text) === 41) {
    throw new ForgeError(
      `Cannot parse "${text.slice(2)}" as an address. If you want to specify address, prepend zero to the value.`,
    );
  }
  const digits = (text.length % 2 === 0 ? /^0x(?:0x)?([\da-fA-F]*)$/ : /^0x([\da-fA-F]*)$/).exec(
    text,
  )?.[1];
  if (digits !== undefined) {
    const hex = `0x${digits.length % 2 === 1 ? "0" : ""}${digits}`;
    return hex.length === 42 || hex.length === 66
      ? encode(WORD, hex)
      : encode({ kind: "bytes" }, hex);
  }
  // `serializeUint` writes what does not fit 64 bits as a string.
  const number = readInteger(text);
  const isLarge = number !== undefined && BigInt.asIntN(64, number) !== number;
  return isLarge ? encode(WORD, number) : encode({ kind: "string" }, text);
}

function guessNumber({ text }: JsonNumber): Encoded {
  const number = text.includes("e") ? readWholeFloat(text) : readInteger(text);
  if (number === undefined || number > MAX_WORD || number < -(2n ** 255n))
    throw new ForgeError(`unsupported JSON number: ${text}`);
  return encode(WORD, number);
}

function guess(vm: Vm, value: Json): Encoded {
  if (typeof value === "string") return guessString(value);
  if (value instanceof JsonNumber) return guessNumber(value);
  if (value === null || typeof value === "boolean") return encode(WORD, value === true);
  if (isObject(value)) {
    const keys = [...sortKeys(value).keys()];
    const order = findFieldOrder(vm, keys) ?? keys;
    return encodeTuple(order.map((key) => guess(vm, value.get(key) ?? null)));
  }
  let size = 0;
  const items = value.map((item) => {
    const encoded = guess(vm, item);
    size += encoded.digits.length / 2;
    checkDataSize(size, "An encoded JSON value");
    return encoded;
  });
  return {
    digits: encode(WORD, BigInt(items.length)).digits + encodeTuple(items).digits,
    isDynamic: true,
  };
}

/** What `abi.decode` takes, for a value of no stated type. */
export function encodeGuessed(vm: Vm, value: Json): Hex {
  return `0x${encodeTuple([guess(vm, value)]).digits}`;
}

export function encodeAs(type: DataType, value: Json): Hex {
  return `0x${encodeTuple([encode(type, toAbiValue(value, type))]).digits}`;
}
