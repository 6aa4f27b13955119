import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { isInside, realPath } from "../sources/paths.js";
import { readProjectConfigFile } from "./config-file.js";
import { readProfile } from "./foundry-profile.js";
import { foundryRemappings } from "./foundry-remappings.js";
import { readHardhatSettings } from "./hardhat-settings.js";
import type { ProjectConfig } from "./types.js";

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
  const hardhat = readHardhatSettings(program ?? "");
  const profile = await readProfile(root, reach);
  const kind = has("foundry.toml") ? "foundry" : hardhatFile ? "hardhat" : "plain";

  // Outside Foundry, `lib/` may as well hold the project's own libraries.
  const usesLibraries = kind === "foundry" || has("remappings.txt") || has("lib/forge-std");
  const libs = usesLibraries ? profile.libs : [];
  const detected = kind === "foundry" ? libs : libs.filter((name) => name !== "node_modules");
  const sources = kind === "hardhat" ? (hardhat.sources ?? "contracts") : profile.src;
  const foundryOutput = within(profile.out);
  const hardhatOutput = within(hardhat.artifacts ?? "artifacts");
  return {
    kind,
    sourceFolder: within(sources)[0] ?? root,
    testFolder: resolve(root, profile.test),
    libraryFolders: libs.map((name) => resolve(root, name)),
    includeFolders: profile.includePaths.map((name) => resolve(root, name)),
    outputFolders: kind === "plain" ? [] : [...foundryOutput, ...hardhatOutput, ...within("cache")],
    artifacts: [
      ...foundryOutput.map((folder) => ({ format: "foundry" as const, folder })),
      ...hardhatOutput.map((folder) => ({ format: "hardhat" as const, folder })),
    ],
    remappings: await foundryRemappings(root, { ...profile, libs: detected }, reach),
    settings: kind === "foundry" ? profile.settings : hardhat.settings,
    versions: kind === "hardhat" ? hardhat.versions : [],
    settingsByVersion: kind === "hardhat" ? hardhat.settingsByVersion : {},
    hasUnreadSettings: kind === "hardhat" && hardhat.hasUnreadSettings,
    notes: kind === "foundry" ? profile.notes : [],
  };
}
