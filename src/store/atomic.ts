import { randomUUID } from "node:crypto";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { CupelError, messageOf } from "../errors.js";

/** Writes a file so that a reader, or a crash, sees the old content or the new and never a part. */
export async function writeAtomically(path: string, content: string | Uint8Array): Promise<void> {
  const draft = `${path}.${randomUUID()}.tmp`;
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(draft, content, { flag: "wx" });
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true }).catch(() => {});
    throw new CupelError(
      "WRITE_ERROR",
      `Could not write ${path}: ${messageOf(error)}. Check that the folder is writable and the disk has room.`,
    );
  }
}
