import type { AbiParameter } from "viem";
import { bytesToHex, type Hex, wordToHex } from "../primitives/bytes.js";
import { type AbiType, type AbiValue, parseAbiType, staticSize } from "./abi-type.js";

/** The ABI encoding of values that `parseArguments` or `decodeValues` gave. */
export function encodeValues(params: readonly AbiParameter[], values: readonly AbiValue[]): Hex {
  return `0x${encodeSequence(params.map(parseAbiType), values)}`;
}

/** One value's own encoding; for a value type, the word that stands in a topic or a mapping key. */
export function encodeValue(type: AbiType, value: AbiValue): Hex {
  return `0x${encode(type, value)}`;
}

/** The bytes of a `bytes` or `string` value. */
export function toContentBytes(type: AbiType, value: AbiValue): Hex {
  if (value instanceof Uint8Array) return bytesToHex(value);
  return type.kind === "string" ? bytesToHex(Buffer.from(value as string, "utf8")) : (value as Hex);
}

function encode(type: AbiType, value: AbiValue): string {
  switch (type.kind) {
    case "integer":
    case "address":
    case "bool":
      return word(BigInt(value as bigint | string | boolean));
    case "fixedBytes":
      return padded((value as Hex).slice(2));
    case "bytes":
    case "string": {
      const digits = toContentBytes(type, value).slice(2);
      return word(digits.length / 2) + padded(digits);
    }
    case "array": {
      const elements = value as AbiValue[];
      const body = encodeSequence(Array(elements.length).fill(type.element), elements);
      return type.length === undefined ? word(elements.length) + body : body;
    }
    case "tuple": {
      const types = type.fields.map((field) => field.type);
      return encodeSequence(types, value as AbiValue[]);
    }
  }
}

function encodeSequence(types: AbiType[], values: readonly AbiValue[]): string {
  const headSize = types.reduce((total, type) => total + (staticSize(type) ?? 32), 0);
  let head = "";
  let tail = "";
  for (const [i, type] of types.entries()) {
    const encoded = encode(type, values[i] as AbiValue);
    if (staticSize(type) === undefined) {
      head += word(headSize + tail.length / 2);
      tail += encoded;
    } else {
      head += encoded;
    }
  }
  return head + tail;
}

function word(value: bigint | number): string {
  return wordToHex(BigInt(value)).slice(2);
}

function padded(digits: string): string {
  return digits.padEnd(Math.ceil(digits.length / 64) * 64, "0");
}
