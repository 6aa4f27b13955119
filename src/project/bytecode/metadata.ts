// Which bytes of code look like the compiler's metadata. A constant in the source can too.

import { byteLength, type Hex } from "../../primitives/bytes.js";
import type { Build, ByteRange, Contract } from "../types.js";

/** The key and the header of an IPFS hash, or of either form of Swarm's. */
const HASH_KEY = "(?:646970667358221220|65627a7a723[01]5820)";
const HASH = new RegExp(`(?<=a[1-3]${HASH_KEY})[0-9a-f]{64}`, "g");
const EXPERIMENTAL = "6c6578706572696d656e74616cf5";
const VERSION = "64736f6c6343[0-9a-f]{6}";
/** What a release of solc writes and no more, so that there is no room for anything else. */
const TRAILER = new RegExp(
  `^a[1-3](?=6)(?:${HASH_KEY}[0-9a-f]{64})?(?:${EXPERIMENTAL})?(?:${VERSION})?[0-9a-f]{4}$`,
);

/** Lower-case code without the CBOR at its end, whose length is in the last two bytes. */
export function stripMetadata(code: Hex): Hex {
  const start = code.length - 4 - 2 * Number.parseInt(code.slice(-4), 16);
  return start > 2 && TRAILER.test(code.slice(start)) ? (code.slice(0, start) as Hex) : code;
}

/** Where code holds what looks like a metadata hash: its own, or of a contract that it creates. */
export function findMetadataHashes(code: Hex): ByteRange[] {
  return [...code.slice(2).matchAll(HASH)]
    .filter(({ index }) => index % 2 === 0)
    .map(({ index }) => ({ start: index / 2, length: 32 }));
}

/** Those that really are the metadata hash of one of a build's contracts. */
export function findBuildHashes(code: Hex, { contracts }: Build): ByteRange[] {
  const real = new Set(contracts.flatMap(findOwnHash));
  return findMetadataHashes(code).filter((range) => real.has(digitsAt(code, range)));
}

function findOwnHash({ runtime: { object }, lacksMetadata }: Contract): string[] {
  if (lacksMetadata) return [];
  const end = byteLength(stripMetadata(object));
  return findMetadataHashes(object)
    .filter(({ start }) => start > end)
    .map((range) => digitsAt(object, range));
}

function digitsAt(code: Hex, { start, length }: ByteRange): string {
  return code.slice(2 + 2 * start, 2 + 2 * (start + length));
}
