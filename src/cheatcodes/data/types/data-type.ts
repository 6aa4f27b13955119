// The types that cheatcodes are told of in text: `(uint256,string)[]`, or EIP-712's `Mail(address to)`.

import { type AbiType, checkTypeDepth, elementaryType } from "../../../abi/abi-type.js";
import { CupelError } from "../../../primitives/errors.js";
import { ForgeError } from "../forge-error.js";

export type DataField = { name: string; type: DataType };

/** An `AbiType` whose tuples may be structs. */
export type DataType =
  | Exclude<AbiType, { kind: "array" | "tuple" }>
  | { kind: "array"; element: DataType; length: number | undefined }
  | { kind: "tuple"; fields: DataField[]; struct?: string };

/** Structs by name, with the types of their fields as written. */
export type TypeDefinitions = ReadonlyMap<string, { name: string; type: string }[]>;

/** Structs that each hold the next one twice would have no end of them. */
const MAX_PARTS = 10_000;

const ALIASES = new Map([
  ["uint", "uint256"],
  ["int", "int256"],
]);

export function findElementary(name: string): DataType | undefined {
  // To forge, `Library.Name` is an enum.
  if (/^[\w$]+\.[\w$]+$/.test(name)) return { kind: "integer", signed: false, bits: 8 };
  return elementaryType(ALIASES.get(name) ?? name) as DataType | undefined;
}

export function formatType(type: DataType): string {
  switch (type.kind) {
    case "integer":
      return `${type.signed ? "int" : "uint"}${type.bits}`;
    case "fixedBytes":
      return `bytes${type.size}`;
    case "array":
      return `${formatType(type.element)}[${type.length ?? ""}]`;
    case "tuple": {
      const types = type.fields.map((field) => formatType(field.type));
      return `(${types.join(",")}${types.length === 1 ? "," : ""})`;
    }
    default:
      return type.kind;
  }
}

/** Splits at the commas that no bracket encloses. */
function splitList(text: string): string[] {
  const items: string[] = [];
  let depth = 0;
  let start = 0;
  for (const { 0: mark, index } of text.matchAll(/[(),]/g)) {
    if (mark !== ",") depth += mark === "(" ? 1 : -1;
    if (mark !== "," || depth !== 0) continue;
    items.push(text.slice(start, index));
    start = index + 1;
  }
  return [...items, text.slice(start)].filter((item, i) => item.trim() || i < items.length);
}

/** What follows the last whole definition is ignored, as forge ignores it. */
export function readDefinitions(text: string): TypeDefinitions {
  const definitions = new Map<string, { name: string; type: string }[]>();
  for (const [, struct = "", body = ""] of text.matchAll(/([^(]*)\(([^()]*)\)/gy)) {
    const fields = splitList(body).map((field) => {
      const words = field.trim().split(/\s+/);
      return { type: words.slice(0, -1).join(""), name: words.at(-1) ?? "" };
    });
    if (fields.some(({ type }) => !/^[\w$.:]+(\[\d*\])*$/.test(type))) break;
    definitions.set(struct.trim(), fields);
  }
  return definitions;
}

export function missingType(name: string): ForgeError {
  return new ForgeError(`missing type in type resolution: ${name}`);
}

export function resolveType(text: string, definitions: TypeDefinitions = new Map()): DataType {
  let parts = 0;
  const resolve = (written: string, within: string[]): DataType => {
    checkTypeDepth(within.length);
    if (++parts > MAX_PARTS)
      throw new CupelError("LIMIT_EXCEEDED", `A type may have ${MAX_PARTS} parts at most.`);
    const name = written.trim();
    const suffix = /\[([1-9]\d{0,8})?\]$/.exec(name);
    if (suffix) {
      const element = resolve(name.slice(0, suffix.index), [...within, ""]);
      return { kind: "array", element, length: suffix[1] ? Number(suffix[1]) : undefined };
    }
    const list = /^(?:tuple)?\((.*)\)$/s.exec(name)?.[1];
    const elementary = findElementary(name);
    if (elementary) return elementary;
    const fields =
      list === undefined
        ? definitions.get(name)
        : splitList(list).map((type) => ({ name: "", type }));
    if (!fields) throw missingType(name);
    if (within.includes(name)) throw new ForgeError(`circular dependency: ${text}`);
    const resolved = fields.map((field) => ({
      ...field,
      type: resolve(field.type, [...within, name]),
    }));
    return { kind: "tuple", fields: resolved, ...(list === undefined && { struct: name }) };
  };
  return resolve(text, []);
}
