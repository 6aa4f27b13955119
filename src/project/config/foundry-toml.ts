import { resolve } from "node:path";
import { environment } from "../../primitives/environment.js";
import { CupelError, getErrorMessage } from "../../primitives/errors.js";
import { isRecord } from "../../primitives/json.js";
import { sanitize } from "../../primitives/sanitize.js";
import { readProjectConfigFile } from "./config-file.js";

export type Table = Record<string, unknown>;

export function profileName(): string {
  return environment.foundryProfile() ?? "default";
}

/** The selected profile of a folder's `foundry.toml` over the default one, as forge layers them. */
export async function readSelectedProfile(
  folder: string,
  reach: string,
): Promise<{ table: Table; notes: string[] }> {
  const name = profileName();
  const own = (await readToml(folder, "foundry.toml", reach)) ?? {};
  // Only the selected profile's `extends` counts, and it brings in the whole file.
  const { base, joinsLists } = await readBase(profileIn(own, name)?.extends, folder, reach);
  const layer = (pick: (document: Table) => Table | undefined): Table =>
    merge(pick(base) ?? {}, pick(own) ?? {}, joinsLists);
  // These tables may stand alone, and then belong to the default profile.
  const standalone = layer(({ fuzz = {}, invariant = {} }) => ({ fuzz, invariant }));
  const fallback = merge(
    layer((document) => profileIn(document, "default")),
    standalone,
  );
  if (name === "default") return { table: fallback, notes: [] };
  const table = merge(
    fallback,
    layer((document) => profileIn(document, name)),
  );
  const note = `foundry.toml has no profile ${sanitize(name)} (FOUNDRY_PROFILE); used the default.`;
  return { table, notes: profileIn(own, name) ? [] : [note] };
}

async function readBase(
  stated: unknown,
  folder: string,
  reach: string,
): Promise<{ base: Table; joinsLists: boolean }> {
  if (stated === undefined) return { base: {}, joinsLists: false };
  const invalid = (cause: string): CupelError =>
    new CupelError("INVALID_CONFIG", `${sanitize(resolve(folder, "foundry.toml"))}: ${cause}`);
  const { path, strategy } = isRecord(stated) ? stated : ({ path: stated } as Table);
  if (typeof path !== "string") throw invalid("extends must be a path, or a table with one.");
  const base = await readToml(folder, path, reach);
  if (!base) throw invalid(`it extends ${sanitize(path)}, which does not exist. Check the path.`);
  if (profileIn(base, profileName())?.extends !== undefined) {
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
