import { tokens } from "../../project/sources/scan.js";

type Token = { text: string; offset: number };

/** A name that may be a call or a modifier. */
export type Mention = {
  name: string;
  offset: number;
  /** What stands before a dot, if there is one: `super`, `token`, or nothing after a bracket. */
  qualifier: string | undefined;
  /** How many arguments it is given, where that is plain. */
  arity: number | undefined;
};

/** A `require` or `revert` statement, with the names and strings in it. */
export type Raise = { start: number; end: number; words: string[] };

/** A function or modifier, and the bytes of its file that it spans. */
export type FunctionScope = {
  contract: string | undefined;
  name: string;
  arity: number;
  start: number;
  end: number;
  mentions: Mention[];
  raises: Raise[];
};

type SourceFile = { content: string };

const CONTRACT_WORDS = ["contract", "library", "interface"];
const NAMED = ["function", "modifier"];
const UNNAMED = ["constructor", "fallback", "receive"];

const scopesByFile = new WeakMap<SourceFile, FunctionScope[]>();

/** The function that holds a byte of a file. Found without an AST, which artifacts seldom have. */
export function scopeAt(file: SourceFile, offset: number): FunctionScope | undefined {
  return scopesIn(file).find(({ start, end }) => start <= offset && offset < end);
}

export function scopesIn(file: SourceFile): FunctionScope[] {
  const scopes = scopesByFile.get(file) ?? getScopes(file.content);
  scopesByFile.set(file, scopes);
  return scopes;
}

function getScopes(content: string): FunctionScope[] {
  // As Latin-1, each byte is one character, so offsets are those of a source map.
  const all = [...tokens(Buffer.from(content).toString("latin1"))];
  const scopes: FunctionScope[] = [];
  let contract: string | undefined;
  let first = 0;
  for (let at = 0; at < all.length; at++) {
    const { text } = all[at] as Token;
    if (text === "}") contract = undefined;
    if (text === "{") {
      const heading = all.slice(all[first]?.text === "abstract" ? first + 1 : first, at);
      const [keyword = "", name] = heading.slice(0, 2).map((token) => token.text);
      if (CONTRACT_WORDS.includes(keyword)) contract = name;
      else {
        const body = all.slice(at, getClosing(all, at) + 1);
        if ([...NAMED, ...UNNAMED].includes(keyword))
          scopes.push(getScope(contract, heading, body));
        at += body.length - 1;
      }
    }
    if (["{", "}", ";"].includes(text)) first = at + 1;
  }
  return scopes;
}

function getScope(contract: string | undefined, heading: Token[], body: Token[]): FunctionScope {
  const [keyword, next] = heading as [Token, Token | undefined];
  // Before Solidity 0.6 the fallback was a function with no name.
  const declared = next === undefined || next.text === "(" ? "fallback" : next.text;
  const parameters = heading.findIndex(({ text }) => text === "(");
  const modifiers = heading.slice(parameters < 0 ? 2 : getClosing(heading, parameters) + 1);
  const callees = [...body.keys()].filter((at) => body[at + 1]?.text === "(");
  return {
    contract,
    name: UNNAMED.includes(keyword.text) ? keyword.text : declared,
    arity: arityAt(heading, parameters) ?? 0,
    start: keyword.offset,
    end: (body.at(-1) as Token).offset + 1,
    mentions: [
      ...modifiers.map((token) => getMention(token, undefined)),
      ...callees.map((at) => getMention(body[at] as Token, arityAt(body, at + 1))),
    ],
    raises: raisesIn(body),
  };
}

/** Where the bracket that opens at a token closes; the last token if it never does. */
function getClosing(list: Token[], opening: number): number {
  let depth = 0;
  for (let at = opening; at < list.length; at++) {
    depth += getStep(list[at] as Token);
    if (depth === 0) return at;
  }
  return list.length - 1;
}

function getStep({ text }: Token): number {
  if (["(", "[", "{"].includes(text)) return 1;
  return [")", "]", "}"].includes(text) ? -1 : 0;
}

function arityAt(list: Token[], opening: number): number | undefined {
  if (opening < 0 || list[opening + 1]?.text === "{") return undefined;
  const inside = list.slice(opening + 1, getClosing(list, opening));
  let [depth, commas] = [0, 0];
  for (const token of inside) {
    depth += getStep(token);
    if (depth === 0 && token.text === ",") commas++;
  }
  return inside.length === 0 ? 0 : commas + 1;
}

function getMention({ text, offset }: Token, arity: number | undefined): Mention {
  const dot = text.lastIndexOf(".");
  const qualifier = dot < 0 ? undefined : text.slice(0, dot);
  return { name: text.slice(dot + 1), offset: offset + dot + 1, qualifier, arity };
}

function raisesIn(body: Token[]): Raise[] {
  return body.flatMap(({ text, offset }, at) => {
    if (text !== "require" && text !== "revert") return [];
    const opening = body[at + 1]?.text === "(" ? at + 1 : at + 2;
    const statement = body.slice(at, getClosing(body, opening) + 1);
    const words = statement.flatMap(({ text }) => {
      return /^["']/.test(text) ? text.slice(1, -1) : text.split(".");
    });
    return [{ start: offset, end: (statement.at(-1) as Token).offset + 1, words }];
  });
}
