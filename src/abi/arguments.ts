import type { AbiParameter } from "viem";
import { CupelError } from "../primitives/errors.js";
import { isRecord } from "../primitives/json.js";
import { didYouMean } from "../primitives/nearest.js";
import { sanitize } from "../primitives/sanitize.js";
import { count } from "../primitives/wording.js";
import {
  type AbiType,
  type AbiValue,
  canonicalType,
  type Field,
  getFieldKeys,
  parseAbiFields,
} from "./abi-type.js";
import { describeInput, refuse } from "./invalid-input.js";
import { parseAddress, parseBoolean, parseBytes, parseInteger } from "./values.js";

/** Turns what a user typed into values of the parameters' types. `callee` is named in errors. */
export function parseArguments(
  params: readonly AbiParameter[],
  args: readonly unknown[] = [],
  callee = "The function",
): AbiValue[] {
  if (args.length !== params.length) {
    const expected = params.map((param) => `${canonicalType(param)} ${param.name ?? ""}`.trim());
    const list = params.length > 0 ? ` (${sanitize(expected.join(", "), 600)})` : "";
    throw new CupelError(
      "INVALID_ARGUMENT",
      `${callee} takes ${count(params.length, "argument")}${list}, but args has ${args.length}.`,
    );
  }
  return parseAbiFields(params).map(({ name, type }, i) => {
    const label = name === "" ? `args[${i}]` : `args[${i}] (${sanitize(name, 80)})`;
    return parseValue(type, args[i], label);
  });
}

export function parseValue(type: AbiType, input: unknown, label: string): AbiValue {
  switch (type.kind) {
    case "integer":
      return parseInteger(input, label, type);
    case "address":
      return parseAddress(input, label);
    case "bool":
      return parseBoolean(input, label);
    case "fixedBytes":
      return parseBytes(input, label, type);
    case "bytes":
      return parseBytes(input, label);
    case "string":
      if (typeof input !== "string") throw refuse(label, input, "is not text. Put it in quotes.");
      if (/\p{Cs}/u.test(input)) throw refuse(label, input, "holds half of a Unicode character.");
      return input;
    case "array":
      return parseElements(input, label, type.length).map((element, i) =>
        parseValue(type.element, element, `${label}[${i}]`),
      );
    case "tuple":
      return parseTuple(type.fields, input, label);
  }
}

export function parseElements(input: unknown, label: string, length?: number): unknown[] {
  if (!Array.isArray(input)) {
    throw refuse(label, input, "is not a list. Give a JSON array, not in quotes.");
  }
  if (length !== undefined && input.length !== length) {
    throw refuse(label, input, `should have ${count(length, "element")}.`);
  }
  return input;
}

function parseTuple(fields: Field[], input: unknown, label: string): AbiValue[] {
  const keys = getFieldKeys(fields);
  const inputs = parseFields(keys, input, label);
  return fields.map(({ type }, i) => parseValue(type, inputs[i], `${label}.${keys[i]}`));
}

/** A tuple's inputs in declared order, from an array or from an object that names every field. */
export function parseFields(keys: string[], input: unknown, label: string): unknown[] {
  const form = `Give ${count(keys.length, "field")}, in order or by name: ${keys.join(", ")}.`;
  if (Array.isArray(input) && input.length === keys.length) return input;
  if (!isRecord(input)) throw refuse(label, input, `is not the tuple expected. ${form}`);
  const stray = Object.keys(input).find((key) => !keys.includes(key));
  if (stray !== undefined) {
    const message = `${label} has no field ${describeInput(stray)}.${didYouMean(stray, keys)}`;
    throw new CupelError("INVALID_ARGUMENT", `${message} ${form}`);
  }
  const missing = keys.filter((key) => !Object.hasOwn(input, key));
  if (missing.length > 0) {
    throw new CupelError("INVALID_ARGUMENT", `${label} lacks ${missing.join(", ")}. ${form}`);
  }
  return keys.map((key) => input[key]);
}

/**
 * Whether an input has a type's shape, whatever its digits say. Overloads are told apart by this
 * alone: were a failed parse to count, a mistyped address would quietly choose `f(uint256)`.
 */
export function hasShape(type: AbiType, input: unknown): boolean {
  if (type.kind === "array") {
    if (!Array.isArray(input) || input.length !== (type.length ?? input.length)) return false;
    return input.every((element) => hasShape(type.element, element));
  }
  if (type.kind === "tuple") {
    if (typeof input !== "object" || input === null) return false;
    const keys = getFieldKeys(type.fields);
    const inputs = isRecord(input) ? keys.map((key) => input[key]) : (input as unknown[]);
    if (Object.keys(input).length !== keys.length) return false;
    return type.fields.every((field, i) => hasShape(field.type, inputs[i]));
  }
  if (typeof input === "boolean") return type.kind === "bool";
  if (typeof input === "number" || typeof input === "bigint") return type.kind === "integer";
  if (typeof input !== "string") return false;
  return type.kind !== "bool" || /^(true|false)$/i.test(input.trim());
}
