import { existsSync } from "node:fs";
import { stat } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { CupelError } from "../../primitives/errors.js";
import { didYouMean } from "../../primitives/nearest.js";
import { sanitize } from "../../primitives/sanitize.js";
import { readText } from "../../store/text-file.js";
import { readProfile } from "../config/foundry-profile.js";
import { readFoundryVariables } from "../config/foundry-variables.js";
import { hasConfig, isFoundryOrHardhat } from "../config/read-config.js";
import { isInside, isSolidity, listEntries, realPath } from "./paths.js";
import { enclosing, findReach } from "./reach.js";
import { isRelativeImport } from "./remappings.js";
import { scan } from "./scan.js";
import { MAX_SOURCE_BYTES } from "./source.js";

/** Where a project is. Paths are absolute, with links followed. */
export type ProjectLocation = {
  /** What source names are relative to, and where the configuration is. */
  root: string;
  /** The folder or file that was opened: the root, or something in it. */
  opened: string;
  isFile: boolean;
  /** The folder that imports may not leave, but for installed packages: the repository, workspace or root. */
  reach: string;
  /** Where a command's own paths start, and solc's imports when it is run on a file. */
  workingDir?: string | undefined;
};

/** How many folders up the relative imports of a file without a project may go. */
const MAX_CLIMB = 4;

export async function locateProject(path: string, start?: string): Promise<ProjectLocation> {
  const opened = realPath(resolve(path));
  if (!opened) {
    const siblings = listEntries(dirname(resolve(path))).map((entry) => entry.name);
    const hint = didYouMean(basename(path), siblings) || " Give a folder or a .sol file.";
    throw new CupelError("FILE_NOT_FOUND", `${sanitize(path)} does not exist.${hint}`);
  }
  const isFile = !(await stat(opened)).isDirectory();
  if (isFile && !isSolidity(opened)) {
    const message = `${sanitize(path)} is not a Solidity file. Give a folder or a .sol file.`;
    throw new CupelError("INVALID_ARGUMENT", message);
  }
  const folder = isFile ? dirname(opened) : opened;
  const configured = (await dependentRoot(folder)) ?? configuredRoot(folder);
  const root = configured ?? (isFile ? await rootOfImports(opened) : folder);
  const reach = await findReach(root);
  const workingDir = start && realPath(start);
  if (!workingDir) return { root, opened, isFile, reach };
  // A file with neither a project nor a repository belongs to the folder from which it is named.
  const isLoose = isFile && !configured && !existsSync(join(reach, ".git"));
  const isAbove = isLoose && enclosing(root).includes(workingDir);
  return { root, opened, isFile, reach: isAbove ? workingDir : reach, workingDir };
}

/** The project that has a folder among its libraries. A dependency's package.json makes no project. */
async function dependentRoot(folder: string): Promise<string | undefined> {
  const project = enclosing(folder).find(isFoundryOrHardhat);
  if (!project) return undefined;
  // A fault in the configuration is reported when it is read for a build.
  const reach = await findReach(project);
  const profile = await readFoundryVariables(project, reach)
    .then((variables) => readProfile(project, reach, variables))
    .catch(() => undefined);
  const libraries = [...(profile?.libs ?? ["lib"]), "node_modules"];
  return libraries.some((name) => isInside(resolve(project, name), folder)) ? project : undefined;
}

function configuredRoot(folder: string): string | undefined {
  for (const candidate of enclosing(folder)) {
    if (hasConfig(candidate)) return candidate;
    if (["package.json", ".git"].some((name) => existsSync(join(candidate, name)))) break;
  }
  return undefined;
}

/** The lowest folder that holds a file and all that it imports by relative paths. */
async function rootOfImports(entry: string): Promise<string> {
  const allowed = enclosing(dirname(entry)).slice(0, MAX_CLIMB + 1);
  const repository = allowed.findIndex((folder) => existsSync(join(folder, ".git")));
  if (repository >= 0) allowed.length = repository + 1;
  let height = 0;
  const files = new Set([entry]);
  for (const file of files) {
    const text = await readText(file, MAX_SOURCE_BYTES).catch(() => "");
    for (const { path } of scan(text).imports) {
      const imported = resolve(dirname(file), path);
      if (!isRelativeImport(path) || !isSolidity(path) || realPath(imported) !== imported) continue;
      const needed = allowed.findIndex((folder) => isInside(folder, imported));
      if (needed < 0) continue;
      height = Math.max(height, needed);
      files.add(imported);
    }
  }
  return allowed[height] ?? dirname(entry);
}
