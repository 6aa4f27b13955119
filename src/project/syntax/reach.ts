import { tokens } from "../sources/scan.js";
import type { Build } from "../types.js";

/** A statement at the top of a source file. `start` and `end` take in the comments before it. */
type Statement = { words: string[]; start: number; end: number };

export type ReachedDeclaration = Statement & { name: string; path: string; isContract: boolean };

const NAMING = ["contract", "interface", "library", "struct", "function", "constant"];

/**
 * Each declaration that a contract's code can be made of: its own, its bases', and the
 * libraries and file-level declarations that these name. Names are matched without regard to scope.
 */
export function declarationsReached(build: Build): ReachedDeclaration[] {
  return follow(build, "bases");
}

/** The same, with every contract that is named anywhere: it may be one that is created. */
export function declarationsNamed(build: Build): ReachedDeclaration[] {
  return follow(build, "all");
}

function follow(
  { contract, sources = {} }: Build,
  contracts: "bases" | "all",
): ReachedDeclaration[] {
  const all = Object.values(sources).flatMap(({ path, content }) => declarationsIn(path, content));
  const byName = new Map<string, ReachedDeclaration[]>();
  for (const one of all) byName.set(one.name, [...(byName.get(one.name) ?? []), one]);

  const reached = new Set(byName.get(contract.name)?.filter(({ path }) => path === contract.path));
  for (const { name: own, words } of reached) {
    const body = words.indexOf("{");
    for (const [i, word] of words.entries()) {
      // A contract that is named after the list of bases lends its type, and none of its code.
      const isCode = contracts === "all" || body < 0 || i < body;
      const isOwnName = word === own && words[i - 1] === "contract";
      const named = isOwnName ? [] : word.split(".").flatMap((name) => byName.get(name) ?? []);
      for (const next of named) if (isCode || !next.isContract) reached.add(next);
    }
  }
  return [...reached];
}

function declarationsIn(path: string, content: string): ReachedDeclaration[] {
  return [...statementsIn(content)].flatMap((statement): ReachedDeclaration[] => {
    const { words } = statement;
    if (words[0] === "import") {
      const aliases = words.flatMap((word, i) => (word === "as" ? [i] : []));
      return aliases.map((i) => {
        const name = words[i + 1] ?? "";
        return { ...statement, name, path, isContract: false, words: words.slice(i - 1, i) };
      });
    }
    const keyword = words.findIndex((word) => NAMING.includes(word));
    const name = words[keyword + 1];
    if (keyword < 0 || name === undefined) return [];
    return [{ ...statement, name, path, isContract: words[keyword] === "contract" }];
  });
}

function* statementsIn(content: string): Generator<Statement> {
  let words: string[] = [];
  let [depth, start] = [0, 0];
  for (const { text, offset } of tokens(content)) {
    words.push(text);
    if (text === "{") depth++;
    if (text === "}") depth--;
    const isEnd = text === ";" || (text === "}" && words[0] !== "import");
    if (depth > 0 || !isEnd) continue;
    const end = offset + text.length;
    yield { words, start, end };
    [words, start] = [[], end];
  }
}
