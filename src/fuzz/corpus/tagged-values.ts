// ABI values as Echidna saves them: each tagged with its type, so that a call spells its signature.

import type { AbiParameter } from "viem";
import { type AbiType, DEEPEST_TYPE, type Value } from "../../abi/abi-type.js";
import { contentOf } from "../../abi/encode.js";
import { parseAddress, parseBoolean, parseBytes, parseInteger } from "../../abi/values.js";
import { bytesToHex, hexToBuffer } from "../../primitives/bytes.js";
import { readShownBytes, showBytes } from "./haskell-string.js";

export type Tagged = { tag: string; contents?: unknown };
export type Typed = { param: AbiParameter; value: Value };

const PLAIN_TYPES: Record<string, string> = {
  AbiAddressType: "address",
  AbiBoolType: "bool",
  AbiBytesDynamicType: "bytes",
  AbiStringType: "string",
  AbiFunctionType: "function",
};

export function malformed(): Error {
  return new Error("not in Echidna's format");
}

export function listIn(input: unknown, length?: number): unknown[] {
  if (Array.isArray(input) && input.length === (length ?? input.length)) return input;
  throw malformed();
}

export function bytesIn(input: unknown): Buffer {
  const bytes = typeof input === "string" ? readShownBytes(input) : undefined;
  if (!bytes) throw malformed();
  return bytes;
}

function sizeIn(input: unknown): number {
  return Number(parseInteger(input, "size", { bits: 24 }));
}

function arrayOf(element: AbiParameter, length: number | "" = ""): AbiParameter {
  return { ...element, type: `${element.type}[${length}]` };
}

function readType(input: unknown, depth: number): AbiParameter {
  const { tag, contents } = Object(input) as Tagged;
  if (depth > DEEPEST_TYPE) throw malformed();
  const inner = (type: unknown): AbiParameter => readType(type, depth + 1);
  switch (tag) {
    case "AbiUIntType":
      return { type: `uint${sizeIn(contents)}` };
    case "AbiIntType":
      return { type: `int${sizeIn(contents)}` };
    case "AbiBytesType":
      return { type: `bytes${sizeIn(contents)}` };
    case "AbiArrayDynamicType":
      return arrayOf(inner(contents));
    case "AbiArrayType": {
      const [length, element] = listIn(contents, 2);
      return arrayOf(inner(element), sizeIn(length));
    }
    case "AbiTupleType":
      return { type: "tuple", components: listIn(contents).map(inner) };
    default:
      if (!Object.hasOwn(PLAIN_TYPES, tag)) throw malformed();
      return { type: PLAIN_TYPES[tag] as string };
  }
}

function fixedBytes(type: string, bytes: Buffer, size: number): Typed {
  if (bytes.length !== size) throw malformed();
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
  const read = items.map((item) => readValue(item, depth + 1));
  const spelled = JSON.stringify(element);
  if (read.some(({ param }) => JSON.stringify(param) !== spelled)) throw malformed();
  return { param: arrayOf(element, length), value: read.map(({ value }) => value) };
}

/** Throws if it is not a tagged value. */
export function readValue(input: unknown, depth = 0): Typed {
  const { tag, contents } = Object(input) as Tagged;
  if (depth > DEEPEST_TYPE) throw malformed();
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
      const fields = listIn(contents).map((field) => readValue(field, depth + 1));
      const param = { type: "tuple", components: fields.map((field) => field.param) };
      return { param, value: fields.map(({ value }) => value) };
    }
    default:
      throw malformed();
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

export function tagValue(type: AbiType, value: Value): Tagged {
  const shown = (): string => showBytes(hexToBuffer(contentOf(type, value)));
  const parts = value as Value[];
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
        contents: type.fields.map((field, index) => tagValue(field.type, parts[index] as Value)),
      };
  }
}
