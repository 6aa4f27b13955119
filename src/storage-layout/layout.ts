import { type AbiType, type AbiValue, elementaryType } from "../abi/abi-type.js";
import { encodeValue, toContentBytes } from "../abi/encode.js";
import { formatTyped } from "../abi/format.js";
import { type Hex, keccak, wordToHex } from "../primitives/bytes.js";
import { CupelError } from "../primitives/errors.js";
import { getOrInsert } from "../primitives/get-or-insert.js";
import { sanitize } from "../primitives/sanitize.js";
import type { StorageItem, StorageLayout, StorageType } from "../project/types.js";
import { stringStep } from "./path.js";

/** Where a variable, or a part of one, is stored. The functions here are Solidity's layout rules. */
export type StorageLocation = {
  /** As `locateVariable` takes it back. It is sanitized. */
  path: string;
  slot: bigint;
  /** In bytes from the slot's low end. */
  offset: number;
  type: StorageType;
  layout: StorageLayout;
  /** The indexes into dynamic arrays on the way here, which only storage can tell are in range. */
  indexes: { array: string; lengthSlot: bigint; index: bigint }[];
  /** What was hashed to reach the last mapping entry on the way here: its key, then a slot. */
  preimage?: Hex;
};

export type StructMember = { name: string; location: StorageLocation };

export const DEEPEST_VARIABLE = 32;

export type StorageShape = "value" | "struct" | "array" | "mapping" | "bytes";

/** An offset into the code that stored it. An external one has an address too, and 24 bytes. */
export function isInternalFunction({ label, numberOfBytes, encoding }: StorageType): boolean {
  return label.startsWith("function") && encoding === "inplace" && numberOfBytes === "8";
}

export function getStorageShape(type: StorageType): StorageShape {
  if (type.encoding === "mapping" || type.encoding === "bytes") return type.encoding;
  if (type.base !== undefined) return "array";
  return type.members ? "struct" : "value";
}

export function typeIn(layout: StorageLayout, id: string | undefined): StorageType {
  const type = id !== undefined && Object.hasOwn(layout.types, id) ? layout.types[id] : undefined;
  if (!type || !/^[1-9]\d*$/.test(type.numberOfBytes)) throw malformed(`${id}`);
  if (getStorageShape(type) === "value" && Number(type.numberOfBytes) > 32)
    throw malformed(type.label);
  return type;
}

/** A layout may come from a repository's artifact, and so be anything. */
function malformed(name: string): CupelError {
  const message = `The storage layout is malformed at ${sanitize(name, 100)}. Delete the project's artifacts, or rebuild them.`;
  return new CupelError("READ_ERROR", message);
}

/** The ABI type that a value type, string or bytes is read as, if the layout tells. */
export function toAbiType(type: StorageType): AbiType | undefined {
  const name = type.underlying ?? type.label;
  if (name === "address payable" || name.startsWith("contract ")) return { kind: "address" };
  if (!name.startsWith("enum ")) return elementaryType(name);
  return { kind: "integer", signed: false, bits: 8 * Number(type.numberOfBytes) };
}

/** The state variables. Private ones of two base contracts can share a name; those get `#N`. */
export function listVariables(layout: StorageLayout): StorageLocation[] {
  const namesakes = new Map<string, StorageItem[]>();
  for (const item of layout.storage) getOrInsert(namesakes, item.label, () => []).push(item);
  return layout.storage.map((item) => {
    const group = namesakes.get(item.label) as StorageItem[];
    return {
      path: sanitize(item.label) + (group.length > 1 ? `#${group.indexOf(item) + 1}` : ""),
      slot: BigInt(item.slot),
      offset: item.offset,
      type: typeIn(layout, item.type),
      layout,
      indexes: [],
    };
  });
}

export function listMembers(struct: StorageLocation): StructMember[] {
  let end = 0n;
  return (struct.type.members ?? []).map((member) => {
    const name = sanitize(member.label);
    const slot = struct.slot + BigInt(member.slot);
    const type = typeIn(struct.layout, member.type);
    const start = 32n * BigInt(member.slot) + BigInt(member.offset);
    if (start < end) throw malformed(struct.type.label);
    end = start + BigInt(type.numberOfBytes);
    if (end > BigInt(struct.type.numberOfBytes)) throw malformed(struct.type.label);
    return { name, location: child(struct, name, type, slot, member.offset) };
  });
}

