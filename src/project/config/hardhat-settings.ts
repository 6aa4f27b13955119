import { isVersionAtLeast } from "../compiler/versions.js";
import { tokens } from "../sources/scan.js";
import type { CompilerSettings, ProjectConfig } from "./types.js";

/** What a Hardhat configuration says in plain literals. */
export type HardhatSettings = Pick<
  ProjectConfig,
  "settings" | "versions" | "settingsByVersion" | "hasUnreadSettings"
> & { sources: string | undefined; artifacts: string | undefined };

type Entry = {
  key: string;
  value: unknown;
  /** Where the objects and arrays around it open, innermost last. */
  scopes: number[];
};

const DEEPEST = 10;
const OF_SOLIDITY = /(^|\.)solidity(\.|$)/;
/** These change the bytecode too, but are taken from a build only. */
const NOT_READ = /\.(details|useLiteralContent|appendCBOR|revertStrings)(\.|$)/;

/**
 * Reads `hardhat.config.*` as text, since it is a program and we run none. A setting counts only
 * when the file gives it one literal value; for the rest, the last build's record is the guide.
 */
export function readHardhatSettings(program: string): HardhatSettings {
  const all = listEntries(program);
  const entries = all.filter(({ key }) => OF_SOLIDITY.test(key));
  const unread: HardhatSettings = {
    sources: only(all, /paths\.sources$/, "string"),
    artifacts: only(all, /paths\.artifacts$/, "string"),
    settings: {},
    versions: [],
    settingsByVersion: {},
    hasUnreadSettings: program.trim() !== "",
  };

  const listed = entries.filter(({ key }) => /(^|\.)solidity(\.(.*\.)?version)?$/.test(key));
  const versions = listed
    .map(({ value }) => String(value))
    .sort((a, b) => (isVersionAtLeast(a, b) ? -1 : 1));
  const [version, ...others] = versions;
  if (!version || !versions.every((one) => /^\d+\.\d+\.\d+$/.test(one))) return unread;
  const hasUnreadSettings = entries.some(
    ({ key, value }) => value === undefined || NOT_READ.test(key),
  );
  if (others.length === 0) {
    const settings = { version, ...settingsIn(entries) };
    return { ...unread, settings, versions, hasUnreadSettings };
  }

  // With overrides or profiles, the version does not tell which settings a file gets.
  const isOneList = listed.every(({ key }) => key.endsWith("solidity.compilers.version"));
  if (!isOneList || new Set(versions).size < versions.length) return { ...unread, versions };
  const byScope = new Map<number, Entry[]>(listed.map(({ scopes }) => [scopes.at(-1) ?? -1, []]));
  for (const entry of entries) {
    for (const scope of entry.scopes) byScope.get(scope)?.push(entry);
  }
  const settingsByVersion = Object.fromEntries(
    listed.map(({ value, scopes }) => [value, settingsIn(byScope.get(scopes.at(-1) ?? -1) ?? [])]),
  );
  return { ...unread, versions, settingsByVersion, hasUnreadSettings };
}

function settingsIn(entries: Entry[]): CompilerSettings {
  return {
    optimizer: only(entries, /optimizer\.enabled$/, "boolean"),
    runs: only(entries, /optimizer\.runs$/, "number"),
    viaIR: only(entries, /viaIR$/, "boolean"),
    evmVersion: only(entries, /evmVersion$/, "string"),
    bytecodeHash: only(entries, /bytecodeHash$/, "string"),
  };
}

/** The one value that the keys of this pattern have, if it is of the type. */
function only<Value>(entries: Entry[], path: RegExp, type: string): Value | undefined {
  const found = new Set(entries.filter(({ key }) => path.test(key)).map(({ value }) => value));
  const [value] = found;
  return found.size === 1 && typeof value === type ? (value as Value) : undefined;
}

/**
 * Each `key: value` under its dotted path. The value is undefined unless it is a lone literal.
 * A spread, or a name that stands alone, is an unknown value under the key `*`.
 */
function listEntries(program: string): Entry[] {
  const words = Array.from(tokens(program), (token) => token.text);
  const found: Entry[] = [];
  const path: { name: string; at: number }[] = [];
  const keyAt = (at: number): string => (words[at] ?? "").replace(/["']/g, "").slice(0, 100);
  const add = (last: string, value: unknown): void => {
    const around = path.slice(-DEEPEST);
    const key = [...around.map(({ name }) => name), last].filter(Boolean).join(".");
    found.push({ key, value, scopes: around.map(({ at }) => at) });
  };
  for (const [at, word] of words.entries()) {
    const isValue = words[at - 1] === ":";
    if (word === "{" || word === "[") {
      path.push({ name: isValue ? keyAt(at - 2) : "", at });
    } else if (word === "}" || word === "]") {
      path.pop();
    } else if (isValue) {
      const isLone = words[at + 1] === "," || words[at + 1] === "}";
      add(keyAt(at - 2), isLone ? literal(word) : undefined);
    } else if (/^[a-z_$.]/i.test(word) && words[at + 1] !== ":") {
      add("*", undefined);
    }
  }
  return found;
}

function literal(word: string): unknown {
  if (/^["']/.test(word)) return word.slice(1, -1);
  if (/^\d[\d_]*(e\d+)?$/.test(word)) return Number(word.replaceAll("_", ""));
  return word === "true" || word === "false" ? word === "true" : undefined;
}
