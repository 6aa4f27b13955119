// `JSON.parse` would round numbers and reorder keys, and tests match on forge's words for a fault.

import { ForgeError } from "../forge-error.js";
import { type Json, JsonNumber } from "./json-value.js";

/** forge's own limit. */
const DEEPEST = 127;
const SPACE = /[ \t\n\r]*/y;
const DIGITS = /\d*/y;
// biome-ignore lint/suspicious/noControlCharactersInRegex: JSON forbids them in a string
const PLAIN_TEXT = /[^"\\\x00-\x1f]*/y;
const WORDS = new Map<string, boolean | null>([
  ["t", true],
  ["f", false],
  ["n", null],
]);

class JsonReader {
  readonly #text: string;
  #at = 0;

  constructor(text: string) {
    this.#text = text;
  }

  document(): Json {
    const value = this.#value(0);
    this.#take(SPACE);
    return this.#at < this.#text.length ? this.#fail("trailing characters") : value;
  }

  /** The fault is at the next character. */
  #fail(cause: string): never {
    const lines = this.#text.slice(0, this.#at).split("\n");
    const next = this.#text[this.#at];
    const column = Buffer.byteLength(lines.at(-1) ?? "") + (next === undefined ? 0 : 1);
    const place =
      next === "\n" ? `${lines.length + 1} column 0` : `${lines.length} column ${column}`;
    throw new ForgeError(`${cause} at line ${place}`);
  }

  #take(pattern: RegExp): string {
    pattern.lastIndex = this.#at;
    const found = pattern.exec(this.#text)?.[0] ?? "";
    this.#at += found.length;
    return found;
  }

  #peek(within: string): string {
    return this.#text[this.#at] ?? this.#fail(`EOF while parsing ${within}`);
  }

  #peekToken(within: string): string {
    this.#take(SPACE);
    return this.#peek(within);
  }

  #value(depth: number): Json {
    const first = this.#peekToken("a value");
    if (first === '"') return this.#string();
    if (first === "-" || (first >= "0" && first <= "9")) return this.#number();
    if (first !== "[" && first !== "{") return this.#word(first);
    if (depth === DEEPEST) this.#fail("recursion limit exceeded");
    if (first === "[") return this.#items("]", "a list", () => this.#value(depth + 1));
    return new Map(this.#items("}", "an object", () => this.#member(depth + 1)));
  }

  #word(first: string): Json {
    const value = WORDS.get(first);
    if (value === undefined) this.#fail("expected value");
    for (const letter of `${value}`) {
      if (this.#peek("a value") !== letter) this.#fail("expected ident");
      this.#at++;
    }
    return value;
  }

  #items<Item>(end: string, within: string, readItem: () => Item): Item[] {
    const items: Item[] = [];
    this.#at++;
    while (this.#peekToken(within) !== end) {
      if (items.length > 0) {
        if (this.#peek(within) !== ",") this.#fail(`expected \`,\` or \`${end}\``);
        this.#at++;
        if (this.#peekToken("a value") === end) this.#fail("trailing comma");
      }
      items.push(readItem());
    }
    this.#at++;
    return items;
  }

  #member(depth: number): [string, Json] {
    if (this.#peek("an object") !== '"') this.#fail("key must be a string");
    const key = this.#string();
    if (this.#peekToken("an object") !== ":") this.#fail("expected `:`");
    this.#at++;
    return [key, this.#value(depth)];
  }

  #digits(): string {
    this.#peek("a value");
    return this.#take(DIGITS) || this.#fail("invalid number");
  }

  #number(): JsonNumber {
    let text = this.#take(/-/y) + (this.#take(/0/y) || this.#digits());
    if (/\d/.test(this.#text[this.#at] ?? "")) this.#fail("invalid number");
    if (this.#take(/\./y)) text += `.${this.#digits()}`;
    if (this.#take(/e/iy)) text += `e${this.#take(/[+-]/y) || "+"}${this.#digits()}`;
    return new JsonNumber(text === "-0" ? "0" : text);
  }

  #string(): string {
    const start = this.#at++;
    for (this.#take(PLAIN_TEXT); this.#peek("a string") !== '"'; this.#take(PLAIN_TEXT)) {
      if (!this.#take(/\\/y))
        this.#fail("control character (\\u0000-\\u001F) found while parsing a string");
      this.#escape();
    }
    return JSON.parse(this.#text.slice(start, ++this.#at));
  }

  #escape(): void {
    if (this.#take(/["\\/bfnrt]|u(?![dD][89a-fA-F])[\da-fA-F]{4}/y)) return;
    if (this.#take(/u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2}/y)) return;
    if (this.#take(/u[dD][c-fC-F][\da-fA-F](?=[\da-fA-F])|u[dD][\da-fA-F]{3}\\u[\da-fA-F]{3}/y))
      this.#fail("lone leading surrogate in hex escape");
    if (this.#take(/u[\da-fA-F]{4}\\?/y)) this.#fail("unexpected end of hex escape");
    this.#take(/u.{0,3}/sy);
    this.#peek("a string");
    this.#fail("invalid escape");
  }
}

/** Throws a `ForgeError` that gives the line and the column of a fault. */
export function readJson(text: string): Json {
  return new JsonReader(text).document();
}
