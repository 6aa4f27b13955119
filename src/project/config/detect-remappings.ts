import { statSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import { isInside, listEntries, realPath } from "../sources/paths.js";
import type { Remapping } from "../sources/remappings.js";

const SOURCE_FOLDERS = ["src", "contracts"];
const IGNORED_FOLDERS = ["test", "tests", "demo", "node_modules"];

/** Where a dependency's imports start, if it has Solidity, and the dependencies inside it. */
type Finding = { base: string | undefined; nested: Remapping[] };

/** The real folders seen so far, and the folder that links may not leave. */
type Walk = { seen: Set<string>; reach: string };

/**
 * The remappings that forge guesses for the dependencies in a library folder, with absolute
 * targets. They enter the metadata hash, so they have to be forge's to the letter.
 */
export function detectRemappings(library: string, reach: string): Remapping[] {
  // Walking node_modules takes seconds. `packageRemappings` covers what is imported from there.
  if (basename(library) === "node_modules") return [];
  return chooseAmongCopies(dependenciesIn(library, { seen: new Set(), reach }));
}

/** In the order of their paths, a copy displaces the one before if it is higher up, or alone in a `src`. */
function chooseAmongCopies(found: Remapping[]): Remapping[] {
  const toKey = ({ target }: Remapping): string => target.replaceAll(sep, "\0");
  const getDepth = ({ target }: Remapping): number => target.split(sep).length;
  const isSrc = ({ target }: Remapping): boolean => basename(target) === "src";
  const chosen = new Map<string, Remapping>();
  for (const copy of found.sort((a, b) => (toKey(a) < toKey(b) ? -1 : 1))) {
    const rival = chosen.get(copy.prefix);
    if (!rival || getDepth(copy) < getDepth(rival) || (isSrc(copy) && !isSrc(rival)))
      chosen.set(copy.prefix, copy);
  }
  return [...chosen.values()];
}

function dependenciesIn(library: string, walk: Walk): Remapping[] {
  return getContents(library, walk).folders.flatMap((dependency) => {
    const { base, nested } = examine(dependency, dependency, walk);
    const own = base ? [{ context: "", prefix: `${basename(dependency)}/`, target: base }] : [];
    return [...own, ...nested];
  });
}

function examine(folder: string, dependency: string, walk: Walk): Finding {
  const { folders, hasSolidity } = getContents(folder, walk);
  const bases: string[] = [];
  const nested: Remapping[] = [];
  for (const child of folders.filter((path) => !IGNORED_FOLDERS.includes(basename(path)))) {
    const isLibrary = basename(child) === "lib";
    const finding = isLibrary ? undefined : examine(child, dependency, walk);
    if (finding?.base) bases.push(finding.base);
    nested.push(...(finding?.nested ?? nestedIn(child, walk)));
  }
  if (!hasSolidity && bases.length <= 1) {
    return { base: bases[0] && widened(bases[0], dependency), nested };
  }
  // Among several places with Solidity, a lone `src` wins, even over nested dependencies.
  const isSrc = (path: string): boolean => basename(path) === "src";
  const [ownSrc, nestedSrc] = [bases.filter(isSrc), nested.filter(({ target }) => isSrc(target))];
  if (ownSrc.length + nestedSrc.length === 1) return { base: ownSrc[0], nested: nestedSrc };
  return { base: folder, nested };
}

/** A `lib` with Solidity files of its own is mostly a folder of libraries, not of dependencies. */
function nestedIn(library: string, walk: Walk): Remapping[] {
  const found = dependenciesIn(library, walk);
  const sources = found.filter(({ target }) => basename(target) === "src");
  return getContents(library, walk).hasSolidity && sources.length === 1 ? sources : found;
}

/** From the one folder with Solidity, up to the source folder around it or the dependency itself. */
function widened(base: string, dependency: string): string {
  const segments = relative(dependency, base).split(sep);
  if (segments.length > 1 && /(^|\/)contracts(\/src)?$/.test(segments.join("/"))) return dependency;
  let folder = base;
  while (folder !== dependency && !SOURCE_FOLDERS.includes(basename(folder)))
    folder = dirname(folder);
  return folder;
}

function getContents(folder: string, walk: Walk): { folders: string[]; hasSolidity: boolean } {
  const entries = listEntries(folder);
  const folders = entries
    .filter(
      (e) => e.isDirectory() || (e.isSymbolicLink() && isNewFolder(join(folder, e.name), walk)),
    )
    .map(({ name }) => join(folder, name));
  return { folders, hasSolidity: entries.some((e) => !e.isDirectory() && e.name.endsWith(".sol")) };
}

function isNewFolder(link: string, { seen, reach }: Walk): boolean {
  const target = realPath(link);
  if (!target || seen.has(target) || !isInside(reach, target)) return false;
  seen.add(target);
  return !isInside(target, link) && statSync(target).isDirectory();
}
