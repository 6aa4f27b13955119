import { randomUUID } from "node:crypto";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CupelError, messageOf } from "../errors.js";

const PAUSES_MS = [10, 40, 150, 400, 1000];

/** Writes a file so that a reader, or a crash, sees the old content or the new and never a part. */
export async function writeAtomically(path: string, content: string | Uint8Array): Promise<void> {
  const draft = `${path}.${randomUUID()}.tmp`;
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(draft, content, { flag: "wx" });
    await replace(draft, path);
  } catch (error) {
    await rm(draft, { force: true }).catch(() => {});
    throw new CupelError(
      "WRITE_ERROR",
      `Could not write ${path}: ${messageOf(error)}. Check that the folder is writable and the disk has room.`,
    );
  }
}

/** Windows refuses for as long as a reader, or a virus scanner, has either file open. */
async function replace(draft: string, path: string): Promise<void> {
  for (const pause of process.platform === "win32" ? PAUSES_MS : []) {
    try {
      return await rename(draft, path);
    } catch (error) {
      const { code = "" } = error as NodeJS.ErrnoException;
      if (!["EPERM", "EACCES", "EBUSY"].includes(code)) throw error;
      await sleep(pause);
    }
  }
  await rename(draft, path);
}
