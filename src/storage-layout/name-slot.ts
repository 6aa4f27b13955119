import { decodeText, decodeWord } from "../abi/decode.js";
import type { Hex } from "../primitives/bytes.js";
import { hexToBuffer, wordToHex } from "../primitives/bytes.js";
import { byteLength } from "../primitives/hex.js";
import type { StorageLayout } from "../project/types.js";
import {
  abiTypeOf,
  chunkOf,
  DEEPEST_VARIABLE,
  dataSlot,
  elementOf,
  entryOf,
  fixedLength,
  type Location,
  lengthOf,
  membersOf,
  packingOf,
  shapeOf,
  slotsOf,
  typeIn,
  variablesOf,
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
export function nameSlot(layout: StorageLayout, slot: bigint, preimages: Preimages): Location[] {
  return partsAt(variablesOf(layout), slot, preimages, 0).flatMap((part) => {
    if (shapeOf(part.type) === "mapping") return [];
    return shapeOf(part.type) === "array" ? lengthOf(part) : part;
  });
}

/** As `nameSlot`, for a slot of running code: it may have no known layout, or be a proxy's. */
export function nameUsedSlot(
  layout: StorageLayout | undefined,
  slot: bigint,
  preimages: Preimages,
): Location[] {
  const own = layout ? nameSlot(layout, slot, preimages) : [];
  return own.length > 0 ? own : nameSlot(PROXY_LAYOUT, slot, new Map());
}

/** The values in a slot, or the mapping, dynamic array or string that has it as its own. */
function partsAt(
  variables: Location[],
  slot: bigint,
  preimages: Preimages,
  depth: number,
): Location[] {
  const inPlace = variables.flatMap((variable) => partsWithin(variable, slot, 0));
  if (inPlace.length > 0 || depth > DEEPEST_VARIABLE) return inPlace;

  const preimage = preimages.get(slot);
  const origin = preimage
    ? { hash: slot, preimage }
    : (originOf(slot, preimages) ?? originOf(slot, constantHashes(variables, 0)));
  if (!origin || byteLength(origin.preimage) < 32) return [];
  const parentSlot = BigInt(`0x${origin.preimage.slice(-64)}`);
  const [parent] = partsAt(variables, parentSlot, preimages, depth + 1);
  if (!parent) return [];

  const key = origin.preimage.slice(0, -64) as Hex;
  const shape = shapeOf(parent.type);
  if (shape === "mapping") {
    const entry = entryWithKey(parent, key);
    return entry ? partsWithin(entry, slot, 0) : [];
  }
  if (key !== "0x" || shape === "value") return [];
  const distance = slot - origin.hash;
  if (shape === "array") return elementsAt(parent, distance, slot, 0);
  return [chunkOf(parent, distance)];
}

function partsWithin(location: Location, slot: bigint, depth: number): Location[] {
  const distance = slot - location.slot;
  if (distance < 0n || distance >= slotsOf(location.type) || depth > DEEPEST_VARIABLE) return [];
  if (fixedLength(location.type) !== undefined) return elementsAt(location, distance, slot, depth);
  if (shapeOf(location.type) !== "struct") return [location];
  return membersOf(location).flatMap((member) => partsWithin(member.location, slot, depth + 1));
}

function elementsAt(array: Location, distance: bigint, slot: bigint, depth: number): Location[] {
  const { perSlot, slotsEach } = packingOf(array);
  const first = (distance / slotsEach) * perSlot;
  const end = fixedLength(array.type) ?? first + perSlot;
  return Array.from({ length: Number(perSlot) }, (_, i) => first + BigInt(i))
    .filter((index) => index < end)
    .flatMap((index) => partsWithin(elementOf(array, index), slot, depth + 1));
}

/** The entry whose key is hashed as these bytes, if the key's type has such a value. */
export function entryWithKey(mapping: Location, key: Hex): Location | undefined {
  const type = abiTypeOf(typeIn(mapping.layout, mapping.type.key)) ?? {
    kind: "fixedBytes",
    size: 32,
  };
  if (type.kind === "string") return entryOf(mapping, type, decodeText(hexToBuffer(key)));
  if (type.kind === "bytes") return entryOf(mapping, type, key);
  const value = byteLength(key) === 32 ? decodeWord(type, BigInt(key)) : undefined;
  return value === undefined ? undefined : entryOf(mapping, type, value);
}

function originOf(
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
function* constantHashes(locations: Location[], depth: number): Generator<[bigint, Hex]> {
  for (const location of locations) {
    const { encoding } = location.type;
    if (encoding === "dynamic_array" || encoding === "bytes") {
      yield [dataSlot(location), wordToHex(location.slot)];
    } else if (depth < 4) {
      const members = membersOf(location).map((member) => member.location);
      yield* constantHashes(members, depth + 1);
    }
  }
}
