// Reading and writing whole files. Each function throws a `ForgeError` where forge would revert.

import { isUtf8 } from "node:buffer";
import { dirname } from "node:path";
import type { Vm } from "../../vm.js";
import { ForgeError, inContext, quote } from "../forge-error.js";
import { isVisible, readDisk } from "./disk.js";
import { type Entry, findEntry, getFileAccess, setEntry } from "./entries.js";
import { checkContent, refuseUnbuilt } from "./forge-files.js";
import { type Location, locate, locateWritable } from "./locate.js";

/** As forge words them on Linux. */
export const OS_ERRORS = {
  absent: "No such file or directory (os error 2)",
  exists: "File exists (os error 17)",
  notFolder: "Not a directory (os error 20)",
  isFolder: "Is a directory (os error 21)",
  invalid: "Invalid argument (os error 22)",
  notEmpty: "Directory not empty (os error 39)",
};

/** What is at a path, for a test that depends on the answer. */
export function inspect(vm: Vm, path: string): Entry {
  const entry = findEntry(vm, path);
  if (entry.kind === "absent" && !vm.state.writtenFiles.has(path))
    refuseUnbuilt(getFileAccess(vm), path);
  return entry;
}

export function requireFolder(vm: Vm, path: string): void {
  if (requireEntry(vm, path).kind !== "folder") throw new ForgeError(OS_ERRORS.notFolder);
}

export function requireEntry(vm: Vm, path: string): Exclude<Entry, { kind: "absent" }> {
  const entry = inspect(vm, path);
  if (entry.kind !== "absent") return entry;
  if (path !== getFileAccess(vm).root) requireFolder(vm, dirname(path));
  throw new ForgeError(OS_ERRORS.absent);
}

export function getContent(vm: Vm, path: string): Buffer {
  const entry = requireEntry(vm, path);
  if (entry.kind === "folder") throw new ForgeError(OS_ERRORS.isFolder);
  if ("content" in entry) return entry.content;
  const files = getFileAccess(vm);
  const content = readDisk(files.root, path);
  checkContent(files, path, content);
  return content;
}

export function setContent(vm: Vm, path: string, content: Buffer): void {
  requireFolder(vm, dirname(path));
  if (isVisible(getFileAccess(vm).root, path) && findEntry(vm, path).kind === "folder")
    throw new ForgeError(OS_ERRORS.isFolder);
  setEntry(vm, path, { kind: "file", content, time: Date.now() });
}

export function opening<Result>({ name }: Location, work: () => Result): Result {
  return inContext(`failed to open file ${quote(name)}`, work);
}

/** Whether a file or a folder is there. */
export function pathExists(vm: Vm, given: string): boolean {
  return inspect(vm, locate(vm, given, "read").path).kind !== "absent";
}

export function readFileBytes(vm: Vm, given: string): Buffer {
  const location = locate(vm, given, "read");
  opening(location, () => requireEntry(vm, location.path));
  const context = `failed to read from ${quote(location.name)}`;
  return inContext(context, () => getContent(vm, location.path));
}

export function readFileText(vm: Vm, given: string): string {
  const content = readFileBytes(vm, given);
  if (isUtf8(content)) return content.toString();
  const { name } = locate(vm, given, "read");
  throw new ForgeError(`failed to read from ${quote(name)}: invalid utf-8 sequence`);
}

/** The file stays in memory. */
export function writeFile(vm: Vm, given: string, content: Buffer | string): void {
  const location = locateWritable(vm, given);
  opening(location, () => setContent(vm, location.path, Buffer.from(content)));
}
