// What forge calls a slot in a state diff, and what it reads in it.
import { elementaryType } from "../../abi/abi-type.js";
import { decodeWord } from "../../abi/decode.js";
import {
  type Address,
  bytesToHex,
  checksumAddress,
  hexToBuffer,
  wordToHex,
} from "../../primitives/bytes.js";
import type { StorageType } from "../../project/types.js";
import {
  countSlots,
  DEEPEST_VARIABLE,
  dataSlot,
  fixedLength,
  getStorageShape,
  listMembers,
  type StorageLocation,
  typeIn,
} from "../../storage-layout/layout.js";
import { bytesHead } from "../../storage-layout/packed.js";
import type { Mappings } from "./mappings.js";

export type SlotChange = { before: bigint; after: bigint };

/** In the order of forge's JSON. */
export type SlotName = {
  label: string;
  type: string;
  offset: number;
  slot: string;
  members?: SlotName[];
  decoded?: { previousValue: string; newValue: string };
  key?: string;
  keys?: string[];
};

/** `valueType` is what the text form gives as its type. */
export type NamedSlot = { name: SlotName; valueType: string };

type Context = { slot: bigint; changes: ReadonlyMap<bigint, SlotChange> };

/** forge reads no more of a long string. */
const MAX_CHUNKS = 256n;

function formatWord(label: string, word: bigint): string | undefined {
  const type = elementaryType(label);
  const value = type && decodeWord(type, word);
  if (value === undefined) return undefined;
  return type?.kind === "address" ? checksumAddress(value as Address) : `${value}`;
}

function decode(format: (side: keyof SlotChange) => string | undefined): Pick<SlotName, "decoded"> {
  const [previousValue, newValue] = [format("before"), format("after")];
  return previousValue === undefined || newValue === undefined
    ? {}
    : { decoded: { previousValue, newValue } };
}

function readBytes(
  location: StorageLocation,
  { changes }: Context,
  side: keyof SlotChange,
): string {
  const { length = 0n, content } = bytesHead(changes.get(location.slot)?.[side] ?? 0n) ?? {};
  const chunks = Array.from({ length: content ? 0 : Number(countChunks(length)) }, (_, index) => {
    const word = changes.get(dataSlot(location) + BigInt(index))?.[side];
    return hexToBuffer(word === undefined ? "0x" : wordToHex(word));
  });
  const bytes = content ?? Buffer.concat(chunks).subarray(0, Number(length));
  return location.type.label === "string"
    ? JSON.stringify(`${bytes}`).slice(1, -1)
    : bytesToHex(bytes);
}

function countChunks(length: bigint): bigint {
  const chunks = (length + 31n) / 32n;
  return chunks < MAX_CHUNKS ? chunks : MAX_CHUNKS;
}

function nameValue(
  label: string,
  location: StorageLocation,
  context: Context,
  valueType: string,
): NamedSlot {
  const change = context.changes.get(context.slot) as SlotChange;
  const decoded = /^(string|bytes)$/.test(valueType)
    ? decode((side) => readBytes({ ...location, slot: context.slot }, context, side))
    : decode((side) => formatWord(valueType.replace(/\[\d+\]/g, ""), change[side]));
  const { type, offset } = location;
  return {
    name: { label, type: type.label, offset, slot: `${context.slot}`, ...decoded },
    valueType,
  };
}

/** A struct that fits one slot is given with its members. */
function namePacked(label: string, struct: StorageLocation, context: Context): NamedSlot {
  const change = context.changes.get(context.slot) as SlotChange;
  const slot = `${context.slot}`;
  const members = listMembers(struct)
    .filter(({ location }) => elementaryType(location.type.label))
    .map(({ name, location: { type, offset } }) => {
      const read = (word: bigint): bigint =>
        BigInt.asUintN(8 * Number(type.numberOfBytes), word >> BigInt(8 * offset));
      const decoded = decode((side) => formatWord(type.label, read(change[side])));
      return { label: name, type: type.label, offset, slot, ...decoded };
    });
  const name = { label, type: struct.type.label, offset: struct.offset, slot, members };
  return { name, valueType: `(${members.map(({ type }) => type)})` };
}

/** As forge counts them, an element takes a whole slot. */
function formatIndexes({ layout, type }: StorageLocation, distance: bigint): string {
  const width = fixedLength(typeIn(layout, type.base));
  return width === undefined ? `[${distance}]` : `[${distance / width}][${distance % width}]`;
}

/** Whether forge can parse its name, which that of an enum, a contract or a struct it cannot. */
function isPlain({ label }: StorageType): boolean {
  return elementaryType(label.replace(/\[\d*\]/g, "")) !== undefined;
}

function nameInPlace(
  label: string,
  location: StorageLocation,
  context: Context,
  depth = 0,
): NamedSlot | undefined {
  const { type } = location;
  const distance = context.slot - location.slot;
  if (distance < 0n || distance >= countSlots(type) || depth > DEEPEST_VARIABLE) return undefined;
  if (getStorageShape(type) === "struct") {
    if (countSlots(type) === 1n) return namePacked(label, location, context);
    return listMembers(location)
      .map((member) => nameInPlace(`${label}.${member.name}`, member.location, context, depth + 1))
      .find(Boolean);
  }
  if (!isPlain(type)) return undefined;
  const indexes =
    fixedLength(type) !== undefined && depth === 0 ? formatIndexes(location, distance) : "";
  return nameValue(label + indexes, location, context, type.label);
}

function nameEntry(
  mapping: StorageLocation,
  context: Context,
  { entries }: Mappings,
): NamedSlot | undefined {
  const words: bigint[] = [];
  for (let { slot } = context; slot !== mapping.slot; ) {
    const entry = entries.get(slot);
    if (!entry || words.length > DEEPEST_VARIABLE) return undefined;
    words.unshift(entry.key);
    slot = entry.parent;
  }
  const keyTypes: string[] = [];
  let { type } = mapping;
  for (
    ;
    type.encoding === "mapping" && keyTypes.length < DEEPEST_VARIABLE;
    type = typeIn(mapping.layout, type.value)
  ) {
    keyTypes.push(typeIn(mapping.layout, type.key).label);
  }
  if (keyTypes.length === 0 || words.length === 0) return undefined;
  const keys = words.map((word, i) => formatWord(keyTypes[i] ?? "", word) ?? wordToHex(word));
  const label = `${mapping.path}${keys.map((key) => `[${key}]`).join("")}`;
  const { name, valueType } = nameValue(
    label,
    mapping,
    context,
    isPlain(type) ? type.label : "bytes",
  );
  return { name: { ...name, ...(keys.length > 1 ? { keys } : { key: keys[0] }) }, valueType };
}

function nameChunk(bytes: StorageLocation, context: Context): NamedSlot | undefined {
  const head = bytesHead(context.changes.get(bytes.slot)?.after ?? 0n);
  if (getStorageShape(bytes.type) !== "bytes" || !head || head.content) return undefined;
  const index = context.slot - dataSlot(bytes);
  if (index < 0n || index * 32n >= head.length) return undefined;
  return nameValue(`${bytes.path}[${index}]`, bytes, context, "bytes32");
}

/** `changes` are those of the slot's account. */
export function nameChangedSlot(
  variables: StorageLocation[],
  context: Context,
  mappings: Mappings,
): NamedSlot | undefined {
  for (const variable of variables) {
    const named =
      nameInPlace(variable.path, variable, context) ??
      nameEntry(variable, context, mappings) ??
      nameChunk(variable, context);
    if (named) return named;
  }
  return undefined;
}
