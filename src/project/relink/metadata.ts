// A contract's metadata holds the hashes of its sources, and its code the hash of that metadata.

import { createHash } from "node:crypto";
import type { SourceHashes } from "../build/generate.js";

/** The hash in the code that was compiled, and the one that the `real` sources would have given. */
export function translateMetadataHash(
  metadata: string,
  real: SourceHashes,
): { from: string; to: string } | undefined {
  const { sources } = JSON.parse(metadata) as { sources: SourceHashes };
  const restored = Object.entries(sources).map(([name, hashes]) => [name, real[name] ?? hashes]);
  const [before, after, ...rest] = metadata.split(formatSources(sources));
  if (after === undefined || rest.length > 0) return undefined;
  const translated = before + formatSources(Object.fromEntries(restored)) + after;
  return { from: computeIpfsHash(metadata), to: computeIpfsHash(translated) };
}

/** solc writes nothing but ASCII. */
function formatSources(sources: SourceHashes): string {
  const escapeUnit = (unit: string): string =>
    `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(sources).replace(/[\u0080-\uffff]/g, escapeUnit);
}

/** Of a file of one block, which is up to 256 KiB: the SHA-256 of a UnixFS record in a DAG node. */
function computeIpfsHash(text: string): string {
  const content = Buffer.from(text);
  const size = toVarint(content.length);
  const file = Buffer.concat([
    Buffer.of(0x08, 0x02, 0x12, ...size),
    content,
    Buffer.of(0x18, ...size),
  ]);
  return createHash("sha256")
    .update(Buffer.of(0x0a, ...toVarint(file.length)))
    .update(file)
    .digest("hex");
}

function toVarint(value: number): number[] {
  return value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...toVarint(value >> 7)];
}
