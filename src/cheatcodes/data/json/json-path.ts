// JSON paths as forge takes them. They depart from RFC 9535 in ways that tests rely on: whatever
// follows a whole path is ignored, an index is clamped, and `[0]` reaches into an object's arrays.

import { CupelError } from "../../../primitives/errors.js";
import { sanitize } from "../../../primitives/sanitize.js";
import { ForgeError, quote } from "../forge-error.js";
import { applyFilter, type Comparison, type Filter } from "./json-filter.js";
import { isObject, type Json, JsonNumber } from "./json-value.js";

type Step = (values: Json[]) => Json[];

const MAX_SELECTED = 1_000_000;
const MAX_PATH_LENGTH = 4096;
const KEY = /[^\s.*[\]()@?,:<>=&|!'"$][^\s.*[\]()@?,:<>=&|!$]*|\$[^\s.*[\]()@?,:<>=&|!]+/y;
const QUOTED = /'(?:[^']*\\')?[^']*'|"(?:[^"]*\\")?[^"]*"/y;
const TOKEN = new RegExp(`${KEY.source}|${QUOTED.source}|[<>=!]=|&&|\\|\\||\\s+|.`, "sy");
const SPACE = /\s*/y;

function tooMuch(): CupelError {
  const message = `A JSON path may have ${MAX_PATH_LENGTH} characters and select ${MAX_SELECTED} values at most. Use a narrower one.`;
  return new CupelError("LIMIT_EXCEEDED", message);
}

function each(select: (value: Json) => (Json | undefined)[]): Step {
  return (values) => {
    const selected: Json[] = [];
    for (const value of values) {
      for (const item of select(value)) if (item !== undefined) selected.push(item);
      if (selected.length > MAX_SELECTED) throw tooMuch();
    }
    return selected;
  };
}

function listChildren(value: Json): Json[] {
  if (isObject(value)) return [...value.values()];
  return Array.isArray(value) ? value : [];
}

const children = each(listChildren);
const withDescendants: Step = each((value) => [value, ...withDescendants(listChildren(value))]);

function byKeys(keys: string[]): Step {
  return each((value) => (isObject(value) ? keys.map((key) => value.get(key)) : []));
}

function byIndexes(indexes: number[]): Step {
  return each((value) =>
    Array.isArray(value) ? indexes.map((index) => value.at(Math.max(index, -value.length))) : [],
  );
}

const objectsOpened = each((value) => (isObject(value) ? listChildren(value) : [value]));

class PathReader {
  readonly #path: string;
  #at = 0;

  constructor(path: string) {
    this.#path = path;
  }

