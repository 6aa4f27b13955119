// Files are written so that a reader, or a crash, sees the old content or the new and never a part.
import { existsSync } from "node:fs";
import { link, mkdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CupelError, getErrorMessage } from "../primitives/errors.js";
import { draftFor } from "./drafts.js";

type Content = string | Uint8Array;

const PAUSES_MS = [10, 40, 150, 400, 1000];

export function writeAtomically(path: string, content: Content): Promise<void> {
  return writeTogether(new Map([[path, content]]));
}

/** None of the files appears until there has been room for all. */
export async function writeTogether(files: Map<string, Content>): Promise<void> {
  const drafts = new Map<string, string>();
  try {
    for (const [path, content] of files) drafts.set(path, await writeDraft(path, content));
    for (const [path, draft] of drafts) await replace(draft, path).catch(refusal(path));
  } catch (error) {
    for (const draft of drafts.values()) await discard(draft);
    throw error;
  }
}

/** Leaves a file that is there, even one that another process writes meanwhile. Says if it wrote. */
export async function writeIfAbsent(
  path: string,
  content: Content,
  mode?: number,
): Promise<boolean> {
  if (existsSync(path)) return false;
  const draft = await writeDraft(path, content, mode);
  try {
    await link(draft, path);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST" || existsSync(path)) return false;
    // Some file systems have no hard links.
    await replace(draft, path).catch(refusal(path));
    return true;
  } finally {
    await discard(draft);
  }
}

async function writeDraft(path: string, content: Content, mode = 0o666): Promise<string> {
  const draft = await draftFor(path);
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(draft, content, { flag: "wx", mode });
    return draft;
  } catch (error) {
    await discard(draft);
    return refusal(path)(error);
  }
}

function discard(draft: string): Promise<void> {
  return rm(draft, { force: true }).catch(() => {});
}

function refusal(path: string): (error: unknown) => never {
  return (error) => {
    // Node's message goes on to name the system call and the draft.
    const cause = getErrorMessage(error).replace(/^(E\w+: [^,]+),.*/s, "$1");
    const next = "Check that the folder is writable and the disk has room.";
    throw new CupelError("WRITE_ERROR", `Could not write ${path}: ${cause}. ${next}`);
  };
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
