import { randomUUID } from "node:crypto";
import { lstat, readdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";

const DRAFT = /^\.cupel-[0-9a-f-]{36}\.tmp$/;
/** Its writer may be on another machine, so only its age says that a draft was abandoned. */
const ABANDONED_MS = 15 * 60_000;

const swept = new Set<string>();

/**
 * A path beside `path` for a file or a folder that is not finished. The first in each folder
 * removes the drafts that killed processes have left there.
 */
export async function draftFor(path: string): Promise<string> {
  const folder = dirname(path);
  if (!swept.has(folder)) {
    swept.add(folder);
    await sweep(folder);
  }
  return join(folder, `.cupel-${randomUUID()}.tmp`);
}

async function sweep(folder: string): Promise<void> {
  const names = await readdir(folder).catch(() => []);
  for (const name of names.filter((name) => DRAFT.test(name))) {
    const path = join(folder, name);
    const facts = await lstat(path).catch(() => undefined);
    if (facts && Date.now() - facts.mtimeMs > ABANDONED_MS) {
      await rm(path, { recursive: true, force: true }).catch(() => {});
    }
  }
}
