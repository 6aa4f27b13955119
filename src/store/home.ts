import { createHash } from "node:crypto";
import { access, constants, lstat, mkdir } from "node:fs/promises";
import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import { environment } from "../primitives/environment.js";
import { CupelError, getErrorMessage } from "../primitives/errors.js";
import { writeIfAbsent } from "./atomic.js";

/** The folder for what no project may supply: compilers, and the key that signs caches. */
export function userCache(): string {
  const named = environment.userCaches();
  if (named && isAbsolute(named)) return join(named, "cupel");
  const caches = process.platform === "darwin" ? join("Library", "Caches") : ".cache";
  return join(homedir(), caches, "cupel");
}

/**
 * A writable folder for one kind of working file: under `CUPEL_HOME`, else the project's `.cupel/`.
 * When that is read-only, or a link that could lead our writes elsewhere, it is in the user's cache.
 */
export async function workingFolder(projectRoot: string, name: string): Promise<string> {
  const chosen = environment.home();
  if (chosen) return createFolder(resolve(chosen, name));
  const home = join(projectRoot, ".cupel");
  if ((await claim(home)) && (await claim(join(home, name)))) {
    await writeIfAbsent(join(home, ".gitignore"), "*\n").catch(() => {});
    return join(home, name);
  }
  const project = createHash("sha256").update(projectRoot).digest("hex").slice(0, 16);
  return createFolder(join(userCache(), "projects", project, name));
}

async function claim(folder: string): Promise<boolean> {
  await mkdir(folder).catch(() => {});
  try {
    await access(folder, constants.W_OK);
    return (await lstat(folder)).isDirectory();
  } catch {
    return false;
  }
}

async function createFolder(folder: string): Promise<string> {
  try {
    await mkdir(folder, { recursive: true });
    return folder;
  } catch (error) {
    throw new CupelError(
      "WRITE_ERROR",
      `Could not create ${folder}: ${getErrorMessage(error)}. Set CUPEL_HOME to a writable folder.`,
    );
  }
}
