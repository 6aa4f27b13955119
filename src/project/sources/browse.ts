import { stat } from "node:fs/promises";
import { basename, dirname, join, posix, win32 } from "node:path";
import { CupelError } from "../../primitives/errors.js";
import { didYouMean } from "../../primitives/nearest.js";
import { sanitize } from "../../primitives/sanitize.js";
import { readText } from "../../store/text-file.js";
import { ancestors, isInside, portable, realPath } from "./paths.js";
import { MAX_SOURCE_BYTES, type Source } from "./source.js";
import type { SourceTree } from "./source-tree.js";

const SOURCES_AND_DOCS = /\.(sol|vy|yul|huff|md)$/i;
const SETTINGS = /^(foundry\.toml|remappings\.txt|package\.json|.*\.ya?ml)$/i;

export type OpenedFile = { file: string; content: string; size: number; modified: Date };

/** A file by its path from the source folder, else the root, else by the name it is imported as. */
export async function openFile(
  tree: SourceTree,
  typed: string,
  sourceFolder: string | undefined,
): Promise<OpenedFile> {
  const { root, opened, isFile } = tree.place;
  const path = typed.trim().replaceAll("\\", "/");
  if (path === "" || path.includes("\0")) {
    throw new CupelError("INVALID_ARGUMENT", "path is empty or holds a NUL. Name a source file.");
  }
  if (posix.isAbsolute(path) || win32.isAbsolute(path) || path.split("/").includes("..")) {
    const message = `${sanitize(typed)} is absolute or has "..". Give a path inside the project.`;
    throw new CupelError("PATH_TRAVERSAL", message);
  }
  const first = sourceFolder ? join(root, sourceFolder) : tree.config.sourceFolder;
  const candidates = [first, isFile ? dirname(opened) : opened, root].map((base) =>
    join(base, path),
  );
  const written = candidates.find((candidate) => realPath(candidate));
  const leaves = (candidate: string): boolean =>
    !isInside(root, ancestors(candidate).map(realPath).find(Boolean) ?? root);
  const imported = written ? undefined : (await tree.find(path))?.file;
  // What is behind a link out of the project is refused whether or not it exists.
  if (!imported && (written ? [written] : candidates).some(leaves)) {
    const message = `${sanitize(typed)} is a link out of the project. Give a path inside it.`;
    throw new CupelError("PATH_TRAVERSAL", message);
  }
  const file = imported ?? (written && realPath(written));
  if (!file) throw await notFound(tree, path);

  const facts = await stat(file);
  if (facts.isDirectory()) {
    const message = `${sanitize(typed)} is a folder. Name a file; list_contracts gives the paths.`;
    throw new CupelError("READ_ERROR", message);
  }
  const isSettings = SETTINGS.test(basename(file)) && !/(^|\/)\./.test(portable(root, file));
  if (!isSettings && !SOURCES_AND_DOCS.test(file)) {
    throw new CupelError(
      "READ_ERROR",
      `${sanitize(typed)} is not shown, since such files may hold keys. Sources, Markdown, foundry.toml, remappings.txt, package.json and YAML are.`,
    );
  }
  const text = (await readText(file, MAX_SOURCE_BYTES)).replace(/\r\n?/g, "\n");
  const content = isSettings ? withoutSecrets(text) : text;
  return { file, content, size: facts.size, modified: facts.mtime };
}

/** Settings hold nodes' URLs and explorers' keys. */
function withoutSecrets(text: string): string {
  return text
    .replace(/\b((?:http|ws)s?:\/\/)(?:[^\s"'/@]{1,500}@)?([\w.:-]+)[^\s"']*/gi, "$1$2/<hidden>")
    .replace(
      /((?:key|secret|password|mnemonic|token|jwt|headers)["']? ?[ \t]{0,40}[=:]).*/gi,
      "$1 <hidden>",
    );
}

async function notFound(tree: SourceTree, path: string): Promise<CupelError> {
  const names = (await ownAndImported(tree)).map(({ name }) => name);
  const namesakes = names.filter((name) => basename(name) === basename(path));
  const nearName = didYouMean(basename(path), new Set(names.map((name) => basename(name))));
  const fullName = names.find((name) => nearName.endsWith(` ${basename(name)}?`));
  const meant = namesakes.length > 0 ? namesakes.slice(0, 5).join(" or ") : fullName;
  const hint = meant ? `Did you mean ${sanitize(meant, 600)}?` : "list_contracts gives the paths.";
  return new CupelError("FILE_NOT_FOUND", `${sanitize(path)} is not in the project. ${hint}`);
}

/** The project's sources, with those of the source folder first. */
export async function ownSources(tree: SourceTree): Promise<Source[]> {
  const rank = ({ file = "" }: Source): number =>
    isInside(tree.config.sourceFolder, file) ? 0 : 1;
  return (await tree.ownWithSkipped()).sort((a, b) => rank(a) - rank(b));
}

/** The project's sources, then those that they import. */
export async function ownAndImported(tree: SourceTree): Promise<Source[]> {
  const own = await ownSources(tree);
  const { sources } = await tree.closure(own, { lenient: true });
  return [...new Set([...own, ...sources])];
}

/** The project's sources, those that they import, then the rest of its dependencies. */
export async function ownAndInstalled(tree: SourceTree): Promise<Source[]> {
  const used = await ownAndImported(tree);
  const files = new Set(used.map(({ file }) => file));
  return [...used, ...(await tree.installed()).filter(({ file }) => !files.has(file))];
}
