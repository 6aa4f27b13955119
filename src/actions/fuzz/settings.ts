import { isAbsolute, join } from "node:path";
import { type Loaded, loadConfig, openConfigFile } from "../../fuzz/config/load.js";
import type { Settings } from "../../fuzz/config/settings.js";
import { CupelError } from "../../primitives/errors.js";
import { inert } from "../../primitives/sanitize.js";
import type { Project } from "../../project/project.js";
import { isInside, realPath } from "../../project/sources/paths.js";

/** A tool's `config`: settings, or the path of a file of them within the project. */
export async function readSettings({ root }: Project, config: Settings | string): Promise<Loaded> {
  if (typeof config !== "string") return loadConfig({ root, given: config, confined: true });
  const path = join(root, config);
  if (isAbsolute(config) || !isInside(root, realPath(path) ?? path)) {
    throw new CupelError(
      "PATH_TRAVERSAL",
      `${inert(config)} leads out of the project. Give a path inside it.`,
    );
  }
  return loadConfig({ root, file: await openConfigFile(path), confined: true });
}
