import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { CupelError, getErrorMessage, toFailure } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { Task } from "../../primitives/task.js";
import { count, formatSome } from "../../primitives/wording.js";
import { listEntries } from "../../project/sources/paths.js";
import { writeAtomically } from "../../store/atomic.js";
import { readText } from "../../store/text-file.js";
import type { FoundryTest } from "../export/foundry-test.js";
import { type EntryProblem, parseEntry, type SavedStep } from "./entry.js";

/** The folders within a corpus. The last is written and never read, as in Echidna. */
export const SUBFOLDERS = ["reproducers", "coverage", "reproducers-unshrunk"] as const;
export type Subfolder = (typeof SUBFOLDERS)[number];

/** `skipped` has files, by their paths within the corpus, under the cause. */
export type LoadedCorpus = { entries: SavedStep[][]; skipped: Map<string, string[]> };

const MAX_ENTRY_BYTES = 16 * 1024 * 1024;
const MAX_CORPUS_BYTES = 512 * 1024 * 1024;
const MAX_NAMED = 5;

/** Echidna's names are such numbers too. */
function toNumber(content: string): bigint {
  return createHash("sha256").update(content).digest().readBigUInt64BE() >> 1n;
}

/** A corpus on disk. A file is named by its content and never changed, so campaigns can share one. */
export class CorpusFolder {
  readonly path: string;
  /** The entries that have been read or written, by their paths within the corpus. */
  readonly #known = new Set<string>();

  constructor(path: string) {
    this.path = path;
  }

  /** How many entries it has read or written. */
  get size(): number {
    return this.#known.size;
  }

  /** Those that are not known yet. Reproducers come first. */
  async load(task: Task): Promise<LoadedCorpus> {
    const loaded: LoadedCorpus = { entries: [], skipped: new Map() };
    let size = 0;
    const read = async (file: string): Promise<SavedStep[] | EntryProblem> => {
      if (size > MAX_CORPUS_BYTES) return { cause: `past the limit of ${MAX_CORPUS_BYTES} bytes` };
      try {
        const text = await readText(join(this.path, file), MAX_ENTRY_BYTES);
        size += text.length;
        return parseEntry(text);
      } catch (error) {
        const isTooLarge = toFailure(error).code === "LIMIT_EXCEEDED";
        const cause = isTooLarge ? `larger than ${MAX_ENTRY_BYTES} bytes` : "that cannot be read";
        return { cause };
      }
    };
    for (const file of [...this.#files("reproducers"), ...this.#files("coverage")]) {
      task.signal?.throwIfAborted();
      if (this.#known.has(file)) continue;
      const found = await read(file);
      if ("cause" in found) {
        const files = loaded.skipped.get(found.cause) ?? [];
        files.push(found.place ? `${file}: ${found.place}` : file);
        loaded.skipped.set(found.cause, files);
      } else {
        const last = found.at(-1);
        if (last && file.startsWith("reproducers/")) last.endsFinding = true;
        loaded.entries.push(found);
        this.#known.add(file);
      }
    }
    return loaded;
  }

  async save(subfolder: Subfolder, content: string): Promise<void> {
    const file = `${subfolder}/${toNumber(content)}.txt`;
    const path = join(this.path, file);
    if (subfolder !== "reproducers-unshrunk") this.#known.add(file);
    if (!existsSync(path)) await writeAtomically(path, content);
  }

  /** Its name starts with that of the reproducer with this content. */
  saveTest(content: string, { fileName, source }: FoundryTest): Promise<void> {
    const path = join(this.path, "reproducers", `${toNumber(content)}.${fileName}`);
    return writeAtomically(path, source);
  }

  /** Another campaign's drafts, Foundry tests, and the reports that Medusa keeps here are not entries. */
  #files(subfolder: Subfolder): string[] {
    return listEntries(join(this.path, subfolder))
      .filter((entry) => !entry.isDirectory() && !/\.(tmp|html|info|lcov|sol)$/.test(entry.name))
      .map(({ name }) => `${subfolder}/${name}`);
  }
}

/** So that a folder which cannot be written is found before the campaign, and not after it. */
export async function createFolder(path: string, setting: string): Promise<void> {
  await mkdir(path, { recursive: true }).catch((error) => {
    const message = `Could not create ${sanitize(path)}: ${sanitize(getErrorMessage(error))}. Give another ${setting}.`;
    throw new CupelError("WRITE_ERROR", message);
  });
}

function some(names: string[]): string {
  return formatSome([...new Set(names)], MAX_NAMED, (name) => sanitize(name, 200));
}

/** `unfit` has, for each entry that was skipped, the function that it calls in vain. */
export function loadingNote(
  { entries, skipped }: LoadedCorpus,
  unfit: string[],
): string | undefined {
  const groups = [...skipped];
  if (unfit.length > 0) groups.unshift(["with a call that no longer fits", unfit]);
  const replaying = `Replaying ${count(entries.length - unfit.length, "saved sequence")}.`;
  if (groups.length === 0) return entries.length > 0 ? replaying : undefined;
  const total = groups.reduce((sum, [, names]) => sum + names.length, 0);
  const causes = groups.map(([cause, names]) => `${names.length} ${cause} (${some(names)})`);
  return `${replaying} Skipped ${total}, which stay on disk: ${causes.join("; ")}.`;
}
