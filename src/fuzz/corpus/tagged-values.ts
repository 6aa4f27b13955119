// ABI values as Echidna saves them: each tagged with its type, so that a call spells its signature.

import type { AbiParameter } from "viem";
import { type AbiType, type AbiValue, DEEPEST_TYPE } from "../../abi/abi-type.js";
import { toContentBytes } from "../../abi/encode.js";
import { parseAddress, parseBoolean, parseBytes, parseInteger } from "../../abi/values.js";
import { bytesToHex, hexToBuffer } from "../../primitives/bytes.js";
import { formatHaskellString, parseHaskellString } from "./haskell-string.js";

export type Tagged = { tag: string; contents?: unknown };
export type Typed = { param: AbiParameter; value: AbiValue };

const PLAIN_TYPES: Record<string, string> = {
  AbiAddressType: "address",
  AbiBoolType: "bool",
  AbiBytesDynamicType: "bytes",
  AbiStringType: "string",
  AbiFunctionType: "function",
};

export function malformedValue(): Error {
  return new Error("not in Echidna's format");
}

export function listIn(input: unknown, length?: number): unknown[] {
  if (Array.isArray(input) && input.length === (length ?? input.length)) return input;
  throw malformedValue();
}

export function bytesIn(input: unknown): Buffer {
  const bytes = typeof input === "string" ? parseHaskellString(input) : undefined;
  if (!bytes) throw malformedValue();
  return bytes;
}

function sizeIn(input: unknown): number {
  return Number(parseInteger(input, "size", { bits: 24 }));
}

function getArray(element: AbiParameter, length: number | "" = ""): AbiParameter {
  return { ...element, type: `${element.type}[${length}]` };
}

function readType(input: unknown, depth: number): AbiParameter {
  const { tag, contents } = Object(input) as Tagged;
  if (depth > DEEPEST_TYPE) throw malformedValue();
  const inner = (type: unknown): AbiParameter => readType(type, depth + 1);
  switch (tag) {
    case "AbiUIntType":
      return { type: `uint${sizeIn(contents)}` };
    case "AbiIntType":
      return { type: `int${sizeIn(contents)}` };
    case "AbiBytesType":
      return { type: `bytes${sizeIn(contents)}` };
    case "AbiArrayDynamicType":
      return getArray(inner(contents));
    case "AbiArrayType": {
      const [length, element] = listIn(contents, 2);
      return getArray(inner(element), sizeIn(length));
    }
    case "AbiTupleType":
      return { type: "tuple", components: listIn(contents).map(inner) };
    default:
      if (!Object.hasOwn(PLAIN_TYPES, tag)) throw malformedValue();
      return { type: PLAIN_TYPES[tag] as string };
  }
}

function fixedBytes(type: string, bytes: Buffer, size: number): Typed {
  if (bytes.length !== size) throw malformedValue();
  return { param: { type }, value: bytesToHex(bytes) };
}

/** hevm has kept a function as 24 bytes, and as an address with a selector. */
function functionBytes(contents: unknown): Buffer {
  if (!Array.isArray(contents)) return bytesIn(contents);
  const address = parseAddress(contents[0], "address", { short: true });
  return Buffer.concat([hexToBuffer(address), hexToBuffer(parseBytes(contents[1], "selector"))]);
}

function readArray(type: unknown, items: unknown[], length: number | "", depth: number): Typed {
  const element = readType(type, depth + 1);
  const read = items.map((item) => parseTaggedValue(item, depth + 1));
  const spelled = JSON.stringify(element);
  if (read.some(({ param }) => JSON.stringify(param) !== spelled)) throw malformedValue();
  return { param: getArray(element, length), value: read.map(({ value }) => value) };
}

/** Throws if it is not a tagged value. */
export function parseTaggedValue(input: unknown, depth = 0): Typed {
  const { tag, contents } = Object(input) as Tagged;
  if (depth > DEEPEST_TYPE) throw malformedValue();
  switch (tag) {
    case "AbiUInt":
    case "AbiInt": {
      const [bits, digits] = listIn(contents, 2);
      const signed = tag === "AbiInt";
      const type = `${signed ? "int" : "uint"}${sizeIn(bits)}`;
      return { param: { type }, value: parseInteger(digits, type, { signed }) };
    }
    case "AbiAddress":
      return { param: { type: "address" }, value: parseAddress(contents, tag, { short: true }) };
    case "AbiBool":
      return { param: { type: "bool" }, value: parseBoolean(contents, tag) };
    case "AbiBytes": {
      const [size, shown] = listIn(contents, 2);
      return fixedBytes(`bytes${sizeIn(size)}`, bytesIn(shown), sizeIn(size));
    }
    case "AbiFunction":
      return fixedBytes("function", functionBytes(contents), 24);
    case "AbiBytesDynamic":
      return { param: { type: "bytes" }, value: bytesToHex(bytesIn(contents)) };
    case "AbiString":
      return { param: { type: "string" }, value: bytesIn(contents) };
    case "AbiArrayDynamic": {
      const [type, items] = listIn(contents, 2);
      return readArray(type, listIn(items), "", depth);
    }
    case "AbiArray": {
      const [length, type, items] = listIn(contents, 3);
      return readArray(type, listIn(items, sizeIn(length)), sizeIn(length), depth);
    }
    case "AbiTuple": {
      const fields = listIn(contents).map((field) => parseTaggedValue(field, depth + 1));
      const param = { type: "tuple", components: fields.map((field) => field.param) };
      return { param, value: fields.map(({ value }) => value) };
    }
    default:
      throw malformedValue();
  }
}

function tagType(type: AbiType): Tagged {
  switch (type.kind) {
    case "integer":
      return { tag: type.signed ? "AbiIntType" : "AbiUIntType", contents: type.bits };
    case "fixedBytes":
      return { tag: "AbiBytesType", contents: type.size };
    case "array":
      return type.length === undefined
        ? { tag: "AbiArrayDynamicType", contents: tagType(type.element) }
        : { tag: "AbiArrayType", contents: [type.length, tagType(type.element)] };
    case "tuple":
      return { tag: "AbiTupleType", contents: type.fields.map((field) => tagType(field.type)) };
    default:
      return { tag: Object.keys(PLAIN_TYPES).find((tag) => PLAIN_TYPES[tag] === type.kind) ?? "" };
  }
}

export function tagValue(type: AbiType, value: AbiValue): Tagged {
  const shown = (): string => formatHaskellString(hexToBuffer(toContentBytes(type, value)));
  const parts = value as AbiValue[];
  switch (type.kind) {
    case "integer":
      return { tag: type.signed ? "AbiInt" : "AbiUInt", contents: [type.bits, `${value}`] };
    case "address":
      return { tag: "AbiAddress", contents: value };
    case "bool":
      return { tag: "AbiBool", contents: value };
    case "fixedBytes":
      return { tag: "AbiBytes", contents: [type.size, shown()] };
    case "bytes":
      return { tag: "AbiBytesDynamic", contents: shown() };
    case "string":
      return { tag: "AbiString", contents: shown() };
    case "array": {
      const contents = [tagType(type.element), parts.map((part) => tagValue(type.element, part))];
      return type.length === undefined
        ? { tag: "AbiArrayDynamic", contents }
        : { tag: "AbiArray", contents: [type.length, ...contents] };
    }
    case "tuple":
      return {
        tag: "AbiTuple",
        contents: type.fields.map((field, index) => tagValue(field.type, parts[index] as AbiValue)),
      };
  }
}
