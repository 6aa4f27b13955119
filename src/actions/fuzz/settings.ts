import { isAbsolute, join } from "node:path";
import { type LoadedConfig, loadConfig, openConfigFile } from "../../fuzz/config/load.js";
import type { FuzzSettings } from "../../fuzz/config/settings.js";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { Project } from "../../project/project.js";
import { isInside, realPath } from "../../project/sources/paths.js";

/** A tool's `config`: settings, or the path of a file of them within the project. */
export async function readSettings(
  { root }: Project,
  config: FuzzSettings | string,
): Promise<LoadedConfig> {
  if (typeof config !== "string") return loadConfig({ root, given: config, confined: true });
  const path = join(root, config);
  if (isAbsolute(config) || !isInside(root, realPath(path) ?? path)) {
    throw new CupelError(
      "PATH_TRAVERSAL",
      `${sanitize(config)} leads out of the project. Give a path inside it.`,
    );
  }
  return loadConfig({ root, file: await openConfigFile(path), confined: true });
}
