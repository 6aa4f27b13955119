import type { Json } from "../../abi/format.js";
import type { Hex } from "../../primitives/bytes.js";
import { hexToBuffer, wordToHex } from "../../primitives/bytes.js";
import { toSlot } from "../../primitives/hex.js";
import { inert } from "../../primitives/sanitize.js";
import { chunkOf, type Location, maskOf, shapeOf } from "../../storage-layout/layout.js";
import { bytesHead, decodeInSlot, type Shown, showBytes } from "../../storage-layout/packed.js";
import { keyOf } from "../proof/get-proof.js";
import { MAX_SLOTS } from "../proof/proved-storage.js";
import type { Survey } from "./slot-namer.js";

/** A variable in a slot that is in use or, with no `variable`, what no variable accounts for. */
export type Entry = {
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
  entry: Entry;
  key: string;
  word: bigint;
  mask: bigint;
  location?: Location;
};

export const WHOLE_WORD = (1n << 256n) - 1n;

/** Variables in the order of declaration, then slots with no name. */
export function holdingsOf(survey: Survey): Holding[] {
  const { words } = survey.contents;
  const { variables } = survey.inventory;
  const unnamed = [...words.keys()].filter((key) => !variables.has(key)).sort();
  return [...variables.keys(), ...unnamed].flatMap((key) => {
    const word = words.get(key) ?? 0n;
    const slot = survey.slotOf(key);
    const place = {
      hashedSlot: `0x${key}` as Hex,
      ...(slot !== undefined && { slot: toSlot(slot) }),
    };
    const holdings = (variables.get(key) ?? []).map((location): Holding => {
      const names = { variable: location.path, type: inert(location.type.label) };
      const entry = { ...place, ...names, ...show(location, word, words), word: wordToHex(word) };
      return { entry, key, word, mask: maskOf(location), location };
    });
    const mask = holdings.reduce((rest, holding) => rest & ~holding.mask, WHOLE_WORD);
    if ((word & mask) === 0n) return holdings;
    const value = wordToHex(word & mask);
    return [
      ...holdings,
      { entry: { ...place, value, text: value, word: wordToHex(word) }, key, word, mask },
    ];
  });
}

function show(location: Location, word: bigint, words: Map<string, bigint>): Shown {
  const content = shapeOf(location.type) === "bytes" ? contentAt(location, word, words) : undefined;
  return content ? showBytes(location.type, content) : decodeInSlot(location, word);
}

/** The bytes of a string or bytes whose first slot is `word`, unless that is badly encoded. */
export function contentAt(
  location: Location,
  word: bigint,
  words: Map<string, bigint>,
): Buffer | undefined {
  const head = bytesHead(word);
  if (!head || head.content || head.length > 32 * MAX_SLOTS) return head?.content;
  const chunks = Array.from({ length: Math.ceil(Number(head.length) / 32) }, (_, i) =>
    hexToBuffer(wordToHex(words.get(keyOf(chunkOf(location, BigInt(i)).slot)) ?? 0n)),
  );
  return Buffer.concat(chunks).subarray(0, Number(head.length));
}
