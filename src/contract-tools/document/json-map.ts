import { describeInput } from "../../abi/invalid-input.js";

const DEEPEST = 200;
const SPACE = /[ \t\r\n]*/y;
const LITERAL = /true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const ESCAPE = /\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})/y;

export type JsonPath = readonly (string | number)[];
export type JsonPosition = { line: number; column: number };
export type JsonFault = { offset: number; cause: string };

/** Where a text stops being JSON, and why. `JSON.parse` says so only for some faults. */
export function findFault(text: string): JsonFault | undefined {
  try {
    new Scanner(text).document();
    return undefined;
  } catch (error) {
    if (error instanceof Error) throw error;
    return error as JsonFault;
  }
}

/** Where each path's value starts in valid JSON; for a missing one, its nearest ancestor's. */
export function findOffsets(text: string, paths: JsonPath[]): number[] {
  const getKeys = (path: JsonPath): string[] => path.map((_, i) => path.slice(0, i + 1).join("\0"));
  const wanted = new Set(paths.flatMap(getKeys));
  const found = new Map<string, number>();
  const scanner = new Scanner(text, (path, offset) => {
    const key = path.join("\0");
    if (wanted.has(key)) found.set(key, offset);
  });
  try {
    scanner.document();
  } catch {
    // Too deep to scan: what was found so far stands.
  }
  return paths.map((path) => found.get(getKeys(path).findLast((key) => found.has(key)) ?? "") ?? 0);
}

export function toJsonPosition(text: string, offset: number): JsonPosition {
  const lines = text.slice(0, offset).split(/\r\n?|\n/);
  return { line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
}

class Scanner {
  readonly #text: string;
  readonly #visit: ((path: JsonPath, offset: number) => void) | undefined;
  readonly #path: (string | number)[] = [];
  #at = 0;

  constructor(text: string, visit?: (path: JsonPath, offset: number) => void) {
    this.#text = text;
    this.#visit = visit;
  }

  document(): void {
    this.#value();
    if (this.#peek() !== undefined) throw this.#unexpected("the end of the text");
  }

  #value(): void {
    const first = this.#peek();
    if (this.#path.length > DEEPEST) throw this.#fault(`it nests more than ${DEEPEST} levels`);
    this.#visit?.(this.#path, this.#at);
    if (first === "[") this.#members("]", (index) => index);
    else if (first === "{") this.#members("}", () => this.#key());
    else if (first === '"') this.#string();
    else if (!this.#skip(LITERAL)) throw this.#unexpected("a value");
  }

  #members(close: string, readKey: (index: number) => string | number): void {
    this.#at++;
    for (let index = 0; index > 0 || this.#peek() !== close; index++) {
      this.#path.push(readKey(index));
      this.#value();
      this.#path.pop();
      if (this.#peek() === close) break;
      if (this.#peek() !== ",") throw this.#unexpected(`a comma or ${close}`);
      const comma = this.#at++;
      if (this.#peek() === close) throw { offset: comma, cause: `a comma comes before ${close}` };
    }
    this.#at++;
  }

  #key(): string {
    if (this.#peek() !== '"') throw this.#unexpected("a name in double quotes");
    const key = this.#string();
    if (this.#peek() !== ":") throw this.#unexpected("a colon");
    this.#at++;
    return key;
  }

  #string(): string {
    const start = ++this.#at;
    for (let next = this.#text[this.#at]; next !== '"'; next = this.#text[this.#at]) {
      if (next === undefined || next < " ") throw this.#unexpected("a closing quote");
      if (next !== "\\") this.#at++;
      else if (!this.#skip(ESCAPE)) throw this.#fault("a backslash starts no escape");
    }
    return this.#text.slice(start, this.#at++);
  }

  #peek(): string | undefined {
    this.#skip(SPACE);
    return this.#text[this.#at];
  }

  #skip(pattern: RegExp): boolean {
    pattern.lastIndex = this.#at;
    if (!pattern.test(this.#text)) return false;
    this.#at = pattern.lastIndex;
    return true;
  }

  #unexpected(wanted: string): JsonFault {
    const found = this.#text[this.#at];
    if (found === undefined) return this.#fault(`the text is cut short where ${wanted} belongs`);
    if (found === "/") return this.#fault("JSON has no comments");
    const shown = /[\r\n]/.test(found) ? "a line break" : describeInput(found);
    return this.#fault(`${found === '"' ? "a quote" : shown} stands where ${wanted} belongs`);
  }

  #fault(cause: string): JsonFault {
    return { offset: this.#at, cause };
  }
}
