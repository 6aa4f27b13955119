// What a file can reach of its imports. It goes by names alone, so it errs only towards too much.

import { getOrInsert } from "../../primitives/get-or-insert.js";
import type { Source } from "../sources/source.js";
import { listTopLevel, type Member, type TopLevel } from "./members.js";
import { type Aliases, Mentions, withAliases } from "./mentions.js";

export type Usage = {
  /** The contracts none of whose code runs in the file's own. At most they are called or created. */
  foreign: Set<TopLevel>;
  used: Set<Member>;
  /** The names of the contracts whose bytecode the file's own may hold. */
  created: Set<string>;
};

export function findUsage(entry: Source, imports: Source[]): Usage {
  const own = listTopLevel(entry.text);
  const imported = imports.flatMap(({ text }) => listTopLevel(text));
  const aliases = listAliases([...own, ...imported]);
  const whole = findWhole(own, imported, aliases);
  const foreign = new Set(imported.filter((top) => isContract(top) && !whole.has(top)));

  const [used, created] = [new Set<Member>(), new Set<string>()];
  // A library's functions count only once code that runs names the library, and not for a type of it.
  const [named, namedByCode] = [new Mentions(aliases), new Mentions(aliases)];
  const use = (member: Member, top: TopLevel): void => {
    used.add(member);
    // Of a foreign contract's functions only the heads are compiled.
    const isStub = foreign.has(top) && member !== top;
    const names = isStub && hasStatements(member) ? member.headNames : member.names;
    const others = names.filter((name) => member !== top || name !== top.name);
    named.add(others);
    const isRun = isStub
      ? member.head.some(({ text }) => text === "constructor" || text === "=")
      : top.kind !== "interface";
    if (isRun) namedByCode.when(getLibraryName(top), () => namedByCode.add(others));
    if (!isStub) for (const name of member.creates) created.add(name);
  };
  const getLibraryName = (top: TopLevel): string | undefined =>
    top.kind === "library" && !whole.has(top) && !own.includes(top) ? top.name : undefined;

  for (const top of own.filter(({ kind }) => kind !== "import"))
    for (const member of [top, ...(top.members ?? [])]) use(member, top);
  named.add(listRedeclared(whole));
  // Free functions all stay, since another file may import one by name.
  for (const top of imported.filter(({ kind }) => kind !== "import")) {
    use(top, top);
    for (const member of top.members ?? []) {
      const isNeeded = whole.has(top) && isEntryPoint(member);
      const name = isNeeded ? undefined : getRemovableName(member, foreign.has(top));
      namedByCode.when(name && getLibraryName(top), () => named.when(name, () => use(member, top)));
    }
  }
  while (named.settle() || namedByCode.settle());
  return { foreign, used, created: withAliases(created, aliases) };
}

export function hasStatements({ head, bodyStart }: Member): boolean {
  return bodyStart !== undefined && !/^(struct|enum)$/.test(head[0]?.text ?? "");
}

function isContract({ kind }: TopLevel): boolean {
  return kind === "contract" || kind === "abstract";
}

/** What the file's contracts inherit, and what is asked for something that all its functions decide. */
function findWhole(own: TopLevel[], imported: TopLevel[], aliases: Aliases): Set<TopLevel> {
  const members = [...own, ...imported].flatMap((top) => [top, ...(top.members ?? [])]);
  const created = withAliases(
    members.flatMap(({ creates }) => creates),
    aliases,
  );
  const names = new Set([
    ...own.flatMap((top) => (top.members ? top.headNames : [])),
    ...members.flatMap(({ inspects }) => inspects),
    ...imported.flatMap(({ kind, name = "" }) =>
      kind === "library" && created.has(name) ? name : [],
    ),
  ]);
  const byName = new Map<string | undefined, TopLevel[]>();
  for (const top of imported) getOrInsert(byName, top.name, (): TopLevel[] => []).push(top);
  const whole = new Set<TopLevel>();
  for (const name of names) {
    for (const earlier of aliases.get(name) ?? []) names.add(earlier);
    for (const top of byName.get(name) ?? []) {
      whole.add(top);
      for (const base of top.headNames) names.add(base);
    }
  }
  return whole;
}

function listAliases(tops: TopLevel[]): Aliases {
  const aliases: Aliases = new Map();
  for (const { head } of tops.filter(({ kind }) => kind === "import")) {
    for (const [at, { text }] of head.entries()) {
      const [before = "", after = ""] = [head[at - 1]?.text, head[at + 1]?.text];
      if (text === "as") getOrInsert(aliases, after, (): string[] => []).push(before);
    }
  }
  return aliases;
}

/** Two bases with a function of one name may clash, and solc must get to say so. */
function listRedeclared(whole: Set<TopLevel>): string[] {
  const seen = new Set<string>();
  return [...whole].flatMap(({ members = [] }) => {
    const names = new Set(members.flatMap((member) => getRemovableName(member, false) ?? []));
    return [...names].filter((name) => seen.size === seen.add(name).size);
  });
}

/** It can be called from outside, or has yet to be implemented. */
function isEntryPoint({ headNames, bodyStart }: Member): boolean {
  return bodyStart === undefined || headNames.includes("public") || headNames.includes("external");
}

/** The name of a member that nothing depends on unless it says that name. */
function getRemovableName({ head }: Member, isForeign: boolean): string | undefined {
  const [first = "", second] = head.map(({ text }) => text);
  if (first === "modifier" || (first === "function" && second !== "(")) return second;
  const isOther = /^(constructor|fallback|receive|struct|enum|event|error|using|type)$/.test(first);
  if (!isForeign || isOther) return undefined;
  return head[head.findIndex(({ text }) => text === "=" || text === ";") - 1]?.text;
}
