import type { Json } from "../../abi/format.js";
import { type Hex, hexToBuffer, MAX_WORD, toSlot, wordToHex } from "../../primitives/bytes.js";
import { sanitize } from "../../primitives/sanitize.js";
import {
  getMask,
  getStorageShape,
  locateChunk,
  type StorageLocation,
} from "../../storage-layout/layout.js";
import {
  bytesHead,
  decodeInSlot,
  formatStoredBytes,
  type Shown,
} from "../../storage-layout/packed.js";
import { toTrieKey } from "../proof/get-proof.js";
import { MAX_SLOTS } from "../proof/proved-storage.js";
import type { SlotNamer } from "./slot-namer.js";

/** A variable in a slot that is in use or, with no `variable`, what no variable accounts for. */
export type StorageEntry = {
  hashedSlot: Hex;
  slot?: Hex;
  variable?: string;
  type?: string;
  value: Json;
  /** The value on one line. */
  text: string;
  /** The whole slot. */
  word: Hex;
};

/** An entry with its place: the slot's hash, and the bits of the slot that it stands for. */
export type Holding = {
  entry: StorageEntry;
  key: string;
  word: bigint;
  mask: bigint;
  location?: StorageLocation;
};

/** Variables in the order of declaration, then slots with no name. */
export function listHoldings(namer: SlotNamer): Holding[] {
  const { words } = namer.contents;
  const { variables } = namer.inventory;
  const unnamed = [...words.keys()].filter((key) => !variables.has(key)).sort();
  return [...variables.keys(), ...unnamed].flatMap((key) => {
    const word = words.get(key) ?? 0n;
    const slot = namer.getSlot(key);
    const place = {
      hashedSlot: `0x${key}` as Hex,
      ...(slot !== undefined && { slot: toSlot(slot) }),
    };
    const holdings = (variables.get(key) ?? []).map((location): Holding => {
      const names = { variable: location.path, type: sanitize(location.type.label) };
      const entry = { ...place, ...names, ...show(location, word, words), word: wordToHex(word) };
      return { entry, key, word, mask: getMask(location), location };
    });
    const mask = holdings.reduce((rest, holding) => rest & ~holding.mask, MAX_WORD);
    if ((word & mask) === 0n) return holdings;
    const value = wordToHex(word & mask);
    return [
      ...holdings,
      { entry: { ...place, value, text: value, word: wordToHex(word) }, key, word, mask },
    ];
  });
}

function show(location: StorageLocation, word: bigint, words: Map<string, bigint>): Shown {
  const content =
    getStorageShape(location.type) === "bytes" ? contentAt(location, word, words) : undefined;
  return content ? formatStoredBytes(location.type, content) : decodeInSlot(location, word);
}

/** The bytes of a string or bytes whose first slot is `word`, unless that is badly encoded. */
export function contentAt(
  location: StorageLocation,
  word: bigint,
  words: Map<string, bigint>,
): Buffer | undefined {
  const head = bytesHead(word);
  if (!head || head.content || head.length > 32 * MAX_SLOTS) return head?.content;
  const chunks = Array.from({ length: Math.ceil(Number(head.length) / 32) }, (_, i) =>
    hexToBuffer(wordToHex(words.get(toTrieKey(locateChunk(location, BigInt(i)).slot)) ?? 0n)),
  );
  return Buffer.concat(chunks).subarray(0, Number(head.length));
}
