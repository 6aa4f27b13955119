import { structuredPatch } from "diff";
import { cut } from "../abi/format.js";
import { sanitize, sanitizeLines } from "../primitives/sanitize.js";
import { isDependency } from "../project/sources/paths.js";
import { declarationsNamed, type ReachedDeclaration } from "../project/syntax/reach.js";
import type { Build } from "../project/types.js";

const LONGEST_DIFF = 20_000;
const MAX_EDITS = 5000;

type File = { path: string; content: string };

/** A unified diff of the sources of two builds, the new one's own file first. Nothing if either has none. */
export function sourceDiff(before: Build, after: Build): string | undefined {
  if (!before.sources || !after.sources) return undefined;
  const [previous, current] = [listFiles(before), listFiles(after)];
  const [oldPath, newPath] = [before.contract.path, after.contract.path];
  const [oldNamed, newNamed] = [declarationsNamed(before), declarationsNamed(after)];
  // A version in a file of its own is a copy of the other's, unless it imports that.
  const isCopy = !current.has(oldPath) && !previous.has(newPath);
  const paths = new Set([newPath, ...previous.keys(), ...current.keys()]);
  if (isCopy) paths.delete(oldPath);
  const diffs = [...paths].map((path) => {
    const [old, next] = [
      previous.get(isCopy && path === newPath ? oldPath : path),
      current.get(path),
    ];
    if (!old || !next || old.content !== next.content) return computeDiff(old, next);
    return computeDiff(
      getPart(old, oldNamed, newNamed, next.path),
      getPart(next, newNamed, oldNamed, old.path),
    );
  });
  return cut(diffs.filter(Boolean).join("\n"), LONGEST_DIFF);
}

function listFiles({ sources = {} }: Build): Map<string, File> {
  return new Map(Object.values(sources).map((file) => [file.path, file]));
}

/** Of a file that both versions have, the declarations that only one of them is made of. */
function getPart(
  file: File,
  named: ReachedDeclaration[],
  others: ReachedDeclaration[],
  twin: string,
): File {
  const shared = new Set(others.filter(({ path }) => path === twin).map(({ start }) => start));
  const own = named
    .filter(({ path, start }) => path === file.path && !shared.has(start))
    .sort((a, b) => a.start - b.start);
  const texts = own.map(({ start, end }) => `${file.content.slice(start, end).trim()}\n`);
  const names = own.length > 0 ? `:${own.map(({ name }) => name).join(",")}` : "";
  return { path: file.path + names, content: [...new Set(texts)].join("") };
}

function computeDiff(before: File | undefined, after: File | undefined): string {
  if (!after) return `Only in the old: ${sanitize(before?.path ?? "")}`;
  if (!before && isDependency(after.path)) return `Only in the new: ${sanitize(after.path)}`;
  if (!before) return computeDiff({ path: "/dev/null", content: "" }, after);
  if (before.content === after.content) return "";
  const options = { context: 3, maxEditLength: MAX_EDITS };
  const patch = structuredPatch("", "", before.content, after.content, "", "", options);
  const hunks = patch?.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
    ...lines.map(sanitizeLines),
  ]);
  const body = hunks ?? [`(more than ${MAX_EDITS} lines differ)`];
  return [`--- ${sanitize(before.path)}`, `+++ ${sanitize(after.path)}`, ...body].join("\n");
}
