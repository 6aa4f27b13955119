import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { isRecord } from "../../primitives/json.js";
import { readManifest } from "../sources/manifest.js";
import { ancestors, isInside, portable, realPath } from "../sources/paths.js";
import { type Remapping, remap } from "../sources/remappings.js";
import { readProjectConfigFile } from "./config-file.js";
import { type FoundryProfile, readProfile } from "./foundry-profile.js";
import { foundryRemappings } from "./foundry-remappings.js";
import { NO_VARIABLES, readFoundryVariables } from "./foundry-variables.js";
import { readHardhatSettings } from "./hardhat-settings.js";
import type { CompilerSettings, ProjectConfig } from "./types.js";

const HARDHAT_CONFIGS = ["ts", "js", "cjs", "mjs", "cts", "mts"].map((e) => `hardhat.config.${e}`);

export function isFoundryOrHardhat(folder: string): boolean {
  return ["foundry.toml", ...HARDHAT_CONFIGS].some((name) => existsSync(join(folder, name)));
}

export function hasConfig(folder: string): boolean {
  return isFoundryOrHardhat(folder) || existsSync(join(folder, "remappings.txt"));
}

/** Reads a project's configuration. Nothing outside `reach` is opened. */
export async function readConfig(root: string, reach: string): Promise<ProjectConfig> {
  const has = (name: string): boolean => existsSync(join(root, name));
  const within = (name: string | undefined): string[] => {
    const folder = name === undefined ? undefined : realPath(resolve(root, name));
    return folder && isInside(root, folder) ? [folder] : [];
  };
  const hardhatFile = HARDHAT_CONFIGS.find(has);
  const program = hardhatFile && (await readProjectConfigFile(root, hardhatFile, reach));
  const kind = has("foundry.toml") ? "foundry" : hardhatFile ? "hardhat" : "plain";
  const hardhatVersion = kind === "hardhat" ? findHardhatVersion(root, program ?? "") : undefined;
  const hardhat = readHardhatSettings(program ?? "", hardhatVersion ?? 2);
  const variables = kind === "foundry" ? await readFoundryVariables(root, reach) : NO_VARIABLES;
  const profile = await readProfile(root, reach, variables);

  // Outside Foundry, `lib/` may as well hold the project's own libraries.
  const usesLibraries = kind === "foundry" || has("remappings.txt") || has("lib/forge-std");
  const libs = usesLibraries ? profile.libs : [];
  const detected = kind === "foundry" ? libs : libs.filter((name) => name !== "node_modules");
  const sources = kind === "hardhat" ? [...hardhat.sources, "contracts"] : [profile.src];
  const foundryOutput = within(profile.out);
  const hardhatOutput = within(hardhat.artifacts ?? "artifacts");
  const remappings = await foundryRemappings(
    root,
    { ...profile, libs: detected },
    reach,
    variables,
  );
  const libraries = resolveLibraries(root, profile, remappings);
  return {
    kind,
    sourceFolder: sources.flatMap(within)[0] ?? root,
    testFolder: resolve(root, kind === "hardhat" ? (hardhat.tests ?? "test") : profile.test),
    libraryFolders: libs.map((name) => resolve(root, name)),
    includeFolders: profile.includePaths.map((name) => resolve(root, name)),
    outputFolders: kind === "plain" ? [] : [...foundryOutput, ...hardhatOutput, ...within("cache")],
    artifacts: [
      ...foundryOutput.map((folder) => ({ format: "foundry" as const, folder })),
      ...hardhatOutput.map((folder) => ({ format: "hardhat" as const, folder })),
    ],
    remappings,
    settings: kind === "foundry" ? { ...profile.settings, libraries } : hardhat.settings,
    restrictions: profile.restrictions,
    skip: profile.skip,
    requestedFolders: [...profile.allowPaths, ...libs, ...profile.includePaths].map((name) =>
      resolve(root, name),
    ),
    versions: kind === "hardhat" ? hardhat.versions : [],
    settingsByVersion: kind === "hardhat" ? hardhat.settingsByVersion : {},
    hasUnreadSettings: kind === "hardhat" && hardhat.hasUnreadSettings,
    hardhatVersion,
    profiles: hardhat.profiles,
    notes: kind === "foundry" ? profile.notes : [],
  };
}

/** A library's path is written as it would be imported. */
function resolveLibraries(
  root: string,
  { libraries, libs }: FoundryProfile,
  remappings: Remapping[],
): CompilerSettings["libraries"] {
  if (libraries.length === 0) return undefined;
  const entries = libraries.map(({ path, name, address }) => {
    const places = [remap(remappings, "", path), path, ...libs.map((folder) => join(folder, path))];
    const found = places.find((place) => existsSync(resolve(root, place))) ?? path;
    return [`${portable(root, resolve(root, found))}:${name}`, address];
  });
  return Object.fromEntries(entries);
}

/** As installed, else as `package.json` asks, else by what only Hardhat 3 has. */
function findHardhatVersion(root: string, program: string): number {
  const installed = ancestors(root).map(
    (folder) => readManifest(join(folder, "node_modules/hardhat")).version,
  );
  const { devDependencies, dependencies } = readManifest(root);
  const asked = [devDependencies, dependencies].map((list) => isRecord(list) && list.hardhat);
  const [major] = [installed[0], ...asked, ...installed].flatMap(
    (text) => /^[\^~=]?(\d+)\./.exec(typeof text === "string" ? text : "")?.[1] ?? [],
  );
  return Number(major ?? (/\bdefineConfig\b|\b(profiles|plugins)\s*:/.test(program) ? 3 : 2));
}
