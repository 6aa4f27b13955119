// A value from text, as forge reads it in `parseUint`, `envUint`, `parseJsonUint` and their kin.
// cupel's own reader of values takes other forms, and tests match on forge's words for a fault.

import type { AbiValue } from "../../../abi/abi-type.js";
import { MAX_WORD } from "../../../primitives/bytes.js";
import { ForgeError, quote } from "../forge-error.js";
import { type DataType, formatType } from "./data-type.js";

const UNITS = new Map(Object.entries({ "": 0, wei: 0, gwei: 9, nano: 9, nanoether: 9, ether: 18 }));
const RADIXES = new Map(Object.entries({ "0b": 2, "0o": 8, "0x": 16 }));
const TOO_LARGE = "number too large to fit in target type";
const SPACE = /[ \t]*/y;

const LAST_SPACE = /(?<!\p{White_Space})\p{White_Space}+$/u;

/** JavaScript's own `trim` has another idea of white space. */
export function trimText(text: string): string {
  return text.replace(/^\p{White_Space}+/u, "").replace(LAST_SPACE, "");
}

class ValueReader {
  readonly #text: string;
  #at = 0;

  constructor(text: string) {
    this.#text = text;
  }

  whole(type: DataType): AbiValue {
    const value = this.#value(type);
    return this.#at < this.#text.length ? this.#fail("") : value;
  }

  #take(pattern: RegExp): string {
    pattern.lastIndex = this.#at;
    const found = pattern.exec(this.#text)?.[0] ?? "";
    this.#at += found.length;
    return found;
  }

  #fail(cause: string, at = this.#at): never {
    const before = this.#text.slice(0, at).split("\n");
    const column = [...(before.at(-1) ?? "")].length;
    const mark = `${" ".repeat(column)}^\n${cause}`;
    if (!this.#text.includes("\n")) throw new ForgeError(`parser error:\n${this.#text}\n${mark}`);
    const line = before.length;
    const margin = `${" ".repeat(`${line}`.length)} |`;
    const shown = `${margin}\n${line} | ${this.#text.split("\n")[line - 1]}\n${margin} ${mark}`;
    throw new ForgeError(
      `parser error:\nparse error at line ${line}, column ${column + 1}\n${shown}`,
    );
  }

  #expect(character: string): void {
    if (this.#text[this.#at] !== character) this.#fail(`expected \`${character}\``);
    this.#at++;
  }

  /** `end` closes the list that the value is in. */
  #value(type: DataType, end?: string): AbiValue {
    switch (type.kind) {
      case "bool": {
        const word = this.#take(/[a-zA-Z]*/y);
        return word === "true" || (word !== "false" && this.#fail("invalid boolean"));
      }
      case "integer":
        return type.signed ? this.#signed(type.bits) : this.#unsigned(type.bits);
      case "address":
        return this.#hex(20, this.#at);
      case "bytes":
        return this.#hex(undefined, this.#at);
      case "fixedBytes":
        return this.#hex(type.size);
      case "string":
        return this.#string(end);
      case "array":
        return this.#array(type.element, type.length);
      case "tuple":
        return this.#tuple(type.fields.map((field) => field.type));
    }
  }

  #signed(bits: number): bigint {
    const start = this.#at;
    const value = (this.#take(/[+-]/y) === "-" ? -1n : 1n) * this.#unsigned(bits);
    // forge lets a negative number have as many bits as an unsigned one.
    const fits = BigInt.asIntN(value < 0n ? 256 : bits, value) === value;
    return fits ? value : this.#fail(TOO_LARGE, start);
  }

