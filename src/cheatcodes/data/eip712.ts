import type { AbiValue } from "../../abi/abi-type.js";

import { encodeValue, toContentBytes } from "../../abi/encode.js";
import { type Hex, keccak, keccakText } from "../../primitives/bytes.js";
import { getOrInsert } from "../../primitives/get-or-insert.js";
import { portable } from "../../project/sources/paths.js";
import type { Vm } from "../vm.js";
import { getFileAccess } from "./files/entries.js";
import { locate } from "./files/locate.js";
import { getContent } from "./files/read-write.js";
import { ForgeError, inContext, quote, reverting } from "./forge-error.js";
import type { Json } from "./json/json-value.js";
import { coerceMessage, readTypedData } from "./json/typed-data.js";
import {
  type DataType,
  findElementary,
  missingType,
  readDefinitions,
  resolveType,
  type TypeDefinitions,
} from "./types/data-type.js";

import { decodeData } from "./types/decode-data.js";

const DOMAIN_FIELDS = [
  { name: "name", type: "string" },
  { name: "version", type: "string" },
  { name: "chainId", type: "uint256" },
  { name: "verifyingContract", type: "address" },
  { name: "salt", type: "bytes32" },
];

function listStructsUsed(fields: { type: string }[]): string[] {
  return fields
    .map(({ type }) => type.replace(/\[.*/s, ""))
    .filter((name) => !findElementary(name));
}

/** EIP-712's `encodeType`. */
function encodeType(primary: string, definitions: TypeDefinitions): string {
  const encoded = new Map<string, string>();
  const reached = new Set([primary]);
  for (const name of reached) {
    const fields = definitions.get(name);
    if (!fields) throw missingType(name);
    encoded.set(name, `${name}(${fields.map((field) => `${field.type} ${field.name}`)})`);
    for (const used of listStructsUsed(fields)) reached.add(used);
  }
  return [primary, ...[...reached].slice(1).sort()].map((name) => encoded.get(name)).join("");
}

/** The primary type is the one that no other uses. */
function canonicalize(text: string): string {
  const definitions = readDefinitions(text);
  const used = new Set([...definitions.values()].flatMap(listStructsUsed));
  const unused = [...definitions.keys()].filter((name) => !used.has(name)).sort();
  const [primary] = unused;
  if (primary === undefined) throw missingType("primary component");
  if (unused.length > 1) throw missingType(`primary component: ${unused.join(", ")}`);
  // forge refuses a type that holds itself, though EIP-712 does not.
  resolveType(primary, definitions);
  return encodeType(primary, definitions);
}

/** From the constants that `forge bind-json` writes. */
function findBinding(vm: Vm, given: string, wanted: string): string {
  const { path, name } = locate(vm, given, "read");
  const text = inContext(`failed to read from ${quote(name)}`, () =>
    getContent(vm, path).toString(),
  );
  const lines = text.matchAll(/^[ \t]*string constant schema_(\w+) *= *"(.*)";[ \t]*$/gm);
  const bindings = new Map([...lines].map(([, struct, definition]) => [struct, definition]));
  const found = bindings.get(wanted);
  if (found !== undefined) return found;
  const list = [...bindings.keys()].map((struct) => ` - ${struct}\n`).join("");
  const file = portable(getFileAccess(vm).root, name);
  throw new ForgeError(
    `'${wanted}' not found in '${file}'.${list && `\nAvailable bindings:\n${list}`}`,
  );
}

function findDefinition(vm: Vm, nameOrDefinition: string): string {
  if (nameOrDefinition.includes("(")) return canonicalize(nameOrDefinition);
  return findBinding(vm, getFileAccess(vm).bindings, nameOrDefinition);
}

function hashWords(words: Hex[]): Hex {
  return keccak(`0x${words.map((word) => word.slice(2)).join("")}`);
}

function hashStruct(definitions: TypeDefinitions, primary: DataType, whole: AbiValue): Hex {
  const typeHashes = new Map<string, Hex>();
  const toWord = (type: DataType, value: AbiValue): Hex => {
    const items = value as AbiValue[];
    if (type.kind === "array") return hashWords(items.map((item) => toWord(type.element, item)));
    if (type.kind === "bytes" || type.kind === "string") return keccak(toContentBytes(type, value));
    if (type.kind !== "tuple") return encodeValue(type, value);
    const { struct = "", fields } = type;
    const typeHash = getOrInsert(typeHashes, struct, () =>
      keccakText(encodeType(struct, definitions)),
    );
    return hashWords([
      typeHash,
      ...fields.map((field, i) => toWord(field.type, items[i] as AbiValue)),
    ]);
  };
  return toWord(primary, whole);
}

function hashEncoded(
  definition: string,
  data: Hex,
  primary = definition.replace(/\(.*/s, ""),
): Hex {
  const definitions = readDefinitions(definition);
  const context = `Failed to resolve EIP-712 primary type '${primary}'`;
  const type = inContext(context, () => resolveType(primary, definitions));
  try {
    return hashStruct(definitions, type, decodeData(type, data));
  } catch (error) {
    if (!(error instanceof ForgeError)) throw error;
    throw new ForgeError(
      `Failed to ABI decode using resolved_sol_type directly for '${primary}': ${error.message}.`,
    );
  }
}

export const EIP712 = reverting({
  "eip712HashType(string)(bytes32)": (vm, type: string) => keccakText(findDefinition(vm, type)),
  "eip712HashType(string,string)(bytes32)": (vm, path: string, name: string) =>
    keccakText(findBinding(vm, path, name)),
  "eip712HashStruct(string,bytes)(bytes32)": (vm, type: string, data: Hex) =>
    hashEncoded(findDefinition(vm, type), data),
  "eip712HashStruct(string,string,bytes)(bytes32)": (vm, path: string, name: string, data: Hex) =>
    hashEncoded(findBinding(vm, path, name), data, name),
  "eip712HashTypedData(string)(bytes32)": (_vm, json: string) => {
    const { definitions, primaryType, domain, message } = readTypedData(json);
    const hash = (types: TypeDefinitions, name: string, value: Json): Hex => {
      const type = resolveType(name, types);
      return hashStruct(types, type, coerceMessage(type, value));
    };
    const fields = DOMAIN_FIELDS.filter(({ name }) => (domain.get(name) ?? null) !== null);
    const separator = hash(new Map([["EIP712Domain", fields]]), "EIP712Domain", domain);
    if (primaryType === "EIP712Domain") return hashWords(["0x1901", separator]);
    return hashWords(["0x1901", separator, hash(definitions, primaryType, message)]);
  },
});
