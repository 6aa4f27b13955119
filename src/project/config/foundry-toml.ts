import { resolve } from "node:path";
import { CupelError, getErrorMessage } from "../../primitives/errors.js";
import { isRecord } from "../../primitives/json.js";
import { sanitize } from "../../primitives/sanitize.js";
import { readProjectConfigFile } from "./config-file.js";
import type { FoundryVariables } from "./foundry-variables.js";

export type Table = Record<string, unknown>;

/** `profiles` are the names of all that the file has. */
export type SelectedProfile = { table: Table; profiles: string[]; notes: string[] };

/** The selected profile of a folder's `foundry.toml` over the default one, and variables over both. */
export async function readSelectedProfile(
  folder: string,
  reach: string,
  variables: FoundryVariables,
): Promise<SelectedProfile> {
  const { profile: name, file, settings, problem } = variables;
  const own = await readToml(folder, file, reach);
  if (!own && file !== "foundry.toml") {
    const message = `FOUNDRY_CONFIG names ${sanitize(file)}, which does not exist. Check the path.`;
    throw new CupelError("INVALID_CONFIG", message);
  }
  const { base, joinsLists } = await readBase(own ?? {}, name, folder, reach);
  const layer = (pick: (document: Table) => Table | undefined): Table =>
    merge(pick(base) ?? {}, pick(own ?? {}) ?? {}, joinsLists);
  const layers = [
    layer((document) => profileIn(document, "default")),
    layer(pickStandalone),
    layer((document) => profileIn(document, name)),
    ...settings.map(
      ({ path, value }) => path.reduceRight((inner, key) => ({ [key]: inner }), value) as Table,
    ),
  ];
  const named = Object.keys(layer(({ profile }) => (isRecord(profile) ? profile : {})));
  const isMissing = name.toLowerCase() !== "default" && !profileIn(own ?? {}, name);
  const note = `foundry.toml has no profile ${sanitize(name)} (FOUNDRY_PROFILE); used the default.`;
  return {
    table: layers.reduce((under, over) => merge(under, over)),
    profiles: [...new Set(["default", ...named])],
    notes: [...(isMissing ? [note] : []), ...(problem ? [problem] : [])],
  };
}

/** These tables may stand outside any profile. There, `invariant` has what it lacks from `fuzz`. */
function pickStandalone({ fuzz = {}, invariant = {}, rpc_endpoints, labels }: Table): Table {
  const completed = isRecord(fuzz) && isRecord(invariant) ? merge(fuzz, invariant) : invariant;
  const tables = Object.entries({ fuzz, invariant: completed, rpc_endpoints, labels });
  return Object.fromEntries(tables.filter(([, table]) => table !== undefined));
}

/** Only the selected profile's `extends` counts, and it brings in the whole file. */
async function readBase(
  own: Table,
  name: string,
  folder: string,
  reach: string,
): Promise<{ base: Table; joinsLists: boolean }> {
  const stated = profileIn(own, name)?.extends;
  if (stated === undefined) return { base: {}, joinsLists: false };
  const invalid = (cause: string): CupelError =>
    new CupelError("INVALID_CONFIG", `${sanitize(resolve(folder, "foundry.toml"))}: ${cause}`);
  const { path, strategy } = isRecord(stated) ? stated : ({ path: stated } as Table);
  if (typeof path !== "string") throw invalid("extends must be a path, or a table with one.");
  const base = await readToml(folder, path, reach);
  if (!base) throw invalid(`it extends ${sanitize(path)}, which does not exist. Check the path.`);
  if (profileIn(base, name)?.extends !== undefined) {
    throw invalid(`it extends ${sanitize(path)}, which extends another. forge allows one level.`);
  }
  return { base, joinsLists: strategy !== "replace-arrays" };
}

function merge(under: Table, over: Table, joinsLists = false): Table {
  const entries = Object.entries(over).map(([key, value]) => {
    const earlier = under[key];
    if (isRecord(earlier) && isRecord(value)) return [key, merge(earlier, value, joinsLists)];
    const isJoined = joinsLists && Array.isArray(earlier) && Array.isArray(value);
    return [key, isJoined ? [...earlier, ...value] : value];
  });
  return { ...under, ...Object.fromEntries(entries) };
}

async function readToml(folder: string, name: string, reach: string): Promise<Table | undefined> {
  const text = await readProjectConfigFile(folder, name, reach);
  if (text === undefined) return undefined;
  const file = sanitize(resolve(folder, name));
  const toml = await import("smol-toml");
  try {
    return toml.parse(text, { integersAsBigInt: "asNeeded" });
  } catch (error) {
    const line = error instanceof toml.TomlError ? `:${error.line}` : "";
    // The lines that follow quote the file, where API keys are kept.
    const cause = sanitize(getErrorMessage(error).split("\n")[0] ?? "");
    throw new CupelError("INVALID_CONFIG", `${file}${line}: ${cause}. Correct the file.`);
  }
}

function profileIn(document: Table, name: string): Table | undefined {
  const profiles = isRecord(document.profile) ? document.profile : {};
  const named = Object.keys(profiles).find((key) => key.toLowerCase() === name.toLowerCase());
  // Early versions of forge wrote `[default]`, and it still reads that.
  const table = named === undefined ? document[name] : profiles[named];
  if (!isRecord(table)) return undefined;
  const entries = Object.entries(table).map(([key, value]) => {
    const spelt = key.toLowerCase().replaceAll("-", "_");
    return [spelt === "solc_version" && !("solc" in table) ? "solc" : spelt, value];
  });
  return Object.fromEntries(entries);
}
