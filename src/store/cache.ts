import { createHash } from "node:crypto";
import { lstat, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { writeAtomically } from "./atomic.js";
import { readNewerFormat } from "./format.js";
import { workingFolder } from "./home.js";
import { Signer } from "./signature.js";
import { readBytes } from "./text-file.js";

const FORMAT = "cupel-cache-1";
const MAX_BYTES = 256 * 1024 * 1024;
const ENTRY_NAME = /^[0-9a-f]{64}$/;

/** The key of a cache entry, from everything that its value depends on. */
export function contentKey(...inputs: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(inputs)).digest("hex");
}

/**
 * JSON values by content key, in the project's working folder. A repository can ship that folder,
 * so each entry is signed with a secret of this user's. One that is forged, corrupt or of another
 * format is a miss, and a cache that cannot be written only costs time.
 */
export class Cache {
  readonly #projectRoot: string;
  readonly #signer = new Signer(FORMAT);
  /** Bytes written since the folder was trimmed. */
  #written = Number.POSITIVE_INFINITY;

  constructor(projectRoot: string) {
    this.#projectRoot = projectRoot;
  }

  async read<Value>(key: string): Promise<Value | undefined> {
    try {
      const entry = await readBytes(join(await this.#folder(), key), MAX_BYTES);
      const body = await this.#signer.open(key, entry);
      return body && (JSON.parse(body.toString()) as Value);
    } catch {
      return undefined;
    }
  }

  async write(key: string, value: unknown): Promise<void> {
    try {
      const body = JSON.stringify(value);
      const folder = await this.#folder();
      if (body.length > MAX_BYTES || (await readNewerFormat(join(folder, key), FORMAT))) return;
      if (this.#written > MAX_BYTES / 8) {
        this.#written = 0;
        await trim(folder);
      }
      this.#written += body.length;
      await writeAtomically(join(folder, key), await this.#signer.seal(key, Buffer.from(body)));
    } catch {
      // The value is made again next time.
    }
  }

  #folder(): Promise<string> {
    return workingFolder(this.#projectRoot, "cache");
  }
}

/** Drops the oldest entries beyond the size limit, but none of a later cupel's. */
async function trim(folder: string): Promise<void> {
  const entries: { path: string; size: number; written: number }[] = [];
  for (const name of await readdir(folder)) {
    if (!ENTRY_NAME.test(name)) continue;
    const path = join(folder, name);
    const facts = await lstat(path).catch(() => undefined);
    if (facts?.isFile()) entries.push({ path, size: facts.size, written: facts.mtimeMs });
  }
  let total = 0;
  for (const { path, size } of entries.sort((a, b) => b.written - a.written)) {
    total += size;
    if (total > MAX_BYTES && !(await readNewerFormat(path, FORMAT)))
      await rm(path, { force: true });
  }
}
