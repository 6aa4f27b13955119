import { isAbsolute, join } from "node:path";
import { CupelError } from "../../errors.js";
import { type Loaded, loadConfig, openConfigFile } from "../../fuzz/config/load.js";
import type { Settings } from "../../fuzz/config/settings.js";
import { isInside, realPath } from "../../solidity/paths.js";
import type { Project } from "../../solidity/project.js";
import { inert } from "../../untrusted.js";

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
