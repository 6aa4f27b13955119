// Without the optimizer solc computes a constant as the code runs, so the code need not hold its value.

import { bytesToHex, hexToBuffer, keccak, wordToHex } from "../../primitives/bytes.js";
import { namespaceSlot } from "./namespaces.js";

type NamedConstant = { name: string; value: bigint };

type Value = bigint | Buffer;
/** A place in the tokens of a declaration. */
type Cursor = { words: string[]; at: number };

const DEEPEST = 64;
const LONGEST_HASHED = 1024;
/** From the loosest to the tightest. */
const OPERATORS = [["&"], ["+", "-"]];
const CASTS = ["", "uint", "uint256", "bytes32", "bytes"];
const DERIVATION = /(^|\.)erc7201(Slot)?$/;

/** The values of the constant expressions with which slots are written: literals, hashes, masks and offsets. */
export class ConstantEvaluator {
  readonly #declarations: string[][];
  readonly #definitions = new Map<string, Cursor[]>();
  readonly #values = new Map<Cursor, Value | undefined>();

  constructor(declarations: { words: string[] }[]) {
    this.#declarations = declarations.map(({ words }) => words);
    for (const words of this.#declarations) {
      for (const [i, word] of words.entries()) {
        const equals = word === "constant" ? words.slice(i, i + 5).indexOf("=") : -1;
        if (equals < 0) continue;
        const name = words[i + equals - 1] as string;
        const others = this.#definitions.get(name) ?? [];
        this.#definitions.set(name, [...others, { words, at: i + equals + 1 }]);
      }
    }
  }

  /** Each constant whose value is a word that can be computed here. */
  named(): NamedConstant[] {
    return [...this.#definitions].flatMap(([name, definitions]) =>
      definitions.flatMap((definition) => {
        const value = this.#valueOf(definition, 0);
        return typeof value === "bigint" ? [{ name, value }] : [];
      }),
    );
  }

  /** Every word that is written anywhere, with or without a name. */
  all(): bigint[] {
    return this.#declarations.flatMap((words) =>
      words.flatMap((word, at) => {
        const mayStart = /^(0x|\d{20}|keccak256$|["'])/.test(word) || DERIVATION.test(word);
        const value = mayStart ? this.#expression({ words, at }, 0) : undefined;
        return typeof value === "bigint" ? [value] : [];
      }),
    );
  }

  /** The word that is written from a token on. With `end`, that token must follow it. */
  wordAt(words: string[], at: number, end?: string): bigint | undefined {
    const cursor = { words, at };
    const value = this.#expression(cursor, 0);
    const isWhole = end === undefined || words[cursor.at] === end;
    return typeof value === "bigint" && isWhole ? value : undefined;
  }

  #valueOf(definition: Cursor, depth: number): Value | undefined {
    if (this.#values.has(definition)) return this.#values.get(definition);
    // A constant that is defined by itself has no value.
    this.#values.set(definition, undefined);
    const cursor = { ...definition };
    const value = this.#expression(cursor, depth);
    if (cursor.words[cursor.at] === ";") this.#values.set(definition, value);
    return this.#values.get(definition);
  }

  #expression(cursor: Cursor, depth: number, level = 0): Value | undefined {
    const operators = OPERATORS[level];
    if (!operators) return this.#operand(cursor, depth + 1);
    let left = this.#expression(cursor, depth, level + 1);
    while (operators.includes(cursor.words[cursor.at] ?? "")) {
      const operator = cursor.words[cursor.at++];
      const right = this.#expression(cursor, depth, level + 1);
      if (typeof left !== "bigint" || typeof right !== "bigint") return undefined;
      if (operator === "&") left &= right;
      else left = BigInt.asUintN(256, operator === "+" ? left + right : left - right);
    }
    return left;
  }

  #operand(cursor: Cursor, depth: number): Value | undefined {
    const { words } = cursor;
    const word = words[cursor.at++] ?? "";
    if (depth > DEEPEST) return undefined;
    if (word === "~") {
      const value = this.#operand(cursor, depth + 1);
      return typeof value === "bigint" ? BigInt.asUintN(256, ~value) : undefined;
    }
    if (/^(0x[\da-f_]{1,80}|\d[\d_]{0,110})$/i.test(word)) return numberIn(word);
    if (word === "(") return applied("", this.#arguments(cursor, depth));
    if (/^["']/.test(word)) {
      const text = word.includes("\\") ? undefined : Buffer.from(word.slice(1, -1));
      if (words[cursor.at] !== ".erc7201Slot") return text;
      cursor.at += 3;
      return applied("erc7201", [text]);
    }
    if (words[cursor.at] !== "(") return this.#constant(word, words, depth);
    cursor.at++;
    const args = this.#arguments(cursor, depth);
    if (!DERIVATION.test(word)) return applied(word, args);
    const receiver = word.replace(DERIVATION, "");
    return applied("erc7201", args.length > 0 ? args : [this.#constant(receiver, words, depth)]);
  }

  #arguments(cursor: Cursor, depth: number): (Value | undefined)[] {
    const args: (Value | undefined)[] = [];
    while (cursor.words[cursor.at] !== ")") {
      if (args.length > 0 && cursor.words[cursor.at++] !== ",") return [undefined];
      args.push(this.#expression(cursor, depth));
      if (args.at(-1) === undefined) return [undefined];
    }
    cursor.at++;
    return args;
  }

  /** One of the same declaration, or else the only one of that name. */
  #constant(name: string, words: string[], depth: number): Value | undefined {
    const all = this.#definitions.get(name.slice(name.lastIndexOf(".") + 1)) ?? [];
    const own = name.includes(".") ? undefined : all.find((one) => one.words === words);
    const definition = own ?? (all.length === 1 ? all[0] : undefined);
    return definition && this.#valueOf(definition, depth);
  }
}

function numberIn(literal: string): bigint | undefined {
  const digits = literal.replaceAll("_", "");
  const value = /^0x$/i.test(digits) ? undefined : BigInt(digits);
  return value !== undefined && value >> 256n === 0n ? value : undefined;
}

function applied(name: string, args: (Value | undefined)[]): Value | undefined {
  const [first] = args;
  if (name === "abi.encode" && args.every((arg) => typeof arg === "bigint")) {
    return Buffer.concat(args.map((word) => hexToBuffer(wordToHex(word))));
  }
  if (args.length !== 1) return undefined;
  if (CASTS.includes(name)) return first;
  if (!Buffer.isBuffer(first) || first.length > LONGEST_HASHED) return undefined;
  if (name === "abi.encodePacked") return first;
  if (name === "keccak256") return BigInt(keccak(bytesToHex(first)));
  return name === "erc7201" ? namespaceSlot(first.toString()) : undefined;
}
