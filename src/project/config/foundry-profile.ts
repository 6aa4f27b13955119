import { join } from "node:path";
import { CupelError } from "../../primitives/errors.js";
import { isRecord } from "../../primitives/json.js";
import { sanitize } from "../../primitives/sanitize.js";
import { realPath } from "../sources/paths.js";
import { readSelectedProfile, type Table } from "./foundry-toml.js";
import type { CompilerSettings } from "./types.js";

/** The keys that change forge's bytecode and not ours, with what happens in their place. */
const UNHEEDED = {
  libraries: "where it deploys a contract, it deploys and links the libraries too",
  compilation_restrictions: "every file that it compiles gets the profile's own settings",
};

/** The keys of `foundry.toml` that bear on a build. Folders are as written. */
export type FoundryProfile = {
  src: string;
  test: string;
  out: string;
  libs: string[];
  includePaths: string[];
  /** The folders of sources, tests and scripts. */
  ownFolders: string[];
  remappings: string[];
  detectsRemappings: boolean;
  settings: CompilerSettings;
  notes: string[];
};

/** The selected profile over the default one. Without a `foundry.toml`, forge's defaults. */
export async function readProfile(folder: string, reach: string): Promise<FoundryProfile> {
  const { table, notes } = await readSelectedProfile(folder, reach);
  const keys = new Keys(table, sanitize(join(folder, "foundry.toml")));
  for (const [key, effect] of Object.entries(UNHEEDED)) {
    if (Object.keys(table[key] ?? {}).length === 0) continue;
    notes.push(`cupel does not apply foundry.toml's ${key}: ${effect}.`);
  }
  const has = (child: string): boolean => realPath(join(folder, child)) !== undefined;
  const src = keys.text("src") ?? (!has("src") && has("contracts") ? "contracts" : "src");
  const test = keys.text("test") ?? "test";
  const installed = ["lib", "node_modules"].filter(has);
  return {
    src,
    test,
    out: keys.text("out") ?? (!has("out") && has("artifacts") ? "artifacts" : "out"),
    libs: keys.list("libs") ?? (installed.length > 0 ? installed : ["lib"]),
    ownFolders: [src, test, keys.text("script") ?? "script"],
    includePaths: keys.list("include_paths") ?? [],
    remappings: keys.list("remappings") ?? [],
    detectsRemappings: keys.flag("auto_detect_remappings") ?? true,
    settings: getSettings(keys, notes),
    notes,
  };
}

/** Every key of the selected profile, unchecked. Those of its tables are named like `fuzz.runs`. */
export async function readProfileKeys(
  folder: string,
  reach: string,
): Promise<Map<string, unknown>> {
  return toDottedKeys((await readSelectedProfile(folder, reach)).table);
}

export function toDottedKeys(table: Table): Map<string, unknown> {
  const entries = Object.entries(table).flatMap(([key, value]): [string, unknown][] => {
    if (!isRecord(value)) return [[key, value]];
    return Object.entries(value).map(([inner, item]) => {
      return [`${key}.${inner.replaceAll("-", "_")}`, item];
    });
  });
  return new Map(entries);
}

function getSettings(keys: Keys, notes: string[]): CompilerSettings {
  const solc = keys.text("solc");
  const version = /^[v=]?(\d+\.\d+\.\d+)(\+.*)?$/.exec(solc?.trim() ?? "")?.[1];
  if (solc !== undefined && !version) {
    notes.push(`foundry.toml names the compiler ${sanitize(solc)}, which cupel does not run.`);
  }
  const runs = keys.count("optimizer_runs");
  const appendCBOR = keys.flag("cbor_metadata") ?? true;
  return {
    version,
    // Left unstated, it was on before forge 1.0 and is off since: an artifact may have either.
    optimizer: keys.flag("optimizer") ?? (runs === undefined ? undefined : runs > 0),
    runs: runs || 200,
    optimizerDetails: keys.table("optimizer_details"),
    viaIR: keys.flag("via_ir") ?? false,
    evmVersion: keys.text("evm_version"),
    bytecodeHash: appendCBOR ? (keys.text("bytecode_hash")?.toLowerCase() ?? "ipfs") : "none",
    appendCBOR,
    useLiteralContent: keys.flag("use_literal_content") ?? false,
    revertStrings: keys.text("revert_strings") ?? "default",
  };
}

/** A profile's values by type. One of another type is an error, never a silent default. */
class Keys {
  readonly #table: Table;
  readonly #file: string;

  constructor(table: Table, file: string) {
    this.#table = table;
    this.#file = file;
  }

  text(key: string): string | undefined {
    return this.#read(key, "a string", (value) => typeof value === "string");
  }

  flag(key: string): boolean | undefined {
    return this.#read(key, "true or false", (value) => typeof value === "boolean");
  }

  count(key: string): number | undefined {
    return this.#read(key, "a whole number", (n) => Number.isSafeInteger(n) && Number(n) >= 0);
  }

  list(key: string): string[] | undefined {
    const fits = (value: unknown): boolean =>
      Array.isArray(value) && value.every((item) => typeof item === "string");
    return this.#read(key, "a list of strings", fits);
  }

  table(key: string): Table | undefined {
    return this.#read(key, "a table", isRecord);
  }

  #read<Value>(
    key: string,
    expected: string,
    fits: (value: unknown) => boolean,
  ): Value | undefined {
    const value = this.#table[key];
    if (value === undefined || fits(value)) return value as Value | undefined;
    throw new CupelError("INVALID_CONFIG", `${this.#file}: ${key} must be ${expected}.`);
  }
}
