import { type Dirent, readdirSync, realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, relative, sep } from "node:path";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";

const MAX_FOLDERS = 50_000;

export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** A path as solc and our results write it: relative, with forward slashes on every system. */
export function portable(root: string, path: string): string {
  return relative(root, path).split(sep).join("/");
}

/** Whether the way from a project's root to a file passes a `node_modules`. */
export function isInPackage(root: string, file: string): boolean {
  return portable(root, file).split("/").includes("node_modules");
}

/** Whether a source's name is one that an installed dependency usually has. */
export function isDependency(name: string): boolean {
  return /^(\.\.\/)*(lib|dependencies)\/|(^|\/)node_modules\/|^@/.test(name);
}

/** The folder of the innermost package that holds a file. */
export function getPackageFolder(file: string): string | undefined {
  return /^.*[\\/]node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+(?=[\\/])/.exec(file)?.[0];
}

/** Where a path leads once links are followed, if anywhere. */
export function realPath(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

/** A folder, then each one above it. */
export function ancestors(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestors(parent)];
}

/** What a folder holds, by name and without hidden entries; nothing if it cannot be read. */
export function listEntries(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter((entry) => !entry.name.startsWith("."))
      .sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch {
    return [];
  }
}

/** A file or folder that a listing could not look into. `message` says why. */
export type Unread = { path: string; kind: "file" | "folder" | "link"; message: string };

function isReadable(folder: string): boolean {
  try {
    readdirSync(folder);
    return true;
  } catch {
    return false;
  }
}

function leadsToFolder(link: string): boolean {
  const real = realPath(link);
  return real !== undefined && statSync(real).isDirectory();
}

export type Missed = "folder" | "link" | "vyper";

/** The `.sol` files under a folder. `missed` is told of links to folders, closed folders and Vyper files. */
export function solidityFilesUnder(
  top: string,
  skip: (folder: string) => boolean,
  missed?: (path: string, kind: Missed) => void,
): string[] {
  const files: string[] = [];
  const folders = [top];
  for (const folder of folders) {
    if (folders.length > MAX_FOLDERS) {
      throw new CupelError(
        "LIMIT_EXCEEDED",
        `${sanitize(top)} holds more than ${MAX_FOLDERS} folders. Open the folder with the contracts.`,
      );
    }
    const entries = listEntries(folder);
    if (entries.length === 0 && !isReadable(folder)) missed?.(folder, "folder");
    for (const entry of entries) {
      const path = join(folder, entry.name);
      if (!entry.isDirectory()) {
        if (isSolidity(entry.name)) files.push(path);
        else if (entry.isSymbolicLink() && leadsToFolder(path)) missed?.(path, "link");
        else if (entry.name.endsWith(".vy")) missed?.(path, "vyper");
      } else if (entry.name !== "node_modules" && !skip(path)) {
        folders.push(path);
      }
    }
  }
  return files.sort();
}

export function isSolidity(path: string): boolean {
  return /\.sol$/i.test(path);
}
