import { isUtf8 } from "node:buffer";
import { bytesToHex, checksumAddress, type Hex, wordToHex } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import type { StorageLayout, StorageType } from "../../project/types.js";
import { getStorageShape, type StorageLocation, toAbiType } from "../../storage-layout/layout.js";
import type { StorageDump } from "../dump.js";
import { contentAt, type Holding } from "../storage/entries.js";
import { Expectations } from "../storage/expectations.js";
import { quoted, typescriptComment } from "./source-text.js";

/** A value, and how TypeScript writes it. */
export type ScaffoldLiteral = { value: unknown; source: string };

/**
 * A line for every value in storage. Each is encoded again, and a slot that its variables do not
 * give back bit for bit is asserted whole, so the lines verify whatever the contract has stored.
 */
export function assertionLines(
  { holdings, words }: StorageDump,
  layout: StorageLayout,
  constants: ReadonlyMap<string, string>,
): string[] {
  const lines: string[] = [];
  const written = new Expectations(layout, []);
  for (const holding of holdings) {
    const { location } = holding;
    const literal = location && toLiteral(location, holding, words);
    if (!location || !literal || !givesBack(layout, location.path, literal, words)) continue;
    written.add({ path: location.path, value: literal.value });
    lines.push(`s.add(${quoted(location.path)}, ${literal.source});`);
  }

  const rest = new Map(holdings.map((holding) => [holding.key, holding.entry]));
  const raw = [...rest]
    .filter(([key]) => written.slots.get(key)?.word !== words.get(key))
    .map(([key, { slot, hashedSlot, word }]) => {
      const line = slot
        ? `s.addSlot("${slot}", "${word}");`
        : `s.addHashedSlot("${hashedSlot}", "${word}");`;
      const name = constants.get(key);
      return name ? `${line} // The slot is the constant ${typescriptComment(name)}.` : line;
    });
  if (raw.length === 0) return lines;
  return [
    ...lines,
    "// REVIEW: no variable accounts for these slots. Find out what wrote them.",
    ...raw,
  ];
}

function givesBack(
  layout: StorageLayout,
  path: string,
  { value }: ScaffoldLiteral,
  words: Map<string, bigint>,
): boolean {
  try {
    const { slots } = new Expectations(layout, [{ path, value }]);
    return [...slots].every(([key, { word, mask }]) => ((words.get(key) ?? 0n) & mask) === word);
  } catch (error) {
    if (error instanceof CupelError) return false;
    throw error;
  }
}

function toLiteral(
  location: StorageLocation,
  { word, mask }: Holding,
  words: Map<string, bigint>,
): ScaffoldLiteral | undefined {
  const { type, offset } = location;
  if (getStorageShape(type) !== "bytes")
    return valueLiteral(type, (word & mask) >> BigInt(8 * offset));
  const content = contentAt(location, word, words);
  if (!content) return undefined;
  if (type.label !== "string") return text(bytesToHex(content));
  if (isUtf8(content)) return text(content.toString());
  return { value: content, source: `Uint8Array.of(${[...content].join(", ")})` };
}

/** A value type, from the low bits of a number. */
export function valueLiteral(stored: StorageType, bits: bigint): ScaffoldLiteral {
  const type = toAbiType(stored);
  const variant = stored.variants?.[Number(bits)];
  if (variant !== undefined) return text(variant);
  if (type?.kind === "bool") return { value: bits !== 0n, source: `${bits !== 0n}` };
  if (type?.kind === "integer") {
    const value = type.signed ? BigInt.asIntN(type.bits, bits) : bits;
    const digits = `${value}`;
    return {
      value,
      source: `${digits.length > 6 ? digits.replace(/\B(?=(\d{3})+$)/g, "_") : digits}n`,
    };
  }
  const hex: Hex = `0x${wordToHex(bits).slice(-2 * Number(stored.numberOfBytes))}`;
  return text(type?.kind === "address" ? checksumAddress(hex) : hex);
}

function text(value: string): ScaffoldLiteral {
  return { value, source: quoted(value) };
}
