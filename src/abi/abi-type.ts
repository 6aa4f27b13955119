import type { Abi, AbiParameter } from "viem";
import { CupelError } from "../primitives/errors.js";
import { getOrInsert } from "../primitives/get-or-insert.js";
import { describeInput } from "./invalid-input.js";

export type AbiItem = Abi[number];
export type AbiError = Extract<AbiItem, { type: "error" }>;

export type AbiType =
  | { kind: "integer"; signed: boolean; bits: number }
  | { kind: "fixedBytes"; size: number }
  | { kind: "address" }
  | { kind: "bool" }
  | { kind: "bytes" }
  | { kind: "string" }
  | { kind: "array"; element: AbiType; length: number | undefined }
  | { kind: "tuple"; fields: Field[] };

export type Field = { name: string; type: AbiType };

/**
 * Integers are bigints, addresses and bytes are lower-case hex, tuples and arrays are arrays.
 * A string that is not UTF-8 stays as its bytes.
 */
export type AbiValue = bigint | boolean | string | Uint8Array | AbiValue[];

export const DEEPEST_TYPE = 32;

const parsed = new WeakMap<AbiParameter, AbiType>();

/** A parameter's type as a tree. Throws UNSUPPORTED for one that the ABI does not define. */
export function parseAbiType(param: AbiParameter): AbiType {
  return getOrInsert(parsed, param, () => readType(param.type, param, 0));
}

export function parseAbiFields(params: readonly AbiParameter[]): Field[] {
  return params.map((param) => ({ name: param.name ?? "", type: parseAbiType(param) }));
}

export function checkTypeDepth(depth: number): void {
  if (depth <= DEEPEST_TYPE) return;
  throw new CupelError("LIMIT_EXCEEDED", `A type may nest ${DEEPEST_TYPE} levels at most.`);
}

function readType(text: string, param: AbiParameter, depth: number): AbiType {
  checkTypeDepth(depth);
  const suffix = /\[([1-9]\d{0,8})?\]$/.exec(text);
  if (suffix) {
    const element = readType(text.slice(0, suffix.index), param, depth + 1);
    return { kind: "array", element, length: suffix[1] ? Number(suffix[1]) : undefined };
  }
  if (text === "tuple" && "components" in param && param.components.length > 0) {
    const fields = param.components.map((component) => ({
      name: component.name ?? "",
      type: readType(component.type, component, depth + 1),
    }));
    return { kind: "tuple", fields };
  }
  const type = elementaryType(text);
  if (type) return type;
  throw new CupelError(
    "UNSUPPORTED",
    `${describeInput(text)} is not an ABI type. Write a struct as its fields in brackets, such ` +
      "as (address,uint96), an enum as uint8 and a contract as address.",
  );
}

export function elementaryType(name: string): AbiType | undefined {
  if (name === "address" || name === "bool" || name === "bytes" || name === "string") {
    return { kind: name };
  }
  // An external function is its address and its selector.
  if (name === "function") return { kind: "fixedBytes", size: 24 };
  const [, base, digits] = /^(uint|int|bytes)([1-9]\d*)$/.exec(name) ?? [];
  const size = Number(digits);
  if (base === "bytes") return size <= 32 ? { kind: "fixedBytes", size } : undefined;
  if (base === undefined || size > 256 || size % 8 !== 0) return undefined;
  return { kind: "integer", signed: base === "int", bits: size };
}

/** The bytes that a type takes in place, or nothing if it is reached through an offset. */
export function staticSize(type: AbiType): number | undefined {
  if (type.kind === "bytes" || type.kind === "string") return undefined;
  if (type.kind === "array") {
    const size = staticSize(type.element);
    return size === undefined || type.length === undefined ? undefined : size * type.length;
  }
  if (type.kind !== "tuple") return 32;
  let total = 0;
  for (const field of type.fields) {
    const size = staticSize(field.type);
    if (size === undefined) return undefined;
    total += size;
  }
  return total;
}

/** A parameter's type as a signature spells it: `(address,uint96)[]`, never `tuple[]`. */
export function canonicalType(param: AbiParameter): string {
  if (!param.type.startsWith("tuple") || !("components" in param)) return param.type;
  return `(${param.components.map(canonicalType).join(",")})${param.type.slice("tuple".length)}`;
}

/** A distinct key for each field: its name where that is a plain one, else `argN`. */
export function getFieldKeys(fields: readonly { name?: string | undefined }[]): string[] {
  const names = new Set(fields.map((field) => field.name));
  const taken = new Set<string>();
  return fields.map(({ name = "" }, i) => {
    let key = name;
    if (!isIdentifier(name) || taken.has(name)) {
      key = `arg${i}`;
      while (names.has(key)) key += "_";
    }
    taken.add(key);
    return key;
  });
}

export function isIdentifier(name: string): boolean {
  return /^[A-Za-z_$][\w$]{0,255}$/.test(name) && name !== "__proto__";
}
