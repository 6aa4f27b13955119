// The files as a test sees them: what it has written, over what the disk has.

import type { Stats } from "node:fs";
import { basename, dirname, sep } from "node:path";
import { CupelError } from "../../../primitives/errors.js";
import type { Vm } from "../../vm.js";
import type { FileAccess } from "../file-access.js";
import { checkDataSize } from "../size-limit.js";
import type { WrittenEntry } from "../state.js";
import { describePath, hiddenPath, isVisible, listDisk, refusal, statDisk } from "./disk.js";

export type Entry = WrittenEntry | { kind: "file" | "folder" | "link" | "special"; stats: Stats };

const ABSENT = { kind: "absent" } as const;
const MAX_WRITTEN_PATHS = 10_000;

export function getFileAccess({ options }: Vm): FileAccess {
  if (options.files?.root) return options.files;
  throw refusal(
    "The code uses a file, which only a Foundry test may do, and never on a worker of another machine. Run it without --redis, or put the data in the source.",
  );
}

function getKind(stats: Stats): "file" | "folder" | "link" | "special" {
  if (stats.isSymbolicLink()) return "link";
  if (stats.isDirectory()) return "folder";
  return stats.isFile() ? "file" : "special";
}

function isAtOrBelow(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder + sep);
}

function findVisible(vm: Vm, path: string): Entry {
  const { root, out } = getFileAccess(vm);
  const written = vm.state.writtenFiles.get(path);
  if (written) return written;
  const parent = path === root ? undefined : findVisible(vm, dirname(path));
  const isOnDisk = !parent || (parent.kind === "folder" && "stats" in parent);
  const stats = isOnDisk ? statDisk(root, path) : undefined;
  if (stats) return { kind: getKind(stats), stats };
  // forge makes this folder before it runs a test.
  return isAtOrBelow(path, out) ? { kind: "folder", time: 0 } : ABSENT;
}

/** What is at a path that has no link among its folders. */
export function findEntry(vm: Vm, path: string): Entry {
  const { root } = getFileAccess(vm);
  if (!vm.state.writtenFiles.has(path) && !isVisible(root, path)) throw hiddenPath(root, path);
  return findVisible(vm, path);
}

/** The names in a folder, in forge's order. To leave one out could change a verdict. */
export function listNames(vm: Vm, folder: string): string[] {
  const { root } = getFileAccess(vm);
  if (!isVisible(root, folder)) throw hiddenPath(root, folder);
  const names = new Set("stats" in findEntry(vm, folder) ? listDisk(root, folder) : []);
  if ([...names].some((name) => name.startsWith("."))) {
    throw refusal(
      `The code lists ${describePath(root, folder)}, which holds a dotfile, and cupel lets no test see one. Remove the dotfile, or run this with forge.`,
    );
  }
  for (const [path, { kind }] of vm.state.writtenFiles) {
    if (dirname(path) !== folder) continue;
    if (kind === "absent") names.delete(basename(path));
    else names.add(basename(path));
  }
  return [...names].sort((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
}

export function setEntry(vm: Vm, path: string, entry: WrittenEntry): void {
  const entries = new Map(vm.state.writtenFiles);
  if (entry.kind === "absent") {
    for (const other of entries.keys()) if (isAtOrBelow(path, other)) entries.delete(other);
  }
  entries.set(path, entry);
  if (entries.size > MAX_WRITTEN_PATHS) {
    const message = `The code writes over ${MAX_WRITTEN_PATHS} files and folders, which are kept in memory. Write fewer.`;
    throw new CupelError("LIMIT_EXCEEDED", message);
  }
  let size = 0;
  for (const one of entries.values()) size += one.kind === "file" ? one.content.length : 0;
  checkDataSize(size, "What the code has written to files");
  vm.change().writtenFiles = entries;
}
