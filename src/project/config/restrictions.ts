// Foundry's `compilation_restrictions`, which choose among its `additional_compiler_profiles`.

import validRange from "semver/ranges/valid.js";
import { CupelError } from "../../primitives/errors.js";
import { getOrInsert } from "../../primitives/get-or-insert.js";
import { sanitize } from "../../primitives/sanitize.js";
import { formatSome } from "../../primitives/wording.js";
import { evmVersionFor, overlay, rankEvmVersion } from "../compiler/settings.js";
import { parseGlob } from "./glob.js";
import type { ProfileKeys } from "./profile-keys.js";
import type { Bounds, CompilerSettings, Restrictions, Rule } from "./types.js";

const MAX_ENTRIES = 1000;
const MAX_NAMED = 5;

export function readRestrictions(keys: ProfileKeys): Restrictions {
  const getTables = (key: string): ProfileKeys[] => {
    const tables = keys.tables(key);
    return tables.length <= MAX_ENTRIES
      ? tables
      : keys.refuse(key, `a list of at most ${MAX_ENTRIES} tables`);
  };
  const byName = new Map(getTables("additional_compiler_profiles").map(readCompilerProfile));
  return {
    rules: getTables("compilation_restrictions").map(readRule),
    profiles: [...byName].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, settings]) => settings),
  };
}

function readCompilerProfile(keys: ProfileKeys): [string, CompilerSettings] {
  const runs = keys.count("optimizer_runs");
  const settings = {
    viaIR: keys.flag("via_ir"),
    evmVersion: keys.text("evm_version"),
    optimizer: keys.flag("optimizer") ?? (runs ? true : undefined),
    runs,
    bytecodeHash: keys.text("bytecode_hash")?.toLowerCase(),
  };
  return [keys.text("name") ?? keys.refuse("name", "given"), settings];
}

function readRule(keys: ProfileKeys): Rule {
  const paths = keys.text("paths") ?? keys.refuse("paths", "given");
  parseGlob(paths, keys.describe("paths"));
  const version = keys.text("version")?.replaceAll(",", " ").trim();
  if (version !== undefined && (/^\d/.test(version) || !validRange(version)))
    keys.refuse("version", 'a range such as "=0.8.26" or ">=0.8.20, <0.9.0"');
  const readBounds = (key: string, read: (key: string) => number | undefined): Bounds => {
    const [exact, min, max] = [key, `min_${key}`, `max_${key}`].map(read);
    if (exact !== undefined && (min ?? max) !== undefined)
      keys.refuse(key, `left out where min_${key} or max_${key} is given`);
    return { min: exact ?? min, max: exact ?? max };
  };
  return {
    paths,
    version,
    viaIR: keys.flag("via_ir"),
    bytecodeHash: keys.text("bytecode_hash")?.toLowerCase(),
    runs: readBounds("optimizer_runs", (key) => keys.count(key)),
    evm: readBounds("evm_version", (key) => {
      const name = keys.text(key);
      return name === undefined ? undefined : rankEvmVersion(name);
    }),
  };
}

/** The settings for a file, and the range of solc versions that each of its sources is held to. */
export type Restricted = {
  settings: CompilerSettings;
  versions: { name: string; range: string }[];
};

/** As in forge, a file gets the first profile that suits it and everything that it imports. */
export function createRestrictor(
  { rules, profiles }: Restrictions,
  own: CompilerSettings,
  root: string,
): (sources: { name: string }[]) => Restricted {
  if (rules.length === 0) return () => ({ settings: own, versions: [] });
  // The last build may have been under another profile, so it must not fill in anything.
  const evmVersion = own.evmVersion ?? (own.version ? evmVersionFor(own.version) : "osaka");
  const base = { ...own, optimizer: own.optimizer ?? false, evmVersion };
  const candidates = [base, ...profiles.map((profile) => overlay(base, profile))];
  const globs = rules.map((rule) => ({ rule, matches: parseGlob(rule.paths, "paths", root) }));
  const rulesByName = new Map<string, Rule[]>();
  const getRules = (name: string): Rule[] =>
    getOrInsert(rulesByName, name, () =>
      dropConflicting(globs.filter(({ matches }) => matches(name)).map(({ rule }) => rule)),
    );
  return (sources) => {
    const applied = sources.flatMap(({ name }) => getRules(name).map((rule) => ({ name, rule })));
    const settings = candidates.find((one) => applied.every(({ rule }) => satisfies(one, rule)));
    if (!settings) {
      const names = formatSome([...new Set(applied.map(({ name }) => name))], MAX_NAMED, sanitize);
      const message = `No compiler profile meets the compilation_restrictions of ${names}. Add one to additional_compiler_profiles in foundry.toml, or do not import these files together.`;
      throw new CupelError("INVALID_CONFIG", message);
    }
    const versions = applied.flatMap(({ name, rule }) =>
      rule.version ? { name, range: rule.version } : [],
    );
    return { settings, versions };
  };
}

/** forge passes over a rule for a file if it contradicts an earlier one. */
function dropConflicting(rules: Rule[]): Rule[] {
  const differ = (a: unknown, b: unknown): boolean => a !== undefined && b !== undefined && a !== b;
  const areApart = (a: Bounds, b: Bounds): boolean =>
    Math.max(a.min ?? 0, b.min ?? 0) > Math.min(a.max ?? Infinity, b.max ?? Infinity);
  const kept: Rule[] = [];
  for (const rule of rules) {
    const conflicts = (other: Rule): boolean =>
      differ(rule.viaIR, other.viaIR) ||
      differ(rule.bytecodeHash, other.bytecodeHash) ||
      areApart(rule.runs, other.runs) ||
      areApart(rule.evm, other.evm);
    if (!kept.some(conflicts)) kept.push(rule);
  }
  return kept;
}

function satisfies(settings: CompilerSettings, rule: Rule): boolean {
  const { viaIR, bytecodeHash, optimizer, runs = 200, evmVersion = "osaka" } = settings;
  const isWithin = (value: number, { min = value, max = value }: Bounds): boolean =>
    min <= value && value <= max;
  return (
    (rule.viaIR ?? viaIR) === viaIR &&
    (rule.bytecodeHash ?? bytecodeHash) === bytecodeHash &&
    isWithin(runs, rule.runs) &&
    (!rule.runs.min || optimizer === true) &&
    isWithin(rankEvmVersion(evmVersion), rule.evm)
  );
}
