import {
  type Address,
  byteLength,
  checksumAddress,
  type Hex,
  wordToAddress,
} from "../primitives/bytes.js";
import { count } from "../primitives/wording.js";
import { refuse } from "./invalid-input.js";

export type IntegerType = { signed?: boolean | undefined; bits?: number | undefined };

const TIME_UNITS = { second: 1n, minute: 60n, hour: 3600n, day: 86_400n, week: 604_800n };
const UNITS = new Map([
  ...Object.entries({ wei: 1n, gwei: 10n ** 9n, ether: 10n ** 18n, eth: 10n ** 18n }),
  ...Object.entries(TIME_UNITS),
  ...Object.entries(TIME_UNITS).map(([name, seconds]) => [`${name}s`, seconds] as const),
]);

/** Far more than any 256-bit number needs, and little enough that no input makes arithmetic slow. */
const LONGEST_NUMBER = 400;
const DIGITS = String.raw`\d+(?:_\d+)*`;
const HEX_NUMBER = /^0x[0-9a-f]+(?:_[0-9a-f]+)*$/;
const DECIMAL = new RegExp(
  String.raw`^(?=\.?\d)(${DIGITS})?(?:\.(${DIGITS}))?(?:e([+-]?\d+))?\s*([a-z]+)?$`,
);
const NUMBER_FORMS = 'Write it like "1000", "0x3e8", "1e18" or "1.5 ether".';

/**
 * The one parser of integers: decimal, hex, `1e18`, `1.5 ether`, `7 days`, `-2`, `1_000`, `max`.
 * Whatever could be read in two ways is refused. `label` names the input in an error.
 */
export function parseInteger(input: unknown, label: string, type: IntegerType = {}): bigint {
  const { signed = false, bits = 256 } = type;
  const min = signed ? -(1n << BigInt(bits - 1)) : 0n;
  const max = (1n << BigInt(signed ? bits - 1 : bits)) - 1n;
  const word = typeof input === "string" ? input.trim().toLowerCase() : undefined;
  if (word === "max") return max;
  if (word === "min") return min;

  const value = readInteger(input, label);
  if (value >= min && value <= max) return value;
  if (value < 0n && !signed) throw refuse(label, input, "is negative. Give 0 or more.");
  const top = signed ? bits - 1 : bits;
  const range = bits <= 32 ? `${min} to ${max}` : `${signed ? `-2^${top}` : 0} to 2^${top} - 1`;
  const name = `${signed ? "int" : "uint"}${bits}`;
  throw refuse(label, input, `does not fit ${name}. Give a number from ${range}.`);
}

/** A whole storage word or topic: any uint256, or a negative number in two's complement. */
export function parseWord(input: unknown, label: string): bigint {
  const signed = typeof input === "string" ? /^\s*-/.test(input) : typeof input === "number";
  return BigInt.asUintN(256, parseInteger(input, label, { signed }));
}

function readInteger(input: unknown, label: string): bigint {
  if (typeof input === "bigint") return input;
  if (typeof input === "number") return readJsonNumber(input, label);
  if (typeof input !== "string") throw refuse(label, input, `is not a number. ${NUMBER_FORMS}`);

  const text = input.trim().toLowerCase();
  if (text.length > LONGEST_NUMBER) {
    throw refuse(label, input, `is too long to be a number: the limit is ${LONGEST_NUMBER}.`);
  }
  const unsigned = text.replace(/^[+-]/, "");
  const magnitude = HEX_NUMBER.test(unsigned)
    ? BigInt(unsigned.replaceAll("_", ""))
    : readDecimal(unsigned, (cause) => refuse(label, input, cause));
  return text.startsWith("-") ? -magnitude : magnitude;
}

function readJsonNumber(input: number, label: string): bigint {
  if (Number.isSafeInteger(input)) return BigInt(input);
  if (Math.abs(input) > Number.MAX_SAFE_INTEGER) {
    const cause = "is a JSON number past 2^53 and may have been rounded already.";
    throw refuse(label, input, `${cause} Send it as a string, in quotes.`);
  }
  throw refuse(label, input, `is not a whole number. ${NUMBER_FORMS}`);
}

