import { isAbsolute, join, resolve } from "node:path";
import { CupelError } from "../../primitives/errors.js";
import { didYouMean } from "../../primitives/nearest.js";
import { sanitize } from "../../primitives/sanitize.js";
import { formatSome } from "../../primitives/wording.js";
import { isInside, isSolidity, portable, realPath } from "./paths.js";
import type { Source } from "./source.js";
import type { SourceTree } from "./source-tree.js";

const MAX_LISTED = 20;

/**
 * The source that declares `Name` or `path:Name`. The project's own contracts come first, then
 * inline ones (the latest first), then what the project imports, then its other dependencies.
 */
export async function findContract(
  tree: SourceTree,
  inline: Source[],
  reference: string,
): Promise<{ source: Source; name: string }> {
  const colon = reference.lastIndexOf(":");
  const name = reference.slice(colon + 1).trim();
  const declares = (source: Source): boolean => source.text.contracts.some((c) => c.name === name);
  if (colon > 0) {
    const path = reference.slice(0, colon).trim();
    const source =
      inline.find((one) => one.name === path && declares(one)) ?? (await findSource(tree, path));
    if (declares(source)) return { source, name };
    throw unknown(name, sanitize(source.name), [source]);
  }
  const own = await tree.own();
  const imported = async (): Promise<Source[]> =>
    (await tree.closure(own, { lenient: true })).sources;
  const tiers = [
    () => own,
    () => inline.filter(declares).slice(0, 1),
    imported,
    () => tree.ownWithSkipped(),
    () => tree.installed(),
  ];
  for (const tier of tiers) {
    const [source, ...others] = (await tier()).filter(declares);
    if (source && others.length > 0) throw ambiguous(name, [source, ...others], `:${name}`);
    if (source) return { source, name };
  }
  throw unknown(name, "The project", [...inline, ...(await imported())], tree.omissions());
}

/** A source by its path from the root or the source folder, its import name, or its path's end. */
export async function findSource(tree: SourceTree, typed: string): Promise<Source> {
  const { root, opened, isFile, workingDir = root } = tree.place;
  const path = typed.replaceAll("\\", "/");
  const bases = [root, isFile ? root : opened, tree.config.sourceFolder, workingDir];
  const written = isAbsolute(path)
    ? [realPath(path) ?? path]
    : bases.map((base) => join(base, path));
  if (!isInside(root, resolve(written[0] ?? root))) {
    const imported = (await tree.used()).find(({ name }) => name === path);
    if (imported) return imported;
    throw outside(typed);
  }
  for (const file of written) {
    if (!realPath(file)) continue;
    if (!isSolidity(file)) {
      throw new CupelError("INVALID_ARGUMENT", `${sanitize(typed)} is not a .sol file. Name one.`);
    }
    const source = await tree.find(portable(root, file));
    if (!source) throw outside(typed);
    return source;
  }
  const imported = isAbsolute(path) ? undefined : await tree.find(path);
  if (imported) return imported;
  const own = await tree.ownWithSkipped();
  const [source, ...others] = own.filter(({ name }) => name.endsWith(`/${path}`));
  if (source && others.length > 0) throw ambiguous(path, [source, ...others], "");
  if (source) return source;
  const names = own.map(({ name }) => name);
  const hint = didYouMean(path, names) || " Give its path from the project's root.";
  throw new CupelError("FILE_NOT_FOUND", `${sanitize(typed)} is not in the project.${hint}`);
}

function outside(path: string): CupelError {
  const message = `${sanitize(path)} leads out of the project. Give a path inside it.`;
  return new CupelError("PATH_TRAVERSAL", message);
}

function unknown(name: string, where: string, sources: Source[], notes: string[] = []): CupelError {
  const known = [...new Set(sources.flatMap(({ text }) => text.contracts.map((c) => c.name)))];
  const stem = name.replace(/^.*\/|\.sol$/g, "");
  const hint =
    didYouMean(stem, known) ||
    (known.length > 0
      ? ` It has ${listed(known)}.`
      : " It has no contracts at all: check the path.");
  const message = [`${where} has no contract ${sanitize(name, 120)}.${hint}`, ...notes].join(" ");
  return new CupelError("UNKNOWN_CONTRACT", message);
}

function ambiguous(name: string, sources: Source[], suffix: string): CupelError {
  const choices = sources.map((source) => source.name + suffix);
  return new CupelError(
    "AMBIGUOUS_CONTRACT",
    `There are ${choices.length} of ${sanitize(name, 120)}. Name one of ${listed(choices)}.`,
    { candidates: choices.slice(0, MAX_LISTED).map((choice) => sanitize(choice)) },
  );
}

function listed(names: string[]): string {
  return formatSome(names, MAX_LISTED, sanitize);
}
