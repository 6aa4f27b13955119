// The environment variables that a test may read. The process's own hold keys, so only those that
// the user passes are seen.
import { parseEnv } from "node:util";
import type { Variables } from "../cheatcodes/vm.js";
import { environment } from "../primitives/environment.js";
import { CupelError } from "../primitives/errors.js";
import { readProjectConfigFile } from "../project/config/config-file.js";

/** What forge would show a test: the project's `.env`, under the process's own variables. */
async function readAmbient({ root, reach }: Folders): Promise<Record<string, string | undefined>> {
  const text = await readProjectConfigFile(root, ".env", reach);
  return { ...parseEnv(text ?? ""), ...environment.inherited() };
}

type Folders = { root: string; reach: string };

/** A name that is passed without a value takes the one that forge would find. */
export async function resolveVariables(
  passed: Iterable<readonly [name: string, value?: string]>,
  project: Folders,
): Promise<Variables> {
  const ambient = new Map(Object.entries(await readAmbient(project)));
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
  return { values, withheld: new Set([...ambient.keys()].filter((name) => !values.has(name))) };
}
