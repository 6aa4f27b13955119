// JSON as forge holds it: a number is its text, and an object keeps the order of its keys.

import { checkDataSize } from "../size-limit.js";

export class JsonNumber {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

export type JsonObject = ReadonlyMap<string, Json>;

export type Json = null | boolean | string | JsonNumber | Json[] | JsonObject;

export function isObject(value: Json | undefined): value is JsonObject {
  return value instanceof Map;
}

/** Keys in the order of their bytes, which is how forge sorts them. */
export function sortKeys(object: JsonObject): JsonObject {
  const compare = ([a]: [string, Json], [b]: [string, Json]): number =>
    Buffer.compare(Buffer.from(a), Buffer.from(b));
  return new Map([...object].sort(compare));
}

/** With `indent`, each value has a line of its own. */
export function formatJson(value: Json, indent?: string): string {
  if (value instanceof JsonNumber) return value.text;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  const inner = indent === undefined ? undefined : `${indent}  `;
  const colon = indent === undefined ? ":" : ": ";
  const items = isObject(value)
    ? [...value].map(([key, item]) => `${JSON.stringify(key)}${colon}${formatJson(item, inner)}`)
    : value.map((item) => formatJson(item, inner));
  const size = items.reduce((total, item) => total + item.length + (inner?.length ?? 0), 0);
  checkDataSize(size, "A JSON text");
  const isFlat = inner === undefined || items.length === 0;
  const body = isFlat ? items.join(",") : `\n${inner}${items.join(`,\n${inner}`)}\n${indent}`;
  return isObject(value) ? `{${body}}` : `[${body}]`;
}
