import { getOrInsert } from "../../primitives/get-or-insert.js";
import { overlay } from "../compiler/settings.js";
import { isVersionAtLeast } from "../compiler/versions.js";
import { tokens } from "../sources/scan.js";
import type { BuildProfile, CompilerSettings } from "./types.js";

/** What a Hardhat configuration says in plain literals. Folders are as written. */
export type HardhatSettings = BuildProfile & {
  sources: string[];
  tests: string | undefined;
  artifacts: string | undefined;
  /** Hardhat 3's build profiles, by name. */
  profiles: Record<string, BuildProfile>;
};

type Entry = {
  key: string;
  value: unknown;
  /** Where the objects and arrays around it open, innermost last. */
  scopes: number[];
};

const DEEPEST = 10;
const MAX_PROFILES = 8;
/** Not `paths.sources.solidity`, nor `test.solidity`. */
const OF_SOLIDITY = /(?<!(^|\.)(paths\.sources|paths\.tests|test))(^|\.)solidity(\.|$)/;
/** From which release on solc targets each by itself. Before, it took the newest that it knew. */
const SOLC_DEFAULTS = [
  ["0.8.31", "osaka"],
  ["0.8.30", "prague"],
  ["0.8.25", "cancun"],
  ["0.8.20", "shanghai"],
] as const;
/** These change the bytecode too, but are taken from a build only. */
const NOT_READ = /\.(details|useLiteralContent|appendCBOR|revertStrings)(\.|$)/;

/**
 * Reads `hardhat.config.*` as text, since it is a program and we run none. A setting counts only
 * when the file gives it one literal value; for the rest, the last build's record is the guide.
 */
export function readHardhatSettings(program: string, major: number): HardhatSettings {
  const all = listEntries(program);
  const entries = all.filter(({ key }) => OF_SOLIDITY.test(key));
  const byProfile = groupByProfile(entries);
  const usual = readProfile(byProfile.get("default") ?? entries, program.trim() !== "");
  const sources = all.filter(({ key }) => /(^|\.)paths\.sources(\.solidity)?(\.#)?$/.test(key));
  const paths = {
    sources: sources.flatMap(({ value }) => (typeof value === "string" ? value : [])),
    tests: only<string>(all, /paths\.tests(\.solidity)?$/, "string"),
    artifacts: only<string>(all, /paths\.artifacts$/, "string"),
  };
  if (major < 3) return { ...usual, ...paths, profiles: {} };

  // Unless it is written out, `production` has the default profile's versions and none of its settings.
  const { versions, settings } = usual;
  const implied = {
    settings: { version: settings.version },
    versions,
    settingsByVersion: {},
    hasUnreadSettings: versions.length === 0,
  };
  const profiles = new Map<string, BuildProfile>([
    ["production", implied],
    ["default", usual],
  ]);
  for (const [name, own] of byProfile) profiles.set(name, readProfile(own, true));
  const completed = [...profiles]
    .slice(0, MAX_PROFILES)
    .map(([name, profile]) => [name, complete(profile, name === "production")]);
  return { ...usual, ...paths, profiles: Object.fromEntries(completed) };
}

/** The EVM version for which Hardhat compiles unless it is told one. Hardhat 3 leaves it to solc. */
export function getDefaultEvmVersion(major: number, version: string): string | undefined {
  if (major < 3) return isVersionAtLeast(version, "0.8.20") ? "paris" : undefined;
  return SOLC_DEFAULTS.find(([since]) => isVersionAtLeast(version, since))?.[1];
}

/** Each profile's entries, named as if it stood for the whole of `solidity`. */
function groupByProfile(entries: Entry[]): Map<string, Entry[]> {
  const groups = new Map<string, Entry[]>();
  for (const entry of entries) {
    const [, name, rest] = /(?:^|\.)solidity\.profiles\.([^.*]+)(.*)$/.exec(entry.key) ?? [];
    if (name)
      getOrInsert(groups, name, (): Entry[] => []).push({ ...entry, key: `solidity${rest}` });
  }
  return groups;
}

/** The last build may have been under another profile, so what was read in full leaves nothing to it. */
function complete(profile: BuildProfile, isProduction: boolean): BuildProfile {
  if (profile.hasUnreadSettings) return profile;
  const unstated = {
    optimizer: isProduction,
    runs: 200,
    viaIR: false,
    bytecodeHash: "ipfs",
    optimizerDetails: {},
    appendCBOR: true,
    useLiteralContent: false,
    revertStrings: "default",
  };
  const entries = profile.versions.map((version) => {
    const evmVersion = getDefaultEvmVersion(3, version);
    return [
      version,
      overlay({ ...unstated, evmVersion }, profile.settingsByVersion[version] ?? {}),
    ];
  });
  return { ...profile, settingsByVersion: Object.fromEntries(entries) };
}

function readProfile(entries: Entry[], hasText: boolean): BuildProfile {
  const unread = { settings: {}, versions: [], settingsByVersion: {}, hasUnreadSettings: hasText };
  const listed = entries.filter(({ key }) => /(^|\.)solidity(\.#|\.(.*\.)?version)?$/.test(key));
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

  // With overrides, the version does not tell which settings a file gets.
  const isOneList = listed.every(({ key }) => /solidity\.(compilers\.version|#)$/.test(key));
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
 * A spread, or a name that stands alone, is an unknown value under the key `*`. A string in a list
 * has the key `#`.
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
    } else if (/^["']/.test(word) && words[path.at(-1)?.at ?? -1] === "[") {
      const isLone = /^[[,][\],]$/.test(`${words[at - 1]}${words[at + 1]}`);
      add(isLone ? "#" : "*", isLone ? literal(word) : undefined);
    }
  }
  return found;
}

function literal(word: string): unknown {
  if (/^["']/.test(word)) return word.slice(1, -1);
  if (/^\d[\d_]*(e\d+)?$/.test(word)) return Number(word.replaceAll("_", ""));
  return word === "true" || word === "false" ? word === "true" : undefined;
}