  steps(): Step[] {
    if (this.#take(TOKEN) !== "$") this.#fail();
    const steps: Step[] = [];
    for (let start = this.#take(/\.\.?|\[/y); start; start = this.#take(/\.\.?|\[/y)) {
      if (start === "..") steps.push(withDescendants);
      if (start === "[" || this.#take(/\[/y)) steps.push(this.#bracket(start === ".."));
      else if (this.#take(/\*/y)) steps.push(children);
      else steps.push(byKeys([this.#take(KEY) || this.#fail(start === "..")]));
    }
    return steps;
  }

  #take(pattern: RegExp): string {
    pattern.lastIndex = this.#at;
    const found = pattern.exec(this.#path)?.[0] ?? "";
    this.#at += found.length;
    return found;
  }

  /** The message marks the path up to the fault, or with `isPast` up to its end. */
  #fail(isPast = false): never {
    if (isPast) this.#take(TOKEN);
    const marks = "^".repeat(Buffer.byteLength(this.#path.slice(0, this.#at)));
    const cause = quote(`path error: \n${this.#path}\n${marks}\n`);
    throw new ForgeError(`failed selecting from JSON: ${cause}`);
  }

  #unsupported(): never {
    const message = `The filter in the JSON path ${sanitize(this.#path)} is not supported. Compare @.key or @.key.key with a number, a string or a boolean, or join comparisons of @.key with && or ||.`;
    throw new CupelError("UNSUPPORTED", message);
  }

  #bracket(isDeep: boolean): Step {
    this.#take(SPACE);
    const step = this.#selector(isDeep);
    this.#take(SPACE);
    return this.#take(TOKEN) === "]" ? step : this.#fail();
  }

  #selector(isDeep: boolean): Step {
    if (this.#take(/\*/y)) return children;
    if (this.#take(/\?/y)) {
      if (this.#take(TOKEN) !== "(") this.#fail();
      const filter = this.#filter();
      if (!this.#take(/\)/y)) this.#unsupported();
      return (values) => applyFilter(filter, isDeep ? children(values) : values);
    }
    const key = this.#quoted();
    if (key !== undefined) return byKeys(this.#list(key, () => this.#quoted()));
    const first = this.#integer();
    if (this.#take(/\s*:\s*/y)) return this.#range(first);
    const indexes = this.#list(first ?? this.#fail(true), () => this.#integer());
    if (isDeep) return byIndexes(indexes.map((index) => Math.max(0, index)));
    if (indexes.length > 1) return byIndexes(indexes);
    return (values) => byIndexes(indexes)(objectsOpened(values));
  }

  #list<Item>(first: Item, readItem: () => Item | undefined): Item[] {
    const items = [first];
    while (this.#take(/\s*,\s*/y)) items.push(readItem() ?? this.#fail());
    return items;
  }

  #quoted(): string | undefined {
    const text = this.#take(QUOTED);
    return text ? text.slice(1, -1).replace(`\\${text[0]}`, text[0] as string) : undefined;
  }

  #integer(): number | undefined {
    const text = this.#take(KEY);
    if (!text) return undefined;
    if (/^[+-]?\d{1,18}$/.test(text)) return Number(text);
    this.#at -= text.length;
    return this.#fail();
  }

  #range(from: number | undefined): Step {
    const to = this.#integer();
    const stride = (this.#take(/\s*:\s*/y) ? this.#integer() : undefined) ?? 1;
    if (stride < 1) this.#fail();
    return each((value) =>
      Array.isArray(value) ? value.slice(from, to).filter((_, i) => i % stride === 0) : [],
    );
  }

  #filter(): Filter {
    const isGrouped = this.#take(/\s*\(/y) !== "";
    const left = isGrouped ? this.#filter() : this.#comparison();
    if (isGrouped && !this.#take(/\)/y)) this.#unsupported();
    this.#take(SPACE);
    const join = this.#take(/&&|\|\|/y);
    if (!join) return left;
    const right = this.#filter();
    const isPlain = (side: Filter): boolean =>
      "join" in side || (side.keys.length === 1 && !!side.test);
    return isPlain(left) && isPlain(right) ? { join, left, right } : this.#unsupported();
  }

  #comparison(): Comparison {
    if (!this.#take(/\s*@/y)) this.#unsupported();
    const keys: string[] = [];
    while (this.#take(/\./y)) keys.push(this.#take(KEY) || this.#unsupported());
    if (keys.length < 1 || keys.length > 2) this.#unsupported();
    const operator = this.#take(/\s*(==|!=|[<>]=?)\s*/y).trim();
    return operator ? { keys, test: { operator, operand: this.#operand() } } : { keys };
  }

  #operand(): Json {
    const number = this.#take(/-?\d+(\.\d+)?/y);
    if (number) return new JsonNumber(number);
    const word = this.#take(/true|false/iy);
    return word ? word.toLowerCase() === "true" : (this.#quoted() ?? this.#unsupported());
  }
}

export function selectJson(root: Json, path: string): Json[] {
  if (path.length > MAX_PATH_LENGTH) throw tooMuch();
  const whole = path.startsWith("$") ? path : `$${path === "." ? "" : path}`;
  return new PathReader(whole).steps().reduce((values, step) => step(values), [root]);
}
