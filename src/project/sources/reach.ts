// How far outside its own folder a project may read. Its own files have no say in that.

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import { environment } from "../../primitives/environment.js";
import { CupelError } from "../../primitives/errors.js";
import { isRecord } from "../../primitives/json.js";
import { sanitize } from "../../primitives/sanitize.js";
import { readText } from "../../store/text-file.js";
import { parseGlob } from "../config/glob.js";
import { readManifest } from "./manifest.js";
import { ancestors, isInside, portable, realPath } from "./paths.js";

const MAX_WORKSPACE_BYTES = 1024 * 1024;

/** The folder and those above it that can be one project: not the home folder, nor the disk. */
export function enclosing(folder: string): string[] {
  const above = ancestors(folder).slice(1, -1);
  return [folder, ...above.filter((candidate) => !isInside(candidate, homedir()))];
}

/** The repository around a project, or else the workspace that lists it, or else its own folder. */
export async function findReach(root: string): Promise<string> {
  const folders = enclosing(root);
  const repository = folders.find((folder) => existsSync(join(folder, ".git")));
  if (repository) return repository;
  for (const folder of folders.slice(1)) {
    const members = folders.slice(0, folders.indexOf(folder)).map((one) => portable(folder, one));
    const patterns = await readWorkspacePatterns(folder).catch(() => []);
    if (members.some((member) => isListed(member, patterns))) return folder;
  }
  return root;
}

/** The folders that the user has opened to imports. */
export function listAllowedFolders(): string[] {
  const paths = (environment.allowedPaths() ?? "").split(delimiter).filter(Boolean);
  return paths.flatMap((path) => {
    if (isAbsolute(path)) return realPath(path) ?? [];
    const message = `CUPEL_ALLOW_PATHS has ${sanitize(path)}, which is not an absolute path. Write it out in full.`;
    throw new CupelError("INVALID_CONFIG", message);
  });
}

/** pnpm's, or else npm's or Yarn's. */
async function readWorkspacePatterns(folder: string): Promise<string[]> {
  const pnpm = join(folder, "pnpm-workspace.yaml");
  const stated: unknown = existsSync(pnpm)
    ? (await import("yaml")).parse(await readText(pnpm, MAX_WORKSPACE_BYTES), { logLevel: "error" })
    : readManifest(folder).workspaces;
  const patterns = isRecord(stated) ? stated.packages : stated;
  return Array.isArray(patterns) ? patterns.filter((one) => typeof one === "string") : [];
}

function isListed(member: string, patterns: string[]): boolean {
  const matches = (pattern: string): boolean => {
    const plain = pattern.replace(/^!?(\.\/)?|\/$/g, "");
    // The slash keeps a part of a name from matching.
    return parseGlob(`/${plain}`, "A workspace's pattern")(`/${member}`);
  };
  return patterns.findLast(matches)?.startsWith("!") === false;
}
