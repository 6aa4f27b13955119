// JSON from outside is read leniently: what is missing or of another type counts as empty.
import { sanitize } from "./sanitize.js";

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export type Fields = Record<string, unknown>;

export function asFields(value: unknown): Fields {
  return isRecord(value) ? value : {};
}

export function asList(value: unknown): Fields[] {
  return Array.isArray(value) ? value.filter(isRecord) : [];
}

export function asText(value: unknown): string {
  return typeof value === "string" ? value : "";
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** `inputs[0].type`, sanitized. */
export function formatJsonPath(path: readonly PropertyKey[]): string {
  const steps = path.map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`));
  return sanitize(steps.join("").replace(/^\./, ""), 200);
}
