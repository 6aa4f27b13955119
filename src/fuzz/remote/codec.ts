// A message as bytes: plain data, deflated.
import { deflateRawSync, inflateRawSync } from "node:zlib";
import { formatPlainData, parsePlainData } from "../../store/plain-data.js";

export function pack(value: unknown): Buffer {
  return deflateRawSync(formatPlainData(value));
}

/** Throws if the bytes are not what `pack` makes, or would inflate to more than `mostBytes`. */
export function unpack(bytes: Buffer, mostBytes: number): unknown {
  return parsePlainData(inflateRawSync(bytes, { maxOutputLength: mostBytes }).toString());
}
