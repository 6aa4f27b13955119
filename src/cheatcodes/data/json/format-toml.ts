// JSON as the TOML that forge writes. Tests search that text, so the layout is forge's.

import { ForgeError } from "../forge-error.js";
import { checkDataSize } from "../size-limit.js";
import { toExactFloat } from "./json-number.js";
import { isObject, type Json, JsonNumber, type JsonObject } from "./json-value.js";

// biome-ignore lint/suspicious/noControlCharactersInRegex: no literal string may hold them
const CONTROL = /[\x00-\x08\x0b-\x1f\x7f]/;

function escapeText(text: string): string {
  return JSON.stringify(text)
    .slice(1, -1)
    .replace(/\\(u....|.)|\x7f/g, (sequence, code = "u007f") =>
      code.length > 1 ? `\\u${code.slice(1).toUpperCase()}` : sequence,
    );
}

/** In the first of TOML's forms that needs no escape. */
function formatString(text: string): string {
  const isMultiline = text.includes("\n");
  const lead = isMultiline ? "\n" : "";
  if (!CONTROL.test(text)) {
    if (!/["\\\n]/.test(text)) return `"${escapeText(text)}"`;
    if (!/['\n]/.test(text)) return `'${text}'`;
    if (!/\\|"""/.test(text)) return `"""${lead}${text}"""`;
    if (!text.includes("'''")) return `'''${lead}${text}'''`;
  }
  if (!isMultiline) return `"${escapeText(text)}"`;
  const lines = text.split("\n").map((line) => line.split('"').map(escapeText).join('"'));
  return `"""\n${lines.join("\n").replaceAll('"""', '""\\"')}"""`;
}

function formatKey(key: string): string {
  if (/^[\w-]+$/.test(key)) return key;
  const isLiteral = /["\\]/.test(key) && !/['\n]/.test(key) && !CONTROL.test(key);
  return isLiteral ? `'${key}'` : `"${escapeText(key)}"`;
}

function formatNumber({ text }: JsonNumber): string {
  if (/^-?\d{1,19}$/.test(text) && BigInt.asIntN(64, BigInt(text)) === BigInt(text))
    return `${BigInt(text)}`;
  const float = toExactFloat(text);
  if (!Number.isFinite(float)) return `"${text}"`;
  const options = { useGrouping: false, maximumSignificantDigits: 17 };
  return float.toLocaleString("en-US", options) + (Number.isInteger(float) ? ".0" : "");
}

function isTableList(value: Json): value is JsonObject[] {
  return Array.isArray(value) && value.length > 0 && value.every(isObject);
}

function formatValue(value: Json): string {
  if (value instanceof JsonNumber) return formatNumber(value);
  if (typeof value === "boolean") return `${value}`;
  if (value === null || typeof value === "string") return formatString(`${value}`);
  if (isObject(value)) {
    const pairs = [...value].map(([key, item]) => `${formatKey(key)} = ${formatValue(item)}`);
    return pairs.length > 0 ? `{ ${pairs.join(", ")} }` : "{}";
  }
  const items = value.map(formatValue);
  return items.length < 2 ? `[${items}]` : `[\n${items.map((item) => `    ${item},\n`).join("")}]`;
}

export function formatToml(root: Json): string {
  if (!isObject(root)) throw new ForgeError("failed to serialize TOML: unsupported rust type");
  const sections: string[] = [];
  let size = 0;
  const addTable = (table: JsonObject, path: string[], isListed: boolean): void => {
    const entries = [...table];
    const lines = entries
      .filter(([, value]) => !isObject(value) && !isTableList(value))
      .map(([key, value]) => `${formatKey(key)} = ${formatValue(value)}\n`);
    const name = path.join(".");
    const needsHeader = name && (isListed || lines.length > 0 || table.size === 0);
    const section =
      (needsHeader ? (isListed ? `[[${name}]]\n` : `[${name}]\n`) : "") + lines.join("");
    size += section.length + name.length;
    checkDataSize(size, "A TOML text");
    if (section) sections.push(section);
    for (const [key, value] of entries) {
      const inner = [...path, formatKey(key)];
      if (isObject(value)) addTable(value, inner, false);
      if (isTableList(value)) for (const item of value) addTable(item, inner, true);
    }
  };
  addTable(root, [], false);
  return sections.join("\n");
}
