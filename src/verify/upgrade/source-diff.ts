import { structuredPatch } from "diff";
import { cut } from "../../decode/format.js";
import type { Build } from "../../solidity/types.js";
import { inert, visible } from "../../untrusted.js";

const LONGEST_DIFF = 20_000;
const MAX_EDITS = 5000;

type File = { path: string; content: string };

/** A unified diff of the sources of two builds. Nothing if either has none. */
export function sourceDiff(before: Build, after: Build): string | undefined {
  if (!before.sources || !after.sources) return undefined;
  const [olds, news] = [filesOf(before), filesOf(after)];
  const [oldMain, newMain] = [olds.get(before.contract.path), news.get(after.contract.path)];
  olds.delete(before.contract.path);
  news.delete(after.contract.path);
  const isOneFile = oldMain && newMain && oldMain.content === newMain.content;
  const main = isOneFile
    ? diffOf(
        declarationIn(oldMain, before.contract.name),
        declarationIn(newMain, after.contract.name),
      )
    : diffOf(oldMain, newMain);
  const others = [...new Set([...olds.keys(), ...news.keys()])].map((path) =>
    diffOf(olds.get(path), news.get(path)),
  );
  return cut([main, ...others].filter(Boolean).join("\n"), LONGEST_DIFF);
}

function filesOf({ sources = {} }: Build): Map<string, File> {
  return new Map(Object.values(sources).map((file) => [file.path, file]));
}

/** Of two contracts in one file, the text from each one's name to the next declaration. */
function declarationIn({ path, content }: File, name: string): File {
  const parts = content.split(/^(?=(?:abstract +)?(?:contract|library|interface) )/m);
  const part = parts.find(
    (text) => /(?:contract|library|interface) +([\w$]+)/.exec(text)?.[1] === name,
  );
  return { path: `${path}:${name}`, content: `${(part ?? content).trimEnd()}\n` };
}

function diffOf(before: File | undefined, after: File | undefined): string {
  if (!before || !after)
    return `Only in the ${before ? "old" : "new"}: ${inert((before ?? after)?.path ?? "")}`;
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
