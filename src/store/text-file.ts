import { readFile, stat } from "node:fs/promises";
import { CupelError, getErrorMessage } from "../primitives/errors.js";
import { library } from "../primitives/libraries.js";
import { sanitize } from "../primitives/sanitize.js";

const MAX_FILE_BYTES = 64 * 1024 * 1024;

/** Reads a regular file of bounded size: a pipe or a device in a repository cannot hang us. */
export async function readBytes(path: string, maxBytes = MAX_FILE_BYTES): Promise<Buffer> {
  const shown = sanitize(path);
  try {
    const facts = await stat(path);
    if (!facts.isFile()) throw new CupelError("READ_ERROR", `${shown} is not a regular file.`);
    if (facts.size > maxBytes) {
      const message = `${shown} has ${facts.size} bytes; the limit is ${maxBytes}.`;
      throw new CupelError("LIMIT_EXCEEDED", message);
    }
    return await readFile(path);
  } catch (error) {
    if (error instanceof CupelError) throw error;
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ENOTDIR") {
      throw new CupelError("FILE_NOT_FOUND", `${shown} does not exist. Check the path.`);
    }
    throw new CupelError(
      "READ_ERROR",
      `Could not read ${shown}: ${sanitize(getErrorMessage(error))}`,
    );
  }
}

/** Reads UTF-8, or UTF-16 that starts with a byte order mark. */
export async function readText(path: string, maxBytes?: number): Promise<string> {
  return bytesToText(await readBytes(path, maxBytes));
}

export function bytesToText(bytes: Uint8Array): string {
  return library("@exodus/bytes/encoding-lite.js").legacyHookDecode(bytes, "utf-8");
}
