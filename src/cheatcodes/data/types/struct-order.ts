// The order of a struct's fields, which forge takes from the project's sources where it can.

import { getOrInsert } from "../../../primitives/get-or-insert.js";
import type { Vm } from "../../vm.js";
import { ForgeError, orNothing } from "../forge-error.js";
import { type DataType, readDefinitions, resolveType } from "./data-type.js";
import type { StructDefinitions } from "./struct-definitions.js";

const NO_STRUCTS: StructDefinitions = new Map();

const byFields = new WeakMap<StructDefinitions, Map<string, string[]>>();

function getStructs({ options }: Vm): StructDefinitions {
  return options.structs ?? NO_STRUCTS;
}

function identify(fields: string[]): string {
  return JSON.stringify([...fields].sort());
}

/** The fields of the first struct that has just these. */
export function findFieldOrder(vm: Vm, keys: string[]): string[] | undefined {
  const structs = getStructs(vm);
  const index = getOrInsert(
    byFields,
    structs,
    () => new Map([...structs.values()].reverse().map((fields) => [identify(fields), fields])),
  );
  return index.get(identify(keys));
}

function findStruct(structs: StructDefinitions, name: string): string[] | undefined {
  if (structs.has(name)) return structs.get(name);
  const namesakes = [...structs].filter(([whole]) => whole.split(".")[1] === name);
  if (namesakes.length <= 1) return namesakes[0]?.[1];
  throw new ForgeError(
    `there are several structs with the same name. Use \`<contract_name>.${name}\` instead.`,
  );
}

function reorder(type: DataType, structs: StructDefinitions): DataType {
  if (type.kind === "array") return { ...type, element: reorder(type.element, structs) };
  if (type.kind !== "tuple") return type;
  const order = type.struct === undefined ? undefined : findStruct(structs, type.struct);
  const fields = order?.map((name) => {
    const field = type.fields.findLast((one) => one.name === name);
    if (field) return field;
    throw new ForgeError(
      `mismatch between struct definition and type description: field '${name}' not found in provided type for struct '${type.struct}'`,
    );
  });
  const reordered = (fields ?? type.fields).map((one) => ({
    ...one,
    type: reorder(one.type, structs),
  }));
  return { ...type, fields: reordered };
}

/** The `typeDescription` of `parseJsonType` and its kin. */
export function parseTypeDescription(vm: Vm, description: string): DataType {
  const plain = orNothing(() => resolveType(description));
  if (plain) return plain;
  const definitions = readDefinitions(description);
  const [first] = definitions.keys();
  if (first !== undefined) return reorder(resolveType(first, definitions), getStructs(vm));
  throw new ForgeError(
    "type description should be a valid Solidity type or a EIP712 `encodeType` string",
  );
}
