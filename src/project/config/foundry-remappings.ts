import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { isInside, listEntries, portable, realPath } from "../sources/paths.js";
import { parseRemapping, type Remapping } from "../sources/remappings.js";
import { readProjectConfigFile } from "./config-file.js";
import { detectRemappings } from "./detect-remappings.js";
import { type FoundryProfile, readProfile } from "./foundry-profile.js";
import { type FoundryVariables, NO_VARIABLES } from "./foundry-variables.js";

type Walk = { reach: string; profileName: string; visited: Set<string> };

/**
 * The remappings that forge builds with: those of a variable, of `remappings.txt`, of the profile, of
 * each dependency's own configuration, and one guessed for each dependency. The first for a prefix wins.
 */
export async function foundryRemappings(
  root: string,
  profile: FoundryProfile,
  reach: string,
  variables: FoundryVariables,
): Promise<Remapping[]> {
  const given = variables.remappings.map((text) =>
    parseRemapping(text, "A line of FOUNDRY_REMAPPINGS"),
  );
  const walk = { reach, profileName: variables.profile, visited: new Set([root]) };
  const remappings = await getRemappings(root, profile, walk, given);
  return remappings.map(({ context, prefix, target }) => ({
    context,
    prefix,
    target: `${portable(root, target)}${prefix.endsWith(".sol") ? "" : "/"}`.replace(/^\/$/, ""),
  }));
}

/** Targets are absolute here, so that a dependency's can join its parent's. */
async function getRemappings(
  root: string,
  profile: FoundryProfile,
  walk: Walk,
  given: Remapping[] = [],
): Promise<Remapping[]> {
  const { reach } = walk;
  const stated = [
    ...given,
    ...(await listedRemappings(root, reach)),
    ...profile.remappings.map((text, i) => parseRemapping(text, `foundry.toml: remappings[${i}]`)),
  ];
  const firsts = new Map<string, Remapping>();
  for (const one of stated) if (!firsts.has(getKey(one))) firsts.set(getKey(one), one);
  const all = [...firsts.values()].map((remapping) => toAbsolute(root, remapping));
  if (!profile.detectsRemappings) return all;

  const libraries = profile.libs
    .map((folder) => resolve(root, folder))
    .filter((folder) => isInside(reach, realPath(folder) ?? folder));
  const found = [
    ...(await nestedRemappings(libraries, walk)),
    ...libraries
      .flatMap((library) => detectRemappings(library, reach))
      .filter(({ prefix }) => !["lib/", "src/", "contracts/"].includes(prefix)),
  ];
  for (const candidate of closest(found)) {
    const isOwn = profile.ownFolders.some((folder) => `${folder}/` === candidate.prefix);
    const isCovered = all.some(
      ({ context, prefix }) => context === candidate.context && candidate.prefix.startsWith(prefix),
    );
    if (!isOwn && !isCovered) all.push(candidate);
  }
  return all;
}

async function listedRemappings(root: string, reach: string): Promise<Remapping[]> {
  const text = (await readProjectConfigFile(root, "remappings.txt", reach)) ?? "";
  return text.split("\n").flatMap((line, index) => {
    if (/^\s*(#|\/\/|$)/.test(line)) return [];
    return parseRemapping(line, `Line ${index + 1} of ${join(root, "remappings.txt")}`);
  });
}

async function nestedRemappings(libraries: string[], walk: Walk): Promise<Remapping[]> {
  const { reach, visited, profileName } = walk;
  const found: Remapping[] = [];
  const folders = libraries.flatMap((top) => listEntries(top).map(({ name }) => join(top, name)));
  for (const folder of folders) {
    if (!existsSync(join(folder, "foundry.toml"))) continue;
    const real = realPath(folder);
    if (!real || visited.has(real) || !isInside(reach, real)) continue;
    visited.add(real);
    try {
      const profile = await readProfile(folder, reach, { ...NO_VARIABLES, profile: profileName });
      for (const nested of await getRemappings(folder, profile, walk)) found.push(nested);
      const target = resolve(folder, profile.src);
      found.push({ context: "", prefix: `${basename(folder)}/`, target });
    } catch {
      // Like forge, we pass over a dependency whose own configuration is broken.
    }
  }
  return found;
}

/** For each prefix, the target fewest folders down; in the order of the prefixes. */
function closest(remappings: Remapping[]): Remapping[] {
  const depth = ({ target }: Remapping): number => target.split(/[\\/]/).length;
  const best = new Map<string, Remapping>();
  for (const candidate of remappings) {
    const key = getKey(candidate);
    const rival = best.get(key);
    if (!rival || depth(candidate) < depth(rival)) best.set(key, candidate);
  }
  return [...best].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, remapping]) => remapping);
}

function toAbsolute(root: string, { context, prefix, target }: Remapping): Remapping {
  const slash = prefix.endsWith("/") || prefix.endsWith(".sol") ? "" : "/";
  return { context, prefix: prefix + slash, target: resolve(root, target) };
}

function getKey({ context, prefix }: Remapping): string {
  return `${context}\0${prefix}`;
}
