import { resolve } from "node:path";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import { readText } from "../../store/text-file.js";
import { isInside, realPath } from "../sources/paths.js";

const MAX_CONFIG_BYTES = 1024 * 1024;

/** The text of a configuration file in a folder, if there is one. It may not link out of `reach`. */
export async function readProjectConfigFile(
  folder: string,
  name: string,
  reach: string,
): Promise<string | undefined> {
  const path = realPath(resolve(folder, name));
  if (!path) return undefined;
  if (!isInside(reach, path)) {
    throw new CupelError(
      "PATH_TRAVERSAL",
      `${sanitize(resolve(folder, name))} leads out of the project. Put a copy inside it.`,
    );
  }
  return (await readText(path, MAX_CONFIG_BYTES)).replace(/\r\n?/g, "\n");
}
