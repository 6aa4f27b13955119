import type { Contract } from "../types.js";

/** What can be learnt from a source without a compiler, whatever its version and even if broken. */
export type Scan = {
  imports: { path: string; offset: number }[];
  /** The version range of each `pragma solidity`. */
  pragmas: string[];
  contracts: { name: string; kind: Contract["kind"] }[];
  /** Whether it declares an error or event outside any contract, which no artifact need list. */
  hasFreeDeclarations: boolean;
};

export type Token = { text: string; offset: number };

// Each finds comments and strings too, which may hold anything.
const ANY_TOKEN = /\/\/[^\r\n]*|\/\*|["']|[\w$.]+|[<>=|]+|\S/g;
const BRACE = /\/\/[^\r\n]*|\/\*|["'{}]/g;

const FUNCTION = /\/\/[^\r\n]*|\/\*|["']|(?<![\w$])function(?![\w$])/g;

const NAME = /^[A-Za-z_$][\w$]*$/;
/** More than any import or pragma has. */
const MAX_TOKENS = 1000;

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

/** The name of each function, which tells whether a file is worth compiling for its tests. */
export function scanFunctionNames(source: string): string[] {
  return [...tokens(source, FUNCTION)]
    .filter(({ text }) => text === "function")
    .map(({ text, offset }) => nextToken(source, offset + text.length, ANY_TOKEN)?.text ?? "")
    .filter((name) => NAME.test(name));
}

/** The first tokens of each statement of the file, without whatever stands between braces. */
function* topLevelStatements(source: string): Generator<Token[]> {
  let statement: Token[] = [];
  let token = nextToken(source, 0, ANY_TOKEN);
  while (token) {
    const { text, offset } = token;
    if (text === ";" || (text === "{" && statement[0]?.text !== "import")) {
      yield statement;
      statement = [];
    } else if (statement.length < MAX_TOKENS) {
      statement.push(token);
    }
    const end = text === "{" ? endOfBlock(source, offset) : offset + text.length;
    token = nextToken(source, end, ANY_TOKEN);
  }
  yield statement;
}

function endOfBlock(source: string, start: number): number {
  let end = start + 1;
  for (let depth = 1; depth > 0; ) {
    const token = nextToken(source, end, BRACE);
    if (!token) return source.length;
    if (token.text === "{") depth++;
    if (token.text === "}") depth--;
    end = token.offset + token.text.length;
  }
  return end;
}

/** Words, strings and punctuation, without comments. The syntax is JavaScript's too. */
export function* tokens(source: string, pattern = ANY_TOKEN): Generator<Token> {
  let token = nextToken(source, 0, pattern);
  while (token) {
    yield token;
    token = nextToken(source, token.offset + token.text.length, pattern);
  }
}

function nextToken(source: string, from: number, pattern: RegExp): Token | undefined {
  pattern.lastIndex = from;
  for (let match = pattern.exec(source); match; match = pattern.exec(source)) {
    const [text, offset] = [match[0], match.index];
    if (text === "/*") {
      const end = source.indexOf("*/", pattern.lastIndex);
      pattern.lastIndex = end < 0 ? source.length : end + 2;
    } else if (text === '"' || text === "'") {
      return { text: source.slice(offset, endOfString(source, offset)), offset };
    } else if (!text.startsWith("//")) {
      return { text, offset };
    }
  }
  return undefined;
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
