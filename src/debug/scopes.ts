import { tokens } from "../solidity/scan.js";

/** A function or modifier, and the bytes of its file that it spans. */
export type Scope = {
  contract: string | undefined;
  name: string;
  start: number;
  end: number;
  /** Each name in it that may be a call or a modifier, and where. */
  mentions: { name: string; offset: number }[];
};

type SourceFile = { content: string };

const CONTRACT_WORDS = ["contract", "library", "interface"];
const NAMED = ["function", "modifier"];
const UNNAMED = ["constructor", "fallback", "receive"];

const scopesByFile = new WeakMap<SourceFile, Scope[]>();

/** The function that holds a byte of a file. Found without an AST, which artifacts seldom have. */
export function scopeAt(file: SourceFile, offset: number): Scope | undefined {
  return scopesIn(file).find(({ start, end }) => start <= offset && offset < end);
}

export function scopesIn(file: SourceFile): Scope[] {
  const scopes = scopesByFile.get(file) ?? scopesOf(file.content);
  scopesByFile.set(file, scopes);
  return scopes;
}

function scopesOf(content: string): Scope[] {
  const scopes: Scope[] = [];
  const open: (Scope | "contract" | "block")[] = [];
  let contract: string | undefined;
  let heading: { text: string; offset: number }[] = [];

  // As Latin-1, each byte is one character, so offsets are those of a source map.
  for (const token of tokens(Buffer.from(content).toString("latin1"))) {
    if (token.text === "{") {
      const [first, second, third] = heading.slice(0, 3).map(({ text }) => text);
      const [keyword = "", name = ""] = first === "abstract" ? [second, third] : [first, second];
      const mayDeclare = open.length === 0 || open.at(-1) === "contract";
      if (open.length === 0 && CONTRACT_WORDS.includes(keyword)) {
        contract = name;
        open.push("contract");
      } else if (mayDeclare && [...NAMED, ...UNNAMED].includes(keyword)) {
        const start = heading[0]?.offset ?? token.offset;
        const mentions = heading.slice(2).map(mentionOf);
        open.push({ contract, name: functionName(keyword, name), start, end: start, mentions });
      } else open.push("block");
    } else if (token.text === "(") {
      const [scope, callee] = [open.find((it) => typeof it === "object"), heading.at(-1)];
      if (callee) scope?.mentions.push(mentionOf(callee));
    } else if (token.text === "}") {
      const closed = open.pop();
      if (closed === "contract") contract = undefined;
      if (typeof closed === "object") scopes.push({ ...closed, end: token.offset + 1 });
    }
    if (["{", "}", ";"].includes(token.text)) heading = [];
    else heading.push(token);
  }
  return scopes;
}

function mentionOf({ text, offset }: { text: string; offset: number }): Scope["mentions"][number] {
  const start = text.lastIndexOf(".") + 1;
  return { name: text.slice(start), offset: offset + start };
}

function functionName(keyword: string, next: string): string {
  if (UNNAMED.includes(keyword)) return keyword;
  // Before Solidity 0.6 the fallback was a function with no name.
  return next === "(" ? "fallback" : next;
}
