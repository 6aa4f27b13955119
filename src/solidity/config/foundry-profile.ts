import { join } from "node:path";
import { environment } from "../../config.js";
import { CupelError, messageOf } from "../../errors.js";
import { inert } from "../../untrusted.js";
import { realPath } from "../paths.js";
import { readConfigFile } from "./config-file.js";
import type { Settings } from "./types.js";

type Table = Record<string, unknown>;

/** The keys of `foundry.toml` that bear on a build. Folders are as written. */
export type Profile = {
  src: string;
  out: string;
  libs: string[];
  /** The folders of sources, tests and scripts. */
  ownFolders: string[];
  remappings: string[];
  detectsRemappings: boolean;
  settings: Settings;
  notes: string[];
};

/** The selected profile over the default one. Without a `foundry.toml`, forge's defaults. */
export async function readProfile(folder: string, reach: string): Promise<Profile> {
  const file = inert(join(folder, "foundry.toml"));
  const document = await parse(await readConfigFile(folder, "foundry.toml", reach), file);
  const notes: string[] = [];
  const name = profileName();
  const selected = profileIn(document, name);
  if (!selected && name !== "default") {
    notes.push(`foundry.toml has no profile ${inert(name)} (FOUNDRY_PROFILE); used the default.`);
  }
  const keys = new Keys({ ...profileIn(document, "default"), ...selected }, file);
  const has = (child: string): boolean => realPath(join(folder, child)) !== undefined;
  const src = keys.text("src") ?? (!has("src") && has("contracts") ? "contracts" : "src");
  const installed = ["lib", "node_modules"].filter(has);
  return {
    src,
    out: keys.text("out") ?? (!has("out") && has("artifacts") ? "artifacts" : "out"),
    libs: keys.list("libs") ?? (installed.length > 0 ? installed : ["lib"]),
    ownFolders: [src, keys.text("test") ?? "test", keys.text("script") ?? "script"],
    remappings: keys.list("remappings") ?? [],
    detectsRemappings: keys.flag("auto_detect_remappings") ?? true,
    settings: settingsOf(keys, notes),
    notes,
  };
}

export function profileName(): string {
  return environment.foundryProfile() ?? "default";
}

/** Every key of the selected profile, unchecked. Those of its tables are named like `fuzz.runs`. */
export async function readProfileKeys(
  folder: string,
  reach: string,
): Promise<Map<string, unknown>> {
  const file = inert(join(folder, "foundry.toml"));
  const document = await parse(await readConfigFile(folder, "foundry.toml", reach), file);
  // These tables may stand alone, and then belong to the default profile.
  const { fuzz, invariant } = document;
  const layers = [
    profileIn(document, "default"),
    { fuzz, invariant },
    profileName() === "default" ? {} : profileIn(document, profileName()),
  ];
  const keys = new Map<string, unknown>();
  for (const [key, value] of layers.flatMap((layer) => Object.entries(layer ?? {}))) {
    if (isTable(value)) {
      for (const [inner, item] of Object.entries(value))
        keys.set(`${key}.${inner.replaceAll("-", "_")}`, item);
    } else if (value !== undefined) keys.set(key, value);
  }
  return keys;
}

async function parse(text: string | undefined, file: string): Promise<Table> {
  if (text === undefined) return {};
  const toml = await import("smol-toml");
  try {
    return toml.parse(text, { integersAsBigInt: "asNeeded" });
  } catch (error) {
    const number = error instanceof toml.TomlError ? error.line : 0;
    const line = number > 0 ? `:${number}` : "";
    const isPasted = /[\u00a0\u2018-\u201d]/.test(text.split("\n")[number - 1] ?? "");
    const next = isPasted ? "Retype its curly quotes and non-breaking spaces" : "Correct the file";
    // The lines that follow quote the file, where API keys are kept.
    const cause = inert(messageOf(error).split("\n")[0] ?? "");
    throw new CupelError("INVALID_CONFIG", `${file}${line}: ${cause}. ${next}.`);
  }
}

function profileIn(document: Table, name: string): Table | undefined {
  const profiles = isTable(document.profile) ? document.profile : {};
  const named = Object.keys(profiles).find((key) => key.toLowerCase() === name.toLowerCase());
  // Early versions of forge wrote `[default]`, and it still reads that.
  const table = named === undefined ? document[name] : profiles[named];
  if (!isTable(table)) return undefined;
  const entries = Object.entries(table).map(([key, value]) => {
    const spelt = key.toLowerCase().replaceAll("-", "_");
    return [spelt === "solc_version" && !("solc" in table) ? "solc" : spelt, value];
  });
  return Object.fromEntries(entries);
}

function settingsOf(keys: Keys, notes: string[]): Settings {
  const solc = keys.text("solc");
  const version = /^[v=]?(\d+\.\d+\.\d+)(\+.*)?$/.exec(solc?.trim() ?? "")?.[1];
  if (solc !== undefined && !version) {
    notes.push(`foundry.toml names the compiler ${inert(solc)}, which cupel does not run.`);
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

function isTable(value: unknown): value is Table {
  return typeof value === "object" && value !== null && !Array.isArray(value);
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
    return this.#read(key, "a table", isTable);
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
