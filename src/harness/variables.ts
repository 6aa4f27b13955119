// The environment variables that a test may read. The process's own hold keys, so only those that
// the user passes are seen.
import type { Variables } from "../cheatcodes/vm.js";
import { CupelError } from "../primitives/errors.js";
import { readAmbientVariables } from "../project/config/dot-env.js";

/** A name that is passed without a value takes the one that forge would find. */
export async function resolveVariables(
  passed: Iterable<readonly [name: string, value?: string]>,
  { root, reach }: { root: string; reach: string },
): Promise<Variables> {
  const { variables, problem } = await readAmbientVariables(root, reach);
  const findValue = (name: string): string => {
    const found = variables.get(name);
    if (found?.isLiteral) return found.text;
    // What is no name may be a key that was passed by mistake.
    const shown = /^[A-Za-z_]\w{0,40}$/.test(name) ? name : "a variable";
    const cause = found
      ? "whose value in .env is not plain text on one line. Write"
      : "which is not set. Set it, or write";
    throw new CupelError("INVALID_ARGUMENT", `--env names ${shown}, ${cause} --env NAME=value.`);
  };
  const values = new Map([...passed].map(([name, value]) => [name, value ?? findValue(name)]));
  return {
    values,
    problem,
    withheld: new Set([...variables.keys()].filter((name) => !values.has(name))),
  };
}