/** The members that a struct's value gives: a mapping has no value. */
export function listAssignableMembers(struct: StorageLocation): StructMember[] {
  return listMembers(struct).filter(({ location }) => getStorageShape(location.type) !== "mapping");
}

/** A fixed array's length; nothing for a dynamic one. */
export function fixedLength(type: StorageType): bigint | undefined {
  const digits = /\[(\d+)\]$/.exec(type.label)?.[1];
  return type.encoding === "inplace" && digits ? BigInt(digits) : undefined;
}

export function locateLength(array: StorageLocation): StorageLocation {
  return child(array, "length", wordType("uint256"), array.slot);
}

/** Small elements share a slot but never straddle two; larger ones take whole slots. */
export function getPacking(array: StorageLocation): { perSlot: bigint; slotsEach: bigint } {
  const element = typeIn(array.layout, array.type.base);
  const perSlot = 32n / BigInt(element.numberOfBytes);
  return { perSlot: perSlot > 1n ? perSlot : 1n, slotsEach: countSlots(element) };
}

export function locateElement(array: StorageLocation, index: bigint): StorageLocation {
  const type = typeIn(array.layout, array.type.base);
  const { perSlot, slotsEach } = getPacking(array);
  const isDynamic = array.type.encoding === "dynamic_array";
  const slot = (isDynamic ? dataSlot(array) : array.slot) + (index / perSlot) * slotsEach;
  const offset = Number((index % perSlot) * BigInt(type.numberOfBytes));
  const element = child(array, `${index}`, type, slot, offset);
  if (!isDynamic) return element;
  const check = { array: array.path, lengthSlot: array.slot, index };
  return { ...element, indexes: [...array.indexes, check] };
}

export function locateEntry(
  mapping: StorageLocation,
  keyType: AbiType,
  key: AbiValue,
): StorageLocation {
  const isUnpadded = keyType.kind === "string" || keyType.kind === "bytes";
  const encoded: Hex = isUnpadded ? toContentBytes(keyType, key) : encodeValue(keyType, key);
  const preimage: Hex = `${encoded}${wordToHex(mapping.slot).slice(2)}`;
  const isText = keyType.kind === "string" && typeof key === "string";
  const step = isText ? stringStep(key) : formatTyped(keyType, key);
  const type = typeIn(mapping.layout, mapping.type.value);
  return { ...child(mapping, step, type, BigInt(keccak(preimage))), preimage };
}

/** Where the contents of a dynamic array or a long string start. */
export function dataSlot({ slot }: StorageLocation): bigint {
  return BigInt(keccak(wordToHex(slot)));
}

/** One slot of the contents of a long string or bytes. */
export function locateChunk(bytes: StorageLocation, index: bigint): StorageLocation {
  const path = `${bytes.path} (from byte ${32n * index})`;
  return { ...bytes, path, slot: wrap(dataSlot(bytes) + index), type: wordType("bytes32") };
}

/** The bits of its slot that a value takes. */
export function getMask({ type, offset }: StorageLocation): bigint {
  return BigInt.asUintN(8 * Number(type.numberOfBytes), -1n) << BigInt(8 * offset);
}

export function countSlots(type: StorageType): bigint {
  return (BigInt(type.numberOfBytes) + 31n) / 32n;
}

export function wordType(label: "uint256" | "bytes32"): StorageType {
  return { label, encoding: "inplace", numberOfBytes: "32" };
}

/** Slot numbers wrap around, as they do in the EVM. */
export function wrap(slot: bigint): bigint {
  return BigInt.asUintN(256, slot);
}

function child(
  parent: StorageLocation,
  step: string,
  type: StorageType,
  slot: bigint,
  offset = 0,
): StorageLocation {
  return { ...parent, path: `${parent.path}.${step}`, slot: wrap(slot), offset, type };
}
