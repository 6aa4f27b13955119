// The JSON that `eth_signTypedData_v4` takes.

import type { AbiValue } from "../../../abi/abi-type.js";
import { bytesToHex } from "../../../primitives/bytes.js";
import { ForgeError, quote } from "../forge-error.js";
import { type DataType, formatType, type TypeDefinitions } from "../types/data-type.js";
import { readInteger } from "./json-number.js";
import { formatJson, isObject, type Json, JsonNumber, type JsonObject } from "./json-value.js";
import { readJson } from "./read-json.js";

export type TypedData = {
  definitions: TypeDefinitions;
  primaryType: string;
  domain: JsonObject;
  message: Json;
};

function malformed(): never {
  throw new ForgeError("data did not match any variant of untagged enum StrOrVal");
}

function getText(object: Json, key: string): string {
  const value = isObject(object) ? object.get(key) : undefined;
  return typeof value === "string" ? value : malformed();
}

function readFields(fields: Json): { name: string; type: string }[] {
  if (!Array.isArray(fields)) malformed();
  return fields.map((field) => ({ name: getText(field, "name"), type: getText(field, "type") }));
}

export function readTypedData(text: string): TypedData {
  const outer = readJson(text);
  const root = typeof outer === "string" ? readJson(outer) : outer;
  if (!isObject(root)) malformed();
  const types = root.get("types");
  const domain = root.has("domain") ? root.get("domain") : new Map();
  if (!isObject(types) || !isObject(domain)) malformed();
  return {
    definitions: new Map([...types].map(([name, fields]) => [name, readFields(fields)])),
    primaryType: getText(root, "primaryType"),
    domain,
    message: root.get("message") ?? null,
  };
}

/** forge takes a JSON number only if it fits 64 bits. */
function coerceInteger(value: Json, signed: boolean, bits: number): bigint | undefined {
  const text = value instanceof JsonNumber ? value.text : value;
  const isWritten = typeof text === "string" && (signed || !/^[+-]/.test(text));
  const number = isWritten ? readInteger(text) : undefined;
  const width = value instanceof JsonNumber ? Math.min(64, bits) : bits;
  const fit = signed ? BigInt.asIntN : BigInt.asUintN;
  return number !== undefined && fit(width, number) === number ? number : undefined;
}

function coerceHex(value: Json, size?: number): string | undefined {
  if (typeof value !== "string") return undefined;
  const digits = value.toLowerCase().replace(/^0x/, "");
  const fits = size === undefined ? digits.length % 2 === 0 : digits.length === 2 * size;
  return fits && /^[\da-f]*$/.test(digits) ? `0x${digits}` : undefined;
}

function coerce(type: DataType, value: Json): AbiValue | undefined {
  switch (type.kind) {
    case "bool":
      return [true, false].find((truth) => value === truth || value === `${truth}`);
    case "integer":
      return coerceInteger(value, type.signed, type.bits);
    case "string":
      return typeof value === "string" ? value : undefined;
    case "address":
      return coerceHex(value, 20);
    case "fixedBytes":
      return coerceHex(value, type.size);
    case "bytes": {
      if (!Array.isArray(value)) return coerceHex(value);
      const bytes = value.map((item) =>
        item instanceof JsonNumber ? coerceInteger(item, false, 8) : undefined,
      );
      return bytes.includes(undefined) ? undefined : bytesToHex(Uint8Array.from(bytes, Number));
    }
    case "array":
      if (!Array.isArray(value) || (type.length ?? value.length) !== value.length) return undefined;
      return value.map((item) => coerceMessage(type.element, item));
    case "tuple":
      if (!isObject(value) || type.fields.some(({ name }) => !value.has(name))) return undefined;
      return type.fields.map(({ name, type }) => coerceMessage(type, value.get(name) ?? null));
  }
}

export function coerceMessage(type: DataType, value: Json): AbiValue {
  const coerced = coerce(type, value);
  if (coerced !== undefined) return coerced;
  const [expected, actual] = [formatType(type), formatJson(value)].map(quote);
  throw new ForgeError(`type mismatch: expected type ${expected}, got value with type ${actual}`);
}
