import { isRecord } from "../decode/abi.js";
import { type AbiType, type Field, keysOf, type Value } from "../decode/abi-type.js";
import { parseElements, parseFields, parseValue } from "../decode/arguments.js";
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

/** An exact pattern for a wider integer would cost a model hundreds of tokens for each argument. */
const WIDEST_EXACT_BITS = 32;

export function schemaOf(type: AbiType): Schema {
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
      return { type: "array", items: schemaOf(element), ...size };
    }
    case "tuple": {
      const keys = argumentKeys(type.fields);
      const fields = type.fields.map((field, i) => [keys[i], schemaOf(field.type)]);
      const properties = Object.fromEntries(fields);
      return { type: "object", properties, required: keys, additionalProperties: false };
    }
  }
}

/** A value in the form of its schema. A tuple may also be an array, or use its declared names. */
export function readValue(type: AbiType, input: unknown, label: string): Value {
  if (type.kind === "array") {
    const elements = parseElements(input, label, type.length);
    return elements.map((element, i) => readValue(type.element, element, `${label}[${i}]`));
  }
  if (type.kind !== "tuple") return parseValue(type, input, label);
  const keys = argumentKeys(type.fields);
  const inputs = parseFields(keys, withSchemaKeys(type.fields, keys, input), label);
  return type.fields.map((field, i) => readValue(field.type, inputs[i], `${label}.${keys[i]}`));
}

/** Results name fields as they are declared, and can be passed back as they are. */
function withSchemaKeys(fields: Field[], keys: string[], input: unknown): unknown {
  if (!isRecord(input)) return input;
  const declared = keysOf(fields);
  const renamed = Object.entries(input).map(([given, value]) => {
    const key = keys.includes(given) ? undefined : keys[declared.indexOf(given)];
    return [key === undefined || Object.hasOwn(input, key) ? given : key, value];
  });
  return Object.fromEntries(renamed);
}

function integerSchema({ signed, bits }: { signed: boolean; bits: number }): Schema {
  const top = signed ? bits - 1 : bits;
  const size = 1n << BigInt(top);
  const isExact = bits <= WIDEST_EXACT_BITS;
  const upTo = (most: bigint): string =>
    isExact ? fromOneTo(`${most}`) : `[1-9][0-9]{0,${`${most}`.length - 1}}`;
  const negative = signed ? `|-(${upTo(size)})` : "";
  const range = isExact
    ? `${signed ? -size : 0} to ${size - 1n}`
    : `${signed ? `-2^${top}` : 0} to 2^${top} - 1`;
  return {
    type: "string",
    description: `${signed ? "int" : "uint"}${bits}, ${range}.`,
    pattern: `^(0|${upTo(size - 1n)}${negative})$`,
  };
}

/** Numbers that are shorter than the bound, then those that first fall below it at each digit. */
function fromOneTo(bound: string): string {
  const options = [`[1-9][0-9]{0,${bound.length - 2}}`];
  for (const [i, digit] of [...bound].entries()) {
    const rest = bound.length - i - 1;
    const [low, high] = [i === 0 ? 1 : 0, Number(digit) - (rest === 0 ? 0 : 1)];
    if (low > high) continue;
    options.push(`${bound.slice(0, i)}[${low}-${high}]${rest > 0 ? `[0-9]{${rest}}` : ""}`);
  }
  return options.join("|");
}
