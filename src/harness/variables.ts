// The environment variables that a test may read. The process's own hold keys, so only those that
// the user passes are seen.
import { statSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import type { Variables } from "../cheatcodes/vm.js";
import { environment } from "../primitives/environment.js";
import { CupelError, getErrorMessage } from "../primitives/errors.js";
import { readProjectConfigFile } from "../project/config/config-file.js";

/** The text of the project's `.env`, or why it cannot be had. A folder of that name is Python's. */
async function readDotEnv({
  root,
  reach,
}: Folders): Promise<{ text?: string | undefined; problem?: string }> {
  if (statSync(join(root, ".env"), { throwIfNoEntry: false })?.isDirectory()) return {};
  return readProjectConfigFile(root, ".env", reach).then(
    (text) => ({ text }),
    (error) => ({ problem: getErrorMessage(error) }),
  );
}

type Folders = { root: string; reach: string };

/** A name that is passed without a value takes the one that forge would find. */
export async function resolveVariables(
  passed: Iterable<readonly [name: string, value?: string]>,
  project: Folders,
): Promise<Variables> {
  const { text = "", problem } = await readDotEnv(project);
  // As under forge, the process's own variables win.
  const ambient = new Map(Object.entries({ ...parseEnv(text), ...environment.inherited() }));
  const values = new Map<string, string>();
  for (const [name, value = ambient.get(name)] of passed) {
    if (value === undefined) {
      // What is no name may be a key that was passed by mistake.
      const shown = /^[A-Za-z_]\w{0,40}$/.test(name) ? name : "a variable";
      const message = `--env names ${shown}, which is not set. Set it, or write --env NAME=value.`;
      throw new CupelError("INVALID_ARGUMENT", message);
    }
    values.set(name, value);
  }
  return {
    values,
    problem,
    withheld: new Set([...ambient.keys()].filter((name) => !values.has(name))),
  };
}
