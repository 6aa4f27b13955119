// A message as bytes: plain data, deflated.
import { deflateRawSync, inflateRawSync } from "node:zlib";
import { formatPlainData, parsePlainData } from "../../store/plain-data.js";

class Oversize extends Error {}

export function packMessage(value: unknown): Buffer {
  return deflateRawSync(formatPlainData(value));
}

/** Throws if the bytes are not what `packMessage` makes, or would inflate to more than `mostBytes`. */
export function unpackMessage(bytes: Buffer, mostBytes: number): unknown {
  try {
    return parsePlainData(inflateRawSync(bytes, { maxOutputLength: mostBytes }).toString());
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_BUFFER_TOO_LARGE") throw error;
    throw new Oversize(`over the limit of ${mostBytes} bytes`);
  }
}

/** What was wrong with a message, given what reading it threw. */
export function describeBadMessage(error: unknown): string {
  return error instanceof Oversize ? error.message : "malformed";
}
