import { join } from "node:path";
import type { Address } from "../../primitives/bytes.js";
import { isRecord } from "../../primitives/json.js";
import { sanitize } from "../../primitives/sanitize.js";
import { realPath } from "../sources/paths.js";
import { readSelectedProfile, type Table } from "./foundry-toml.js";
import type { FoundryVariables } from "./foundry-variables.js";
import { parseGlob } from "./glob.js";
import { ProfileKeys } from "./profile-keys.js";
import { readRestrictions } from "./restrictions.js";
import type { CompilerSettings, Restrictions } from "./types.js";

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
  restrictions: Restrictions;
  libraries: { path: string; name: string; address: Address }[];
  skip: string[];
  allowPaths: string[];
  notes: string[];
};

/** The selected profile over the default one. Without a `foundry.toml`, forge's defaults. */
export async function readProfile(
  folder: string,
  reach: string,
  variables: FoundryVariables,
): Promise<FoundryProfile> {
  const { table, notes } = await readSelectedProfile(folder, reach, variables);
  const keys = new ProfileKeys(table, (key) => {
    const variable = variables.settings.findLast(({ path }) => path[0] === key);
    return sanitize(variable?.name ?? `${join(folder, "foundry.toml")}: ${key}`);
  });
  const has = (child: string): boolean => realPath(join(folder, child)) !== undefined;
  const src = keys.text("src") ?? (!has("src") && has("contracts") ? "contracts" : "src");
  const test = keys.text("test") ?? "test";
  const installed = ["lib", "node_modules"].filter(has);
  const skip = keys.list("skip") ?? [];
  for (const pattern of skip) parseGlob(pattern, keys.describe("skip"));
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
    restrictions: readRestrictions(keys),
    libraries: getLibraries(keys),
    skip,
    allowPaths: keys.list("allow_paths") ?? [],
    notes,
  };
}

/** A table is there as a whole, and its keys also under names like `fuzz.runs`. */
export function toDottedKeys(table: Table): Map<string, unknown> {
  const keys = new Map(Object.entries(table));
  for (const [key, value] of Object.entries(table)) {
    for (const [inner, item] of Object.entries(isRecord(value) ? value : {}))
      keys.set(`${key}.${inner.replaceAll("-", "_")}`, item);
  }
  return keys;
}

function getSettings(keys: ProfileKeys, notes: string[]): CompilerSettings {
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

/** Each is written `path:Name:address`. */
function getLibraries(keys: ProfileKeys): FoundryProfile["libraries"] {
  return (keys.list("libraries") ?? []).map((entry) => {
    const [, path, name, address] =
      /^([^:]+):([^:]+):\s*(0x[\da-f]{40})$/i.exec(entry.trim()) ?? [];
    if (!path || !name || !address)
      return keys.refuse(
        "libraries",
        'a list of entries such as "src/Math.sol:Math:0x…", with an address of 40 digits',
      );
    return { path, name, address: address.toLowerCase() as Address };
  });
}
