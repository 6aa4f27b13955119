import { isAtLeast } from "../compiler/versions.js";
import { tokens } from "../scan.js";
import type { Settings } from "./types.js";

/** What a Hardhat configuration says in plain literals. */
export type HardhatSettings = {
  settings: Settings;
  versions: string[];
  sources?: string;
  artifacts?: string;
};

/**
 * Reads `hardhat.config.*` as text, since it is a program and we run none. A setting counts only
 * when the file gives it one literal value; for the rest, the last build's record is the guide.
 */
export function readHardhatSettings(program: string): HardhatSettings {
  const values = literalsByKey(program);
  const only = (path: RegExp): unknown => {
    const found = new Set(values.filter(({ key }) => path.test(key)).map(({ value }) => value));
    return found.size === 1 ? [...found][0] : undefined;
  };
  const text = (path: RegExp): string | undefined => typed(only(path), "string");
  const paths = { sources: text(/paths\.sources$/), artifacts: text(/paths\.artifacts$/) };

  const listed = values.filter(({ key }) => /(^|\.)solidity(\.(.*\.)?version)?$/.test(key));
  const versions = listed
    .map(({ value }) => String(value))
    .sort((a, b) => (isAtLeast(a, b) ? -1 : 1));
  const [version, ...others] = versions;
  if (!versions.every((one) => /^\d+\.\d+\.\d+$/.test(one)))
    return { ...paths, settings: {}, versions: [] };
  // With several compilers or profiles, we cannot tell which settings a file gets.
  if (!version || others.length > 0) return { ...paths, settings: {}, versions };
  const settings: Settings = {
    version,
    optimizer: typed(only(/solidity\..*optimizer\.enabled$/), "boolean"),
    runs: typed(only(/solidity\..*optimizer\.runs$/), "number"),
    viaIR: typed(only(/solidity\..*viaIR$/), "boolean"),
    evmVersion: text(/solidity\..*evmVersion$/),
    bytecodeHash: text(/solidity\..*bytecodeHash$/),
  };
  return { ...paths, settings, versions };
}

function typed<Value>(value: unknown, type: string): Value | undefined {
  return typeof value === type ? (value as Value) : undefined;
}

/** Each `key: value` under its dotted path. The value is undefined unless it is a lone literal. */
function literalsByKey(program: string): { key: string; value: unknown }[] {
  const words = Array.from(tokens(program), (token) => token.text);
  const found: { key: string; value: unknown }[] = [];
  const path: string[] = [];
  const keyAt = (at: number): string => (words[at] ?? "").replace(/["']/g, "").slice(0, 100);
  for (const [at, word] of words.entries()) {
    const isValue = words[at - 1] === ":";
    if (word === "{" || word === "[") {
      path.push(isValue ? keyAt(at - 2) : "");
    } else if (word === "}" || word === "]") {
      path.pop();
    } else if (isValue) {
      const key = [...path.slice(-10), keyAt(at - 2)].filter(Boolean).join(".");
      const isLone = words[at + 1] === "," || words[at + 1] === "}";
      found.push({ key, value: isLone ? literal(word) : undefined });
    }
  }
  return found;
}

function literal(word: string): unknown {
  if (/^["']/.test(word)) return word.slice(1, -1);
  if (/^\d[\d_]*(e\d+)?$/.test(word)) return Number(word.replaceAll("_", ""));
  return word === "true" || word === "false" ? word === "true" : undefined;
}