  #unsigned(bits: number): bigint {
    const prefix = this.#take(/0[box]/iy).toLowerCase();
    const digits =
      this.#take(prefix ? /[\da-f]*/iy : /\d*/y) || this.#fail("expected at least one digit");
    const fraction =
      this.#take(/\./y) && (this.#take(/\d*/y) || this.#fail("expected at least one digit"));
    const whole = this.#integer(prefix, digits);
    const exponent = Number(this.#take(/e[+-]?(0|[1-9]\d{0,17})/iy).slice(1));
    this.#take(SPACE);
    const places = exponent + (UNITS.get(this.#take(/[a-zA-Z]*/y)) ?? this.#fail(""));
    if (places < 0) this.#fail("negative units not allowed");
    const rest = this.#integer("", fraction);
    if (places === 0 && rest > 0n) this.#fail(`non-zero fraction .${rest} not allowed`);
    if (fraction.length > places)
      this.#fail(`expected at most ${places} decimals, got ${fraction.length}`);
    if (Math.max(fraction.length, places - fraction.length) > 77) this.#fail(TOO_LARGE);
    const value = whole * 10n ** BigInt(places) + rest * 10n ** BigInt(places - fraction.length);
    return value >> BigInt(bits) === 0n ? value : this.#fail(TOO_LARGE);
  }

  #integer(prefix: string, digits: string): bigint {
    const radix = RADIXES.get(prefix) ?? 10;
    const significant = digits.replace(/^0+/, "").slice(0, 257);
    const wrong = [...significant].find((digit) => Number.parseInt(digit, 16) >= radix);
    if (wrong) this.#fail(`digit ${Number.parseInt(wrong, 16)} is out of range for base ${radix}`);
    const value = BigInt(`${prefix}0${significant}`);
    return value <= MAX_WORD ? value : this.#fail("the value is too large to fit the target type");
  }

  #hex(size: number | undefined, blamed?: number): string {
    const hasPrefix = this.#take(/0x/y) !== "";
    const digits = this.#take(/[\da-f]*/iy);
    if (!hasPrefix && !digits)
      this.#fail("expected hex digits or the `0x` prefix for an empty hex string");
    if (digits.length % 2 === 1) this.#fail("odd number of digits", blamed);
    if (size !== undefined && digits.length !== 2 * size)
      this.#fail("invalid string length", blamed);
    return `0x${digits.toLowerCase()}`;
  }

  #string(end: string | undefined): string {
    const mark = this.#take(/["']/y);
    if (mark) {
      const text = this.#take(mark === '"' ? /[^"]*/y : /[^']*/y);
      return this.#take(/./y) ? text : this.#fail(`invalid string\nexpected \`${mark}\``);
    }
    const text = end
      ? this.#take(end === "]" ? /[^,\]]*/y : /[^,)]*/y) || this.#fail("")
      : this.#take(/.*/sy);
    return text.replace(LAST_SPACE, "");
  }

  #array(element: DataType, length: number | undefined): AbiValue[] {
    const start = this.#at;
    const values: AbiValue[] = [];
    this.#expect("[");
    this.#take(SPACE);
    while (this.#text[this.#at] !== "]") {
      values.push(this.#value(element, "]"));
      if (!this.#take(/,[ \t]*/y)) break;
    }
    this.#take(SPACE);
    this.#expect("]");
    if (length === undefined || length === values.length) return values;
    const cause = `fixed array length mismatch: expected ${length} elements, got ${values.length}`;
    return this.#fail(cause, start);
  }

  #tuple(types: DataType[]): AbiValue[] {
    const values = types.map((type, i) => {
      this.#take(SPACE);
      this.#expect(i === 0 ? "(" : ",");
      this.#take(SPACE);
      return this.#value(type, ")");
    });
    this.#take(SPACE);
    this.#expect(")");
    return values;
  }
}

export function readValue(type: DataType, text: string): AbiValue {
  if (type.kind === "bool" && /^(true|false|0|1)$/i.test(text)) return /^[t1]/i.test(text);
  try {
    return new ValueReader(text).whole(type);
  } catch (error) {
    if (!(error instanceof ForgeError)) throw error;
    const isBareHex = /^(integer|bytes|fixedBytes)$/.test(type.kind) && /^[\da-f]*$/i.test(text);
    const cause = isBareHex ? 'missing hex prefix ("0x") for hex string' : error.message;
    throw new ForgeError(`failed parsing ${quote(text)} as type \`${formatType(type)}\`: ${cause}`);
  }
}
