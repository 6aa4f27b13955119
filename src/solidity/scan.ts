import type { Contract } from "./types.js";

/** What can be learnt from a source without a compiler, whatever its version and even if broken. */
export type Scan = {
  imports: { path: string; offset: number }[];
  /** The version range of each `pragma solidity`. */
  pragmas: string[];
  contracts: { name: string; kind: Contract["kind"] }[];
  /** Whether it declares an error or event outside any contract, which no artifact need list. */
  hasFreeDeclarations: boolean;
};

type Token = { text: string; offset: number };

const NAME = /^[A-Za-z_$][\w$]*$/;

export function scan(source: string): Scan {
  const found: Scan = { imports: [], pragmas: [], contracts: [], hasFreeDeclarations: false };
  for (const statement of topLevelStatements(source)) {
    const words = statement.map((token) => token.text);
    const [first, second = "", third = ""] = words;
    if (first === "import") {
      const literal = statement.find((token) => /^["']/.test(token.text));
      if (literal) found.imports.push({ path: unquote(literal.text), offset: literal.offset });
    } else if (first === "pragma" && second === "solidity") {
      found.pragmas.push(words.slice(2).join(" ").replace(/["']/g, ""));
    } else if (first === "abstract" && second === "contract" && NAME.test(third)) {
      found.contracts.push({ name: third, kind: "abstract" });
    } else if (first === "contract" || first === "interface" || first === "library") {
      if (NAME.test(second)) found.contracts.push({ name: second, kind: first });
    } else if (first === "error" || first === "event") {
      found.hasFreeDeclarations = true;
    }
  }
  return found;
}

/** The tokens of each statement of the file, without whatever stands between braces. */
function* topLevelStatements(source: string): Generator<Token[]> {
  let statement: Token[] = [];
  let depth = 0;
  for (const token of tokens(source)) {
    if (token.text === "{") depth++;
    else if (token.text === "}") depth = Math.max(0, depth - 1);
    if (depth > 0) continue;
    const closesBody = token.text === "}" && statement[0]?.text !== "import";
    if (token.text === ";" || closesBody) {
      yield statement;
      statement = [];
    } else {
      statement.push(token);
    }
  }
  yield statement;
}

/** Words, strings and punctuation, without comments. The syntax is JavaScript's too. */
export function* tokens(source: string): Generator<Token> {
  const next = /\/\/[^\r\n]*|\/\*|["']|[\w$.]+|[<>=|]+|\S/g;
  for (let match = next.exec(source); match; match = next.exec(source)) {
    const [text] = match;
    if (text === "/*") {
      const end = source.indexOf("*/", next.lastIndex);
      next.lastIndex = end < 0 ? source.length : end + 2;
    } else if (text === '"' || text === "'") {
      next.lastIndex = endOfString(source, match.index);
      yield { text: source.slice(match.index, next.lastIndex), offset: match.index };
    } else if (!text.startsWith("//")) {
      yield { text, offset: match.index };
    }
  }
}

function endOfString(source: string, start: number): number {
  for (let at = start + 1; at < source.length; at++) {
    if (source[at] === "\\") at += source.startsWith("\r\n", at + 1) ? 2 : 1;
    else if (source[at] === source[start] || source[at] === "\n") return at + 1;
  }
  return source.length;
}

/** The text of a string literal. `\x` escapes are bytes of UTF-8. */
function unquote(literal: string): string {
  return literal
    .slice(1, -1)
    .replace(/((?:\\x[\da-fA-F]{2})+)|\\u([\da-fA-F]{4})|\\(.)/g, (_, bytes, code, character) => {
      if (bytes) return Buffer.from(bytes.replaceAll("\\x", ""), "hex").toString();
      return code ? String.fromCharCode(Number.parseInt(code, 16)) : character;
    });
}

/** The line, from 1, of an offset into a text or into its bytes. */
export function lineAt(text: string | Buffer, offset: number): number {
  let line = 1;
  for (let at = text.indexOf("\n"); at >= 0 && at < offset; at = text.indexOf("\n", at + 1)) line++;
  return line;
}
