import { structuredPatch } from "diff";
import { cut } from "../abi/format.js";
import { sanitize, sanitizeLines } from "../primitives/sanitize.js";
import { isDependency } from "../project/sources/paths.js";
import { readSpan } from "../project/syntax/source-index.js";
import { Usages, type Used } from "../project/syntax/usage.js";
import type { Build } from "../project/types.js";

const LONGEST_DIFF = 20_000;
const MAX_EDITS = 5000;

type File = { path: string; content: string };

/** A unified diff of the sources of two builds, the new one's own file first. Nothing if either has none. */
export function sourceDiff(before: Build, after: Build): string | undefined {
  if (!before.sources || !after.sources) return undefined;
  const [previous, current] = [listFiles(before), listFiles(after)];
  const [oldPath, newPath] = [before.contract.path, after.contract.path];
  const [oldNamed, newNamed] = [listTopLevel(before), listTopLevel(after)];
  // A version in a file of its own is a copy of the other's, unless it imports that.
  const isCopy = !current.has(oldPath) && !previous.has(newPath);
  const paths = new Set([newPath, ...previous.keys(), ...current.keys()]);
  if (isCopy) paths.delete(oldPath);
  const diffs = [...paths].map((path) => {
    const old = previous.get(isCopy && path === newPath ? oldPath : path);
    const next = current.get(path);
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

/** What a version is made of, with every contract that it names: it may create that one. */
function listTopLevel({ contract, sources = {} }: Build): Used[] {
  const used = new Usages(Object.values(sources)).list(contract, "all");
  return used.filter(({ definition, top }) => definition === top);
}

/** Of a file that both versions have, the definitions that only one of them is made of. */
function getPart(file: File, named: Used[], others: Used[], otherPath: string): File {
  const shared = new Set(
    others.filter(({ path }) => path === otherPath).map(({ top }) => top.start),
  );
  const own = named
    .filter(({ path, top }) => path === file.path && !shared.has(top.start))
    .map(({ top }) => top)
    .sort((a, b) => a.start - b.start);
  const texts = own.map(
    ({ commentsStart: start, end }) => `${readSpan(file, { start, end }).trim()}\n`,
  );
  const names = own.length > 0 ? `:${own.map(({ name }) => name).join(",")}` : "";
  return { path: file.path + names, content: texts.join("") };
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
