import { access, constants, mkdir, stat } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { CupelError, getErrorMessage } from "../primitives/errors.js";
import { sanitize } from "../primitives/sanitize.js";
import { logFailure } from "./output.js";

export function checkPageFile(given: string | undefined): Promise<string | undefined> {
  return checkOutputFile(given, "--html", "report.html", /\.html?$/i);
}

/** The file of a flag, checked before the work whose result it is to hold. */
export async function checkOutputFile(
  given: string | undefined,
  flag: string,
  example: string,
  ending: RegExp,
): Promise<string | undefined> {
  if (given === undefined) return undefined;
  const path = resolve(given);
  const found = await stat(path).catch(() => undefined);
  // In `cupel fuzz --html Vault.sol`, the flag has swallowed the source.
  if (given.startsWith("-") || (found && !(found.isFile() && ending.test(path)))) {
    const message = `${flag} takes the file to write, such as ${example}, and replaces no other kind of file. It was given "${sanitize(given)}".`;
    throw new CupelError("INVALID_ARGUMENT", message);
  }
  try {
    await mkdir(dirname(path), { recursive: true });
    await access(dirname(path), constants.W_OK);
  } catch (error) {
    const message = `Cannot write ${sanitize(given)}: ${sanitize(getErrorMessage(error))}. Give ${flag} a file in a writable folder.`;
    throw new CupelError("WRITE_ERROR", message);
  }
  return path;
}

/** Says whether it wrote. A file that cannot be written must not cost the verdicts. */
export function tryWriting(write: () => Promise<void>): Promise<boolean> {
  return write().then(
    () => true,
    (error) => {
      logFailure(error);
      return false;
    },
  );
}
