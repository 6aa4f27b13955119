import { decodeUtf8, decodeWord } from "../abi/decode.js";
import { byteLength, type Hex, hexToBuffer, wordToHex } from "../primitives/bytes.js";
import type { StorageLayout } from "../project/types.js";
import {
  countSlots,
  DEEPEST_VARIABLE,
  dataSlot,
  fixedLength,
  getPacking,
  getStorageShape,
  listMembers,
  listVariables,
  locateChunk,
  locateElement,
  locateEntry,
  locateLength,
  type StorageLocation,
  toAbiType,
  typeIn,
} from "./layout.js";
import { PROXY_LAYOUT } from "./proxy-slots.js";

/** What was hashed, by its Keccak-256 hash. */
export type Preimages = ReadonlyMap<bigint, Hex>;

/** A slot this close after a hash belongs to it; two hashes are never as close by chance. */
const REACH = 1n << 64n;

/**
 * The variables in a slot, low end first: several if they are packed, none if it cannot be named.
 * `decodeInSlot` gives each one's value from the slot's word.
 */
export function nameSlot(
  layout: StorageLayout,
  slot: bigint,
  preimages: Preimages,
): StorageLocation[] {
  return partsAt(listVariables(layout), slot, preimages, 0).flatMap((part) => {
    if (getStorageShape(part.type) === "mapping") return [];
    return getStorageShape(part.type) === "array" ? locateLength(part) : part;
  });
}

/** As `nameSlot`, for a slot of running code: it may have no known layout, or be a proxy's. */
export function nameUsedSlot(
  layout: StorageLayout | undefined,
  slot: bigint,
  preimages: Preimages,
): StorageLocation[] {
  const own = layout ? nameSlot(layout, slot, preimages) : [];
  return own.length > 0 ? own : nameSlot(PROXY_LAYOUT, slot, new Map());
}

/** The values in a slot, or the mapping, dynamic array or string that has it as its own. */
function partsAt(
  variables: StorageLocation[],
  slot: bigint,
  preimages: Preimages,
  depth: number,
): StorageLocation[] {
  const inPlace = variables.flatMap((variable) => partsWithin(variable, slot, 0));
  if (inPlace.length > 0 || depth > DEEPEST_VARIABLE) return inPlace;

  const preimage = preimages.get(slot);
  const origin = preimage
    ? { hash: slot, preimage }
    : (getOrigin(slot, preimages) ?? getOrigin(slot, constantHashes(variables, 0)));
  if (!origin || byteLength(origin.preimage) < 32) return [];
  const parentSlot = BigInt(`0x${origin.preimage.slice(-64)}`);
  const [parent] = partsAt(variables, parentSlot, preimages, depth + 1);
  if (!parent) return [];

  const key = origin.preimage.slice(0, -64) as Hex;
  const shape = getStorageShape(parent.type);
  if (shape === "mapping") {
    const entry = entryWithKey(parent, key);
    return entry ? partsWithin(entry, slot, 0) : [];
  }
  if (key !== "0x" || shape === "value") return [];
  const distance = slot - origin.hash;
  if (shape === "array") return elementsAt(parent, distance, slot, 0);
  return [locateChunk(parent, distance)];
}

function partsWithin(location: StorageLocation, slot: bigint, depth: number): StorageLocation[] {
  const distance = slot - location.slot;
  if (distance < 0n || distance >= countSlots(location.type) || depth > DEEPEST_VARIABLE) return [];
  if (fixedLength(location.type) !== undefined) return elementsAt(location, distance, slot, depth);
  if (getStorageShape(location.type) !== "struct") return [location];
  return listMembers(location).flatMap((member) => partsWithin(member.location, slot, depth + 1));
}

function elementsAt(
  array: StorageLocation,
  distance: bigint,
  slot: bigint,
  depth: number,
): StorageLocation[] {
  const { perSlot, slotsEach } = getPacking(array);
  const first = (distance / slotsEach) * perSlot;
  const end = fixedLength(array.type) ?? first + perSlot;
  return Array.from({ length: Number(perSlot) }, (_, i) => first + BigInt(i))
    .filter((index) => index < end)
    .flatMap((index) => partsWithin(locateElement(array, index), slot, depth + 1));
}

/** The entry whose key is hashed as these bytes, if the key's type has such a value. */
export function entryWithKey(mapping: StorageLocation, key: Hex): StorageLocation | undefined {
  const type = toAbiType(typeIn(mapping.layout, mapping.type.key)) ?? {
    kind: "fixedBytes",
    size: 32,
  };
  if (type.kind === "string") return locateEntry(mapping, type, decodeUtf8(hexToBuffer(key)));
  if (type.kind === "bytes") return locateEntry(mapping, type, key);
  const value = byteLength(key) === 32 ? decodeWord(type, BigInt(key)) : undefined;
  return value === undefined ? undefined : locateEntry(mapping, type, value);
}

function getOrigin(
  slot: bigint,
  preimages: Iterable<[bigint, Hex]>,
): { hash: bigint; preimage: Hex } | undefined {
  const lowest = slot - REACH;
  for (const [hash, preimage] of preimages) {
    if (hash <= slot && hash > lowest) return { hash, preimage };
  }
  return undefined;
}

/** The optimiser works out the hash of a fixed slot when it compiles, so no run ever shows it. */
function* constantHashes(locations: StorageLocation[], depth: number): Generator<[bigint, Hex]> {
  for (const location of locations) {
    const { encoding } = location.type;
    if (encoding === "dynamic_array" || encoding === "bytes") {
      yield [dataSlot(location), wordToHex(location.slot)];
    } else if (depth < 4) {
      const members = listMembers(location).map((member) => member.location);
      yield* constantHashes(members, depth + 1);
    }
  }
}
