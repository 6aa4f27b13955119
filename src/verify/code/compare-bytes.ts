import { type Address, bytesToHex, type Hex, hexToBuffer } from "../../primitives/bytes.js";
import { count } from "../../primitives/wording.js";
import type { ByteRange } from "../../project/types.js";
import type { Mismatch } from "../verdict.js";

const SHOWN_BYTES = 32;

export type Difference = Pick<Mismatch, "offset" | "expected" | "actual">;

/** Where two pieces of code first differ outside some ranges, if they do. */
export function firstDifference(
  expected: Hex,
  actual: Hex,
  ignored: ByteRange[],
): Difference | undefined {
  const [ours, theirs] = [hexToBuffer(expected), hexToBuffer(actual)];
  const masked = Buffer.from(theirs);
  for (const { start, length } of ignored) {
    if (start < Math.min(masked.length, ours.length))
      ours.copy(masked, start, start, start + length);
  }
  if (masked.equals(ours)) return undefined;
  let offset = 0;
  while (ours[offset] === masked[offset]) offset++;
  const excerpt = (bytes: Buffer): string => {
    const size = ours.length === theirs.length ? "" : ` (of ${count(bytes.length, "byte")})`;
    return bytesToHex(bytes.subarray(offset, offset + SHOWN_BYTES)) + size;
  };
  return { offset, expected: excerpt(ours), actual: excerpt(theirs) };
}

/** The distinct values that code has in some ranges. */
export function valuesAt(code: Hex, ranges: ByteRange[]): Hex[] {
  const at = ({ start, length }: ByteRange): Hex =>
    `0x${code.slice(2 + 2 * start, 2 + 2 * (start + length))}`;
  return [...new Set(ranges.map(at))];
}

/** A library's runtime code starts by pushing its own address, which the artifact leaves as zero. */
export function withOwnAddress(code: Hex, address: Address): Hex {
  return code.replace(/^0x730{40}(?=3014)/, `0x73${address.slice(2)}`) as Hex;
}
