// Foundry's `forge-config:` comments.

import { parse } from "smol-toml";
import { CupelError } from "../../primitives/errors.js";
import { isRecord } from "../../primitives/json.js";
import { sanitize } from "../../primitives/sanitize.js";
import { getLineNumber } from "../bytecode/source-map.js";
import { readDocComments } from "../syntax/source-index.js";
import type { Build } from "../types.js";
import { toDottedKeys } from "./foundry-profile.js";
import type { Table } from "./foundry-toml.js";

/** The names of the profile in use, and of all that there are. */
export type Profiles = { selected: string; known: string[] };

const SETTING = /forge-config:(.*)/g;

/**
 * The keys that doc comments set for a contract or, given a name, for its functions of that name.
 * As in forge, what a contract inherits brings none.
 */
export function readInlineConfig(
  { contract, sources = {} }: Build,
  { selected, known }: Profiles,
  name?: string,
): Map<string, unknown> {
  const file = Object.values(sources).find(({ path }) => path === contract.path);
  if (!file?.content.includes("forge-config:")) return new Map();
  if (file.index.definitions.length === 0) {
    const message = `The forge-config comments of ${sanitize(file.path)} cannot be read without solc ${sanitize(contract.compiler.version)}. Install it.`;
    throw new CupelError("COMPILER_UNAVAILABLE", message);
  }
  const subjects = file.index.definitions.filter((one) =>
    name === undefined
      ? one.contract === undefined && one.name === contract.name
      : one.contract === contract.name && one.kind === "function" && one.name === name,
  );
  const knownKeys = known.map(toKey);
  const documents = subjects.map((subject): Table => {
    const settings = [...readDocComments(file, subject).join("\n").matchAll(SETTING)];
    const lines = settings.map(([, line = ""]) =>
      line.replace(/^[^=]*/, (key) => key.replaceAll("-", "_")),
    );
    const place = `${sanitize(file.path)}:${getLineNumber(file, subject.start)}`;
    const stray = lines.find((line) => !knownKeys.includes(toKey(line.split(".")[0] ?? "")));
    if (stray !== undefined) {
      const message = `${place}: "forge-config:${sanitize(stray, 80)}" does not start with a profile of foundry.toml (${sanitize(known.join(", "), 200)}). Write it as in "forge-config: default.fuzz.runs = 100".`;
      throw new CupelError("INVALID_CONFIG", message);
    }
    try {
      return parse(lines.join("\n"), { integersAsBigInt: "asNeeded" });
    } catch {
      const message = `${place}: the forge-config comments of ${sanitize(subject.name)} are not valid TOML. Set each key once, as in "forge-config: default.fuzz.runs = 100".`;
      throw new CupelError("INVALID_CONFIG", message);
    }
  });
  const profiles = ["default", toKey(selected)].flatMap((key) => documents.map((one) => one[key]));
  return new Map(profiles.filter(isRecord).flatMap((table) => [...toDottedKeys(table)]));
}

function toKey(profile: string): string {
  return profile.trim().toLowerCase().replaceAll("-", "_");
}
