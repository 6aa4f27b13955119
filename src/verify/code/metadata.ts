// Which bytes of code are the compiler's metadata. A constant in the source can look just like it.

import type { Hex } from "../../primitives/bytes.js";
import { byteLength } from "../../primitives/hex.js";
import { metadataHashesIn } from "../../project/bytecode/match.js";
import type { Build, ByteRange, Contract } from "../../project/types.js";
import { valuesAt } from "./compare-bytes.js";

const HASH = "(?:646970667358221220|65627a7a723[01]5820)[0-9a-f]{64}";
const EXPERIMENTAL = "6c6578706572696d656e74616cf5";
const VERSION = "64736f6c6343[0-9a-f]{6}";
/** What a release of solc writes and no more, so that there is no room for anything else. */
const TRAILER = new RegExp(
  `^a[1-3](?=6)(?:${HASH})?(?:${EXPERIMENTAL})?(?:${VERSION})?[0-9a-f]{4}$`,
);

/** Code without the CBOR at its end, whose length is in the last two bytes. */
export function withoutTrailer(code: Hex): Hex {
  const start = code.length - 4 - 2 * Number.parseInt(code.slice(-4), 16);
  return start > 2 && TRAILER.test(code.slice(start)) ? (code.slice(0, start) as Hex) : code;
}

/** Where code has the metadata hash of one of a build's contracts: its own, or of one it creates. */
export function hashesIn(code: Hex, { contracts }: Build): ByteRange[] {
  const real = new Set(contracts.flatMap(getOwnHash));
  return metadataHashesIn(code).filter((range) => real.has(valuesAt(code, [range])[0] as Hex));
}

function getOwnHash({ runtime: { object }, lacksMetadata }: Contract): Hex[] {
  if (lacksMetadata) return [];
  const end = byteLength(withoutTrailer(object));
  return valuesAt(
    object,
    metadataHashesIn(object).filter(({ start }) => start > end),
  );
}
