import { dirname, resolve } from "node:path";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import { isInside, realPath } from "../../project/sources/paths.js";
import type { ConfigFile } from "./load.js";
import { isMedusa, readCompilationTarget } from "./medusa.js";

/**
 * What to open for a campaign, and where the paths in its settings start: in the working directory,
 * or beside a medusa.json. That file's own target counts unless the user's path lies elsewhere.
 */
export function locateTarget(
  path: string | undefined,
  file: ConfigFile | undefined,
): { path: string; workingDir: string } {
  if (!file || !isMedusa(file.settings)) return { path: path ?? ".", workingDir: process.cwd() };
  const workingDir = dirname(file.path);
  const written = readCompilationTarget(file.settings);
  if (written === undefined) return { path: path ?? ".", workingDir };
  const target = realPath(resolve(workingDir, written));
  const bounds = path === undefined ? [workingDir, "."] : [path];
  if (target && bounds.some((bound) => isInside(realPath(resolve(bound)) ?? bound, target)))
    return { path: target, workingDir };
  if (path !== undefined) return { path, workingDir };
  const message = `The target ${sanitize(written)} is not in the working directory or beside ${sanitize(file.path)}. Give the path to fuzz.`;
  throw new CupelError("INVALID_CONFIG", message);
}
