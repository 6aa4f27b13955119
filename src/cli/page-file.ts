import { access, constants, mkdir, stat } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { CupelError, messageOf } from "../errors.js";
import { inert } from "../untrusted.js";

/** The file of `--html`, checked before the work whose result it is to hold. */
export async function pageFileOf(given: string | undefined): Promise<string | undefined> {
  if (given === undefined) return undefined;
  const path = resolve(given);
  const found = await stat(path).catch(() => undefined);
  // In `cupel fuzz --html Vault.sol`, the flag has swallowed the source.
  if (given.startsWith("-") || (found && !(found.isFile() && /\.html?$/i.test(path)))) {
    const message = `--html takes the page to write, such as report.html, and replaces no other kind of file. It was given "${inert(given)}".`;
    throw new CupelError("INVALID_ARGUMENT", message);
  }
  try {
    await mkdir(dirname(path), { recursive: true });
    await access(dirname(path), constants.W_OK);
  } catch (error) {
    const message = `Cannot write ${inert(given)}: ${inert(messageOf(error))}. Give --html a file in a writable folder.`;
    throw new CupelError("WRITE_ERROR", message);
  }
  return path;
}