function readDecimal(text: string, failure: (cause: string) => Error): bigint {
  const match = text.startsWith("0x") ? null : DECIMAL.exec(text);
  if (!match) throw failure(whyNotANumber(text));
  const [, whole = "0", fraction = "", exponent, unitName] = match.map((part) =>
    part?.replaceAll("_", ""),
  );
  const unit = unitName === undefined ? 1n : UNITS.get(unitName);
  if (unit === undefined) {
    throw failure(
      "has an unknown unit. The units are wei, gwei, ether, seconds, minutes, hours, days and " +
        'weeks; write a token amount with its decimals ("1.5e6") and hex with 0x.',
    );
  }
  if (/^0\d/.test(whole)) {
    throw failure("starts with a zero, so it may be decimal or hex. Drop the zero or add 0x.");
  }
  if (fraction !== "" && exponent === undefined && unitName === undefined) {
    throw failure('has a decimal point but no unit. Add one ("1.5 ether", "1.5e6") or drop it.');
  }

  const shift = Number(exponent ?? 0) - fraction.length;
  if (Math.abs(shift) > LONGEST_NUMBER)
    throw failure("has an exponent that no integer type holds.");
  const scaled = BigInt(whole + fraction) * unit;
  const power = 10n ** BigInt(Math.abs(shift));
  if (shift >= 0) return scaled * power;
  if (scaled % power === 0n) return scaled / power;
  const isEther = unitName !== undefined && /wei|eth/.test(unitName);
  throw failure(`${isEther ? "has a fraction of a wei" : "is not whole"}. Give fewer decimals.`);
}

function whyNotANumber(text: string): string {
  if (/\d[,'’\s]\d/.test(text)) {
    return 'has a separator that can be read in two ways. Write "1000", "1_000" or "1.5 ether".';
  }
  if (/^[0-9a-f]+$/.test(text) && /\d/.test(text)) return "looks like hex. Start it with 0x.";
  return `is not a number. ${NUMBER_FORMS}`;
}

/**
 * An address in lower case, upper case or with its checksum; the result is in lower case.
 * With `short`, leading zeros may be left out (`0x10`), and an integer will do.
 */
export function parseAddress(
  input: unknown,
  label: string,
  { short = false }: { short?: boolean | undefined } = {},
): Address {
  if (short && (typeof input === "bigint" || typeof input === "number")) {
    return wordToAddress(parseInteger(input, label, { bits: 160 }));
  }
  const form = "An address is 0x and 40 hex digits, in quotes.";
  if (typeof input === "string" && /\.eth$/i.test(input.trim())) {
    throw refuse(label, input, `is an ENS name, and those are not looked up. ${form}`);
  }
  const digits = hexDigits(input, label, form);
  if (digits.length === 0 || digits.length > 40 || (digits.length < 40 && !short)) {
    // A private key pasted in the wrong field must not be repeated.
    const shown = digits.length === 64 ? `0x${digits.slice(0, 4)}…` : input;
    throw refuse(label, shown, `has ${count(digits.length, "digit")}. ${form}`);
  }
  const address: Address = `0x${digits.toLowerCase().padStart(40, "0")}`;
  const hasChecksum = digits.length === 40 && /[a-f]/.test(digits) && /[A-F]/.test(digits);
  if (hasChecksum && checksumAddress(address) !== `0x${digits}`) {
    throw refuse(
      label,
      input,
      "has a wrong checksum, so a digit may be mistyped. If the digits are right, write it in " +
        `lower case or as ${checksumAddress(address)}.`,
    );
  }
  return address;
}

/** Bytes in hex, in lower case. With `size`, exactly that many: padding would have to guess a side. */
export function parseBytes(
  input: unknown,
  label: string,
  { size }: { size?: number | undefined } = {},
): Hex {
  const form = "Bytes are 0x and two hex digits for each byte, in quotes.";
  const digits = hexDigits(input, label, form);
  if (digits.length % 2 === 1) {
    throw refuse(label, input, `has an odd number of digits (${digits.length}). ${form}`);
  }
  const bytes: Hex = `0x${digits.toLowerCase()}`;
  if (size !== undefined && byteLength(bytes) !== size) {
    const cause = `has ${count(byteLength(bytes), "byte")}, not ${size}.`;
    throw refuse(label, input, `${cause} Give all ${2 * size} digits, zeros too.`);
  }
  return bytes;
}

function hexDigits(input: unknown, label: string, form: string): string {
  if (typeof input !== "string") throw refuse(label, input, `is not text. ${form}`);
  const text = input.trim();
  if (!/^0x/i.test(text)) {
    const shown = /^[0-9a-f]{64}$/i.test(text) ? `${text.slice(0, 4)}…` : input;
    throw refuse(label, shown, `does not start with 0x. ${form}`);
  }
  const stray = text.slice(2).search(/[^0-9a-f]/i);
  if (stray >= 0) {
    throw refuse(label, input, `is not hex at character ${stray + 3}. ${form}`);
  }
  return text.slice(2);
}

export function parseBoolean(input: unknown, label: string): boolean {
  const word = typeof input === "string" ? input.trim().toLowerCase() : input;
  if (word === true || word === "true") return true;
  if (word === false || word === "false") return false;
  throw refuse(label, input, "is neither true nor false.");
}

export function optionalAddress(input: unknown, label: string): Address | undefined {
  return input === undefined ? undefined : parseAddress(input, label);
}

export function optionalInteger(input: unknown, label: string, bits = 256): bigint | undefined {
  return input === undefined ? undefined : parseInteger(input, label, { bits });
}
