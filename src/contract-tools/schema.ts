import { type AbiType, type AbiValue, type Field, getFieldKeys } from "../abi/abi-type.js";
import { parseElements, parseFields, parseValue } from "../abi/arguments.js";
import { isRecord } from "../primitives/json.js";
import { argumentKeys } from "./names.js";

/** The part of JSON Schema that every MCP client takes. */
export type Schema = {
  type: "string" | "boolean" | "array" | "object";
  description?: string;
  pattern?: string;
  items?: Schema;
  minItems?: number;
  maxItems?: number;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: false;
};

export function toJsonSchema(type: AbiType): Schema {
  switch (type.kind) {
    case "integer":
      return integerSchema(type);
    case "address":
      return { type: "string", pattern: "^0x[0-9a-fA-F]{40}$" };
    case "bool":
      return { type: "boolean" };
    case "fixedBytes":
      return { type: "string", pattern: `^0x[0-9a-fA-F]{${2 * type.size}}$` };
    case "bytes":
      return { type: "string", pattern: "^0x([0-9a-fA-F]{2})*$" };
    case "string":
      return { type: "string" };
    case "array": {
      const { element, length } = type;
      const size = length !== undefined && { minItems: length, maxItems: length };
      return { type: "array", items: toJsonSchema(element), ...size };
    }
    case "tuple": {
      const keys = argumentKeys(type.fields);
      const fields = type.fields.map((field, i) => [keys[i], toJsonSchema(field.type)]);
      const properties = Object.fromEntries(fields);
      return { type: "object", properties, required: keys, additionalProperties: false };
    }
  }
}

/** A value in the form of its schema. A tuple may also be an array, or use its declared names. */
export function parseSchemaValue(type: AbiType, input: unknown, label: string): AbiValue {
  if (type.kind === "array") {
    const elements = parseElements(input, label, type.length);
    return elements.map((element, i) => parseSchemaValue(type.element, element, `${label}[${i}]`));
  }
  if (type.kind !== "tuple") return parseValue(type, input, label);
  const keys = argumentKeys(type.fields);
  const inputs = parseFields(keys, withSchemaKeys(type.fields, keys, input), label);
  return type.fields.map((field, i) =>
    parseSchemaValue(field.type, inputs[i], `${label}.${keys[i]}`),
  );
}

/** Results name fields as they are declared, and can be passed back as they are. */
function withSchemaKeys(fields: Field[], keys: string[], input: unknown): unknown {
  if (!isRecord(input)) return input;
  const declared = getFieldKeys(fields);
  const renamed = Object.entries(input).map(([given, value]) => {
    const key = keys.includes(given) ? undefined : keys[declared.indexOf(given)];
    return [key === undefined || Object.hasOwn(input, key) ? given : key, value];
  });
  return Object.fromEntries(renamed);
}

function integerSchema({ signed, bits }: { signed: boolean; bits: number }): Schema {
  const top = signed ? bits - 1 : bits;
  const size = 1n << BigInt(top);
  const most = `${size - 1n}`;
  // Most arguments have 256 bits, and their exact pattern would cost a model 1,300 characters each.
  const positive =
    bits === 256
      ? `[1-9][0-9]{0,${most.length - 1}}`
      : `[1-9][0-9]{0,${most.length - 2}}|${upTo(most, 1)}`;
  const range =
    bits <= 32 ? `${signed ? -size : 0} to ${most}` : `${signed ? `-2^${top}` : 0} to 2^${top} - 1`;
  return {
    type: "string",
    description: `${signed ? "int" : "uint"}${bits}, ${range}.`,
    pattern: signed ? `^(0|-?(${positive})|-${size})$` : `^(0|${positive})$`,
  };
}

/** Matches as many digits as the bound has, if they do not pass it and start with `low` or more. */
function upTo(bound: string, low: number): string {
  const [digit, rest] = [Number(bound[0]), bound.slice(1)];
  if (rest === "") return `[${low}-${digit}]`;
  const level = `${digit}${upTo(rest, 0)}`;
  return digit > low ? `([${low}-${digit - 1}][0-9]{${rest.length}}|${level})` : level;
}
