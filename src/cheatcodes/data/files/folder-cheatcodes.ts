import { dirname, join } from "node:path";
import { CupelError } from "../../../primitives/errors.js";
import { isInside } from "../../../project/sources/paths.js";
import type { Vm } from "../../vm.js";
import { ForgeError, inContext, quote, reverting } from "../forge-error.js";
import { isVisible } from "./disk.js";
import { findEntry, getFileAccess, listNames, setEntry } from "./entries.js";
import { refuseUnbuilt } from "./forge-files.js";
import { followLinks, type Location, locate } from "./locate.js";
import { OS_ERRORS, requireEntry, requireFolder } from "./read-write.js";

type DirEntry = [error: string, path: string, depth: bigint, isFolder: boolean, isLink: boolean];

const MAX_LISTED = 100_000;

function readDir(vm: Vm, given: string, maxDepth = 1n, follows = false): DirEntry[] {
  const top = locate(vm, given, "read");
  const listed: DirEntry[] = [];
  const failed = (message: string, name: string, depth: bigint): void => {
    listed.push([message, name, depth, false, false]);
  };
  const isThere = ({ path, name }: Location, depth: bigint): boolean => {
    try {
      return Boolean(requireEntry(vm, path));
    } catch (error) {
      if (!(error instanceof ForgeError)) throw error;
      failed(`IO error for operation on ${name}: ${error.message}`, name, depth);
      return false;
    }
  };
  const add = (name: string, place: string, ancestors: Location[]): void => {
    const depth = BigInt(ancestors.length);
    const isLink = findEntry(vm, place).kind === "link";
    const target = isLink ? followLinks(vm, place) : place;
    const path = follows ? target : place;
    if (!isThere({ path, name }, depth)) return;
    const loop = ancestors.find((ancestor) => ancestor.path === path);
    const isFolder = findEntry(vm, path).kind === "folder";
    if (loop)
      failed(`File system loop found: ${name} points to an ancestor ${loop.name}`, name, depth);
    else listed.push(["", name, depth, isFolder, isLink]);
    if (isFolder && !loop && depth < maxDepth) visit({ path, name }, ancestors);
  };
  const visit = (folder: Location, ancestors: Location[]): void => {
    const isAssumed = !(
      "stats" in findEntry(vm, folder.path) || vm.state.writtenFiles.has(folder.path)
    );
    if (isAssumed) refuseUnbuilt(getFileAccess(vm), folder.path);
    for (const name of listNames(vm, folder.path)) {
      add(join(folder.name, name), join(folder.path, name), [...ancestors, folder]);
      if (listed.length <= MAX_LISTED) continue;
      const message = `vm.readDir finds over ${MAX_LISTED} entries. List a smaller folder, or fewer levels.`;
      throw new CupelError("LIMIT_EXCEEDED", message);
    }
  };
  if (isThere(top, 0n) && findEntry(vm, top.path).kind === "folder") visit(top, []);
  return listed;
}

function createFolder(vm: Vm, path: string): void {
  requireFolder(vm, dirname(path));
  if (findEntry(vm, path).kind !== "absent") throw new ForgeError(OS_ERRORS.exists);
  setEntry(vm, path, { kind: "folder", time: Date.now() });
}

function createFolders(vm: Vm, path: string): void {
  const { root } = getFileAccess(vm);
  if (!isInside(dirname(path), root) && findKind(vm, dirname(path)) !== "file")
    createFolders(vm, dirname(path));
  const kind = findKind(vm, path);
  // Whatever the disk has there, it is a folder afterwards, and the test can write into it.
  if (kind === undefined) setEntry(vm, path, { kind: "folder", time: Date.now() });
  else if (kind !== "folder") createFolder(vm, path);
}

/** Nothing for a path that the test may not see. */
function findKind(vm: Vm, path: string): string | undefined {
  const isKnown = isVisible(getFileAccess(vm).root, path) || vm.state.writtenFiles.has(path);
  return isKnown ? findEntry(vm, path).kind : undefined;
}

function createDir(vm: Vm, given: string, isRecursive: boolean): void {
  const { path, name } = locate(vm, given, "write");
  if (isRecursive && isInside(path, getFileAccess(vm).root)) return;
  const create = isRecursive ? createFolders : createFolder;
  inContext(`failed to create dir ${quote(name)}`, () => create(vm, path));
}

function removeDir(vm: Vm, given: string, isRecursive: boolean): void {
  const { path, name } = locate(vm, given, "write");
  inContext(`failed to remove dir ${quote(name)}`, () => {
    requireFolder(vm, path);
    if (!isRecursive && listNames(vm, path).length > 0) throw new ForgeError(OS_ERRORS.notEmpty);
  });
  setEntry(vm, path, { kind: "absent" });
}

const ENTRIES = "((string,string,uint64,bool,bool)[])";

export const FOLDERS = reverting({
  [`readDir(string)${ENTRIES}`]: readDir,
  [`readDir(string,uint64)${ENTRIES}`]: readDir,
  [`readDir(string,uint64,bool)${ENTRIES}`]: readDir,
  "createDir(string,bool)": createDir,
  "removeDir(string,bool)": removeDir,
});
