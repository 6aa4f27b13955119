import { structuredPatch } from "diff";
import { cut } from "../abi/format.js";
import { inert, visible } from "../primitives/sanitize.js";
import { isDependency } from "../project/sources/paths.js";
import { type Declaration, declarationsNamed } from "../project/syntax/reach.js";
import type { Build } from "../project/types.js";

const LONGEST_DIFF = 20_000;
const MAX_EDITS = 5000;

type File = { path: string; content: string };

/** A unified diff of the sources of two builds, the new one's own file first. Nothing if either has none. */
export function sourceDiff(before: Build, after: Build): string | undefined {
  if (!before.sources || !after.sources) return undefined;
  const [olds, news] = [filesOf(before), filesOf(after)];
  const [oldPath, newPath] = [before.contract.path, after.contract.path];
  const [oldNamed, newNamed] = [declarationsNamed(before), declarationsNamed(after)];
  // A version in a file of its own is a copy of the other's, unless it imports that.
  const isCopy = !news.has(oldPath) && !olds.has(newPath);
  const paths = new Set([newPath, ...olds.keys(), ...news.keys()]);
  if (isCopy) paths.delete(oldPath);
  const diffs = [...paths].map((path) => {
    const [old, next] = [olds.get(isCopy && path === newPath ? oldPath : path), news.get(path)];
    if (!old || !next || old.content !== next.content) return diffOf(old, next);
    return diffOf(
      partOf(old, oldNamed, newNamed, next.path),
      partOf(next, newNamed, oldNamed, old.path),
    );
  });
  return cut(diffs.filter(Boolean).join("\n"), LONGEST_DIFF);
}

function filesOf({ sources = {} }: Build): Map<string, File> {
  return new Map(Object.values(sources).map((file) => [file.path, file]));
}

/** Of a file that both versions have, the declarations that only one of them is made of. */
function partOf(file: File, named: Declaration[], others: Declaration[], twin: string): File {
  const shared = new Set(others.filter(({ path }) => path === twin).map(({ start }) => start));
  const own = named
    .filter(({ path, start }) => path === file.path && !shared.has(start))
    .sort((a, b) => a.start - b.start);
  const texts = own.map(({ start, end }) => `${file.content.slice(start, end).trim()}\n`);
  const names = own.length > 0 ? `:${own.map(({ name }) => name).join(",")}` : "";
  return { path: file.path + names, content: [...new Set(texts)].join("") };
}

function diffOf(before: File | undefined, after: File | undefined): string {
  if (!after) return `Only in the old: ${inert(before?.path ?? "")}`;
  if (!before && isDependency(after.path)) return `Only in the new: ${inert(after.path)}`;
  if (!before) return diffOf({ path: "/dev/null", content: "" }, after);
  if (before.content === after.content) return "";
  const options = { context: 3, maxEditLength: MAX_EDITS };
  const patch = structuredPatch("", "", before.content, after.content, "", "", options);
  const hunks = patch?.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
    ...lines.map(visible),
  ]);
  const body = hunks ?? [`(more than ${MAX_EDITS} lines differ)`];
  return [`--- ${inert(before.path)}`, `+++ ${inert(after.path)}`, ...body].join("\n");
}
