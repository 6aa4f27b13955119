// An import without what the importer cannot reach. Code that stays keeps its place, for source maps.

import { contentKey } from "../../store/cache.js";
import type { Source } from "../sources/source.js";
import { listTopLevel, type Member, type TopLevel } from "./members.js";
import { hasStatements, type Usage } from "./usage.js";

/** A word that stands in the code of a contract's stub, and in no real code. */
export function getStubMark(id: string): string {
  return `ff${contentKey("stub", id).slice(2)}`;
}

/** A foreign contract becomes a stub: what is used of its interface, with nothing behind it. */
export function prune({ name: path, text }: Source, { foreign, used }: Usage): string {
  const { content } = text;
  const tops = listTopLevel(text);
  const hasCode = (top: TopLevel): boolean =>
    !foreign.has(top) &&
    top.kind !== "interface" &&
    (top.members?.some((one) => used.has(one)) ?? true);
  const mappedEnd = tops.findLast(hasCode)?.end ?? 0;
  const removed = tops.flatMap((top) =>
    foreign.has(top) ? top : (top.members ?? []).filter((member) => !used.has(member)),
  );
  let [pruned, at] = ["", 0];
  for (const { commentsStart, end } of removed) {
    const size =
      commentsStart < mappedEnd ? Buffer.byteLength(content.slice(commentsStart, end)) : 1;
    pruned += content.slice(at, commentsStart) + " ".repeat(size);
    at = end;
  }
  const stubs = tops
    .filter((top) => foreign.has(top))
    .map((top) => {
      const members = (top.members ?? []).filter((member) => used.has(member));
      const mark = getStubMark(`${path}:${top.name}`);
      const marker =
        top.kind === "contract" ? `uint256 public constant stub${mark} = 0x${mark};` : "";
      const body = members.map((member) => toStubMember(content, member)).join("\n");
      return `${content.slice(top.start, top.bodyStart)}{\n${body}\n${marker}}`;
    });
  return [pruned + content.slice(at), ...stubs].join("\n");
}

function toStubMember(content: string, member: Member): string {
  const { start, end, bodyStart, head, headNames } = member;
  if (!hasStatements(member)) {
    // No constructor is left to assign it.
    const keyword = head.find(({ text }) => text === "immutable");
    if (!keyword) return content.slice(start, end);
    return (
      content.slice(start, keyword.offset) +
      content.slice(keyword.offset + keyword.text.length, end)
    );
  }
  // A function that returns a pointer has to assign it, or else revert. Reverting is less code, too.
  const isFunction = head[0]?.text === "function";
  const reverts =
    isFunction && ["external", "storage", "calldata"].some((word) => headNames.includes(word));
  const body = head[0]?.text === "modifier" ? "_;" : reverts ? "revert();" : "";
  return `${content.slice(start, bodyStart)}{${body}}`;
}
