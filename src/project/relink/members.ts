// Cuts a source that is known to compile into its declarations, without a compiler.

import { getOrInsert } from "../../primitives/get-or-insert.js";
import { type Token, tokens } from "../sources/scan.js";
import type { SourceText } from "../sources/source.js";

/** What stands in a file or a contract. Offsets count characters. */
export type Member = {
  /** Where the comments before it begin. */
  commentsStart: number;
  start: number;
  end: number;
  /** Its tokens up to its body, or all of them if it has none. */
  head: Token[];
  /** Where its `{` is. */
  bodyStart: number | undefined;
  /** The identifiers in its head, and in all of it. */
  headNames: string[];
  names: string[];
  /** The identifiers after a `new` or in a `type(…)`. */
  creates: string[];
  /** Those in a `type(…)` of which something other than the code is taken. */
  inspects: string[];
};

/** A contract, interface or library has a `name` and `members`. Its own lists cover only its head. */
export type TopLevel = Member & { kind: string; name?: string; members?: Member[] };

const CONTRACT = /^(abstract|contract|interface|library)$/;
const known = new WeakMap<SourceText, TopLevel[]>();

export function listTopLevel(text: SourceText): TopLevel[] {
  return getOrInsert(known, text, () =>
    split([...tokens(text.content)], 0).map(({ all, commentsStart, bodyAt }): TopLevel => {
      const kind = all[0]?.text ?? "";
      const member = toMember({ all, commentsStart, bodyAt });
      if (!CONTRACT.test(kind) || member.bodyStart === undefined) return { ...member, kind };
      const members = split(all.slice(bodyAt + 1, -1), member.bodyStart + 1).map(toMember);
      const name = all[kind === "abstract" ? 2 : 1]?.text ?? "";
      return { ...member, ...listUses(member.head), kind, name, members };
    }),
  );
}

/** `bodyAt` is the index of the `{` of its body, or -1. */
type Piece = { all: Token[]; commentsStart: number; bodyAt: number };

/** Each piece ends with a `;`, or with a body, outside any brackets. */
function split(all: Token[], from: number): Piece[] {
  const pieces: Piece[] = [];
  let [first, depth, bodyAt, commentsStart] = [0, 0, -1, from];
  for (const [at, { text, offset }] of all.entries()) {
    if (text === "{" && depth === 0 && mayHaveBody(all, first)) bodyAt = at - first;
    if (text === "{" || text === "(") depth++;
    if (text === "}" || text === ")") depth--;
    if (depth > 0 || !(text === ";" || (text === "}" && bodyAt >= 0))) continue;
    pieces.push({ all: all.slice(first, at + 1), commentsStart, bodyAt });
    [first, bodyAt, commentsStart] = [at + 1, -1, offset + 1];
  }
  return pieces;
}

/** The braces of an import, a `using` or a variable's value are no body. */
function mayHaveBody(all: Token[], first: number): boolean {
  const word = all[first]?.text ?? "";
  if (word === "function") return all[first + 1]?.text !== "(";
  return CONTRACT.test(word) || /^(modifier|constructor|fallback|receive|struct|enum)$/.test(word);
}

function toMember({ all, commentsStart, bodyAt }: Piece): Member {
  const head = bodyAt < 0 ? all : all.slice(0, bodyAt);
  return {
    commentsStart,
    start: all[0]?.offset ?? 0,
    end: (all.at(-1)?.offset ?? 0) + 1,
    head,
    bodyStart: all[bodyAt]?.offset,
    headNames: [...new Set(toNames(head))],
    ...listUses(all),
  };
}

function listUses(all: Token[]): Pick<Member, "names" | "creates" | "inspects"> {
  const [creates, inspects]: [string[], string[]] = [[], []];
  for (const [at, { text }] of all.entries()) {
    const isType = text === "type" && all[at + 1]?.text === "(";
    if (text !== "new" && !isType) continue;
    const from = at + (isType ? 2 : 1);
    let end = from + 1;
    while (all[end]?.text.startsWith(".") || all[end - 1]?.text.endsWith(".")) end++;
    const path = toNames(all.slice(from, end));
    creates.push(...path);
    if (isType && !/^\.(creation|runtime)Code\b/.test(all[end + 1]?.text ?? ""))
      inspects.push(...path);
  }
  return { names: [...new Set(toNames(all))], creates, inspects };
}

function toNames(some: Token[]): string[] {
  const words = some.filter(({ text }) => /^[\w$.]/.test(text));
  return words.flatMap(({ text }) => text.split(".")).filter(Boolean);
}
