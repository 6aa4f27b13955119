// TOML as the JSON that forge makes of it.

import { library } from "../../../primitives/libraries.js";
import { ForgeError } from "../forge-error.js";
import { type Json, JsonNumber } from "./json-value.js";

const DEEPEST = 127;

const NAME = String.raw`(?:[\w-]+|"[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\n]*')`;
const KEY = String.raw`${NAME}(?:[ \t]*\.[ \t]*${NAME})*`;
const HEADER = new RegExp(String.raw`\[\[?[ \t]*${KEY}[ \t]*\]\]?|${KEY}[ \t]*=`, "y");
const TOKEN = new RegExp(
  [
    String.raw`(?<key>${KEY}[ \t]*=)`,
    String.raw`(?<date>\d{4}-\d\d-\d\d(?:[ Tt]\d\d:[\d:.Zz+-]+)?|\d\d:[\d:.]+)`,
    String.raw`(?<float>\d[\d_.]*[eE]\+?\d+)`,
    String.raw`"""[^"\\]*(?:(?:\\[^]|"(?!""))[^"\\]*)*"{3,5}|'''[^]*?'{3,5}`,
    String.raw`#[^\n]*|${KEY}|[^]`,
  ].join("|"),
  "y",
);

/** The library takes the 30th of February, and forge does not. */
function formatDate(text: string): string {
  const day = /^\d{4}-\d\d-\d\d/.exec(text)?.[0];
  if (day && !new Date(day).toJSON()?.startsWith(day))
    throw new ForgeError(`failed parsing TOML: there is no date ${day}`);
  return text
    .toUpperCase()
    .replace(" ", "T")
    .replace(/(^|T)\d\d:\d\d(?!:)/, "$&:00")
    .replace(/\.\d+/, (fraction) => fraction.slice(0, 10).replace(/\.?0*$/, ""));
}

function markNames(key: string): string {
  return key.replace(new RegExp(NAME, "g"), (name) => name.replace(/^["']?/, "$&_"));
}

/**
 * A JavaScript object puts keys such as a chain id first, and a date loses its spelling. So in
 * this copy of valid TOML every name starts with `_`, and every date is a string.
 */
function protect(text: string): string {
  let copy = "";
  let depth = 0;
  let isLineStart = true;
  for (let at = 0; at < text.length; ) {
    const pattern: RegExp = isLineStart && depth === 0 && text[at] === "[" ? HEADER : TOKEN;
    pattern.lastIndex = at;
    const { 0: token, groups } = pattern.exec(text) as RegExpExecArray;
    if (groups?.float && Number(token.replaceAll("_", "")) === Number.POSITIVE_INFINITY)
      throw new ForgeError(`failed parsing TOML: the float ${token} is too large`);
    if (pattern === HEADER || groups?.key) copy += markNames(token);
    else if (groups?.date) copy += `"${formatDate(token)}"`;
    else copy += token;
    if (token === "[" || token === "]") depth += token === "[" ? 1 : -1;
    isLineStart = token === "\n" || (isLineStart && token.trim() === "");
    at += token.length;
  }
  return copy;
}

function formatFloat(float: number): string {
  if (Object.is(float, -0)) return "-0.0";
  const size = Math.abs(float);
  if (size >= 1e16 || (size > 0 && size < 1e-5)) return float.toExponential();
  return Number.isInteger(float) ? float.toFixed(1) : `${float}`;
}

function toJson(value: unknown, depth: number): Json {
  if (typeof value === "string") return value === "null" ? null : value;
  if (typeof value === "boolean") return value;
  if (typeof value === "bigint") {
    if (BigInt.asIntN(64, value) === value) return new JsonNumber(`${value}`);
    throw new ForgeError(`failed parsing TOML: the integer ${value} does not fit 64 bits`);
  }
  if (typeof value === "number")
    return Number.isFinite(value)
      ? new JsonNumber(formatFloat(value))
      : `${value}`.replace("Infinity", "inf");
  if (depth === DEEPEST) throw new ForgeError("failed parsing TOML: recursion limit exceeded");
  if (Array.isArray(value)) return value.map((item) => toJson(item, depth + 1));
  const entries = Object.entries(value as object);
  return new Map(entries.map(([name, item]) => [name.slice(1), toJson(item, depth + 1)]));
}

export function readToml(marked: string): Json {
  const { parse, TomlError } = library("smol-toml");
  const text = marked.replace(/^\uFEFF/, "");
  const options = { integersAsBigInt: true, maxDepth: DEEPEST } as const;
  try {
    parse(text, options);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const cause = error.message.split("\n")[0]?.replace("Invalid TOML document: ", "");
    const place = `line ${error.line}, column ${error.column}`;
    throw new ForgeError(`failed parsing TOML: TOML parse error at ${place}\n${cause}`);
  }
  return toJson(parse(protect(text), options), 0);
}
