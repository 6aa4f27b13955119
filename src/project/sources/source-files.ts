import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { readText } from "../../store/text-file.js";
import type { ProjectLocation } from "./location.js";
import { ancestors, isInside, isSolidity, realPath } from "./paths.js";
import { listAllowedFolders } from "./reach.js";
import { MAX_SOURCE_BYTES, type SourceText, sourceText } from "./source.js";

/** Within this time of a change, a second change may leave a file's timestamps as they were. */
const CLOCK_GRAIN_MS = 2000;

/** Reads a project's Solidity files, and again only when they change. */
export class SourceFiles {
  readonly #place: ProjectLocation;
  readonly #known = new Map<string, { stamp: string | undefined; text: SourceText }>();

  constructor(place: ProjectLocation) {
    this.#place = place;
  }

  /**
   * Whether a real path is Solidity in the repository, in its installed packages or where the user
   * allows. solc quotes what it cannot parse, so an import of anything else would show it to whoever reads the error.
   */
  mayRead(file: string): boolean {
    if (!isSolidity(file)) return false;
    if (isInside(this.#place.reach, file)) return true;
    if (listAllowedFolders().some((folder) => isInside(folder, file))) return true;
    return ancestors(this.#place.root).some((folder) => {
      const packages = realPath(join(folder, "node_modules"));
      return packages && basename(packages) === "node_modules" && isInside(packages, file);
    });
  }

  /** forge compiles CRLF as LF and Hardhat as it is; the metadata hash tells them apart. */
  async read(file: string, lineEnds: "lf" | "kept"): Promise<SourceText> {
    const facts = statSync(file, { throwIfNoEntry: false });
    const isSettled = facts && Date.now() - facts.ctimeMs > CLOCK_GRAIN_MS;
    const stamp = isSettled ? [facts.ino, facts.size, facts.ctimeMs, lineEnds].join() : undefined;
    const known = this.#known.get(file);
    if (stamp && known?.stamp === stamp) return known.text;
    const saved = (await readText(file, MAX_SOURCE_BYTES)).replace(/\r(?!\n)/g, "\n");
    const content = lineEnds === "lf" ? saved.replaceAll("\r\n", "\n") : saved;
    const text = known?.text.content === content ? known.text : sourceText(content);
    this.#known.set(file, { stamp, text });
    return text;
  }
}
