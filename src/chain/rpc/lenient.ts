// Replies from outside are read leniently: what is missing or of another type counts as empty.
import { isRecord } from "../../abi/parse-abi.js";

export type Fields = Record<string, unknown>;

export function asFields(value: unknown): Fields {
  return isRecord(value) ? value : {};
}

export function asList(value: unknown): Fields[] {
  return Array.isArray(value) ? value.filter(isRecord) : [];
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
