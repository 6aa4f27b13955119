import { isUtf8 } from "node:buffer";
import { basename, dirname, join } from "node:path";
import type { AbiValue } from "../../../abi/abi-type.js";
import { bytesToHex, type Hex, hexToBuffer } from "../../../primitives/bytes.js";
import { getOrInsert } from "../../../primitives/get-or-insert.js";
import type { Vm } from "../../vm.js";
import { ForgeError, inContext, quote, reverting } from "../forge-error.js";
import { readDiskLink } from "./disk.js";
import { findEntry, getFileAccess, setEntry } from "./entries.js";
import { followLinks, locate, locateWritable } from "./locate.js";
import {
  getContent,
  inspect,
  OS_ERRORS,
  opening,
  pathExists,
  readFileBytes,
  readFileText,
  requireEntry,
  setContent,
  writeFile,
} from "./read-write.js";

type OpenFile = { content: Buffer; offset: number };

const openFiles = new WeakMap<Vm, { transaction: number; files: Map<string, OpenFile> }>();

/** Those that `readLine` has opened. As in forge, they are closed when the transaction ends. */
function getOpenFiles(vm: Vm): Map<string, OpenFile> {
  vm.change();
  if (openFiles.get(vm)?.transaction !== vm.transaction) openFiles.delete(vm);
  return getOrInsert(openFiles, vm, () => ({ transaction: vm.transaction, files: new Map() }))
    .files;
}

function readLine(vm: Vm, given: string): string {
  const location = locate(vm, given, "read");
  const { path } = location;
  const file = getOrInsert(getOpenFiles(vm), path, () => {
    opening(location, () => requireEntry(vm, path));
    return { content: getContent(vm, path), offset: 0 };
  });
  const written = vm.state.writtenFiles.get(path);
  if (written?.kind === "file") file.content = written.content;
  const end = file.content.indexOf("\n", file.offset) + 1 || file.content.length;
  const line = file.content.subarray(file.offset, end);
  file.offset += line.length;
  if (!isUtf8(line)) throw new ForgeError("stream did not contain valid UTF-8");
  return line.toString().replace(/\r?\n$/, "");
}

function writeLine(vm: Vm, given: string, line: string): void {
  const location = locateWritable(vm, given);
  const { path } = location;
  opening(location, () => {
    const before = findEntry(vm, path).kind === "absent" ? [] : [getContent(vm, path)];
    setContent(vm, path, Buffer.concat([...before, Buffer.from(`${line}\n`)]));
  });
}

function copyFile(vm: Vm, source: string, target: string): bigint {
  const from = locate(vm, source, "read");
  const to = locateWritable(vm, target);
  return inContext(`failed to copy from ${quote(from.name)} to ${quote(to.name)}`, () => {
    if (requireEntry(vm, from.path).kind === "folder")
      throw new ForgeError(
        "the source path is neither a regular file nor a symlink to a regular file",
      );
    // forge empties the target before it reads the source.
    const content = from.path === to.path ? Buffer.alloc(0) : getContent(vm, from.path);
    setContent(vm, to.path, content);
    return BigInt(content.length);
  });
}

function removeFile(vm: Vm, given: string): void {
  const { path, name } = locateWritable(vm, given);
  getOpenFiles(vm).delete(path);
  inContext(`failed to remove file ${quote(name)}`, () => {
    if (requireEntry(vm, path).kind === "folder") throw new ForgeError(OS_ERRORS.isFolder);
  });
  setEntry(vm, path, { kind: "absent" });
}

/** forge follows the link first, so this works only on a link that leads nowhere. */
function readLink(vm: Vm, given: string): string {
  const { name } = locate(vm, given, "read");
  const { root } = getFileAccess(vm);
  const path = name === root ? root : join(followLinks(vm, dirname(name)), basename(name));
  return inContext(`failed to read from ${quote(name)}`, () => {
    if (requireEntry(vm, path).kind !== "link") throw new ForgeError(OS_ERRORS.invalid);
    return readDiskLink(root, path);
  });
}

function fsMetadata(vm: Vm, given: string): AbiValue {
  const entry = requireEntry(vm, locate(vm, given, "read").path);
  const isFolder = entry.kind === "folder";
  const toSeconds = (time: number): bigint => BigInt(Math.max(0, Math.floor(time / 1000)));
  if ("stats" in entry) {
    const { size, mode, mtimeMs, atimeMs, birthtimeMs } = entry.stats;
    const times = [mtimeMs, atimeMs, birthtimeMs].map(toSeconds);
    return [isFolder, false, BigInt(size), (mode & 0o222) === 0, ...times];
  }
  const size = entry.kind === "file" ? entry.content.length : 0;
  return [isFolder, false, BigInt(size), false, ...Array(3).fill(toSeconds(entry.time))];
}

function isOfKind(kind: "file" | "folder"): (vm: Vm, given: string) => boolean {
  return (vm, given) => inspect(vm, locate(vm, given, "read").path).kind === kind;
}

export const FILES = reverting({
  "projectRoot()(string)": (vm) => getFileAccess(vm).root,
  "exists(string)(bool)": pathExists,
  "isFile(string)(bool)": isOfKind("file"),
  "isDir(string)(bool)": isOfKind("folder"),
  "fsMetadata(string)((bool,bool,uint256,bool,uint256,uint256,uint256))": fsMetadata,
  "readFile(string)(string)": readFileText,
  "readFileBinary(string)(bytes)": (vm, path: string) => bytesToHex(readFileBytes(vm, path)),
  "readLine(string)(string)": readLine,
  "closeFile(string)": (vm, path: string) => {
    getOpenFiles(vm).delete(locate(vm, path, "read").path);
  },
  "readLink(string)(string)": readLink,
  "writeFile(string,string)": writeFile,
  "writeFileBinary(string,bytes)": (vm, path: string, data: Hex) =>
    writeFile(vm, path, hexToBuffer(data)),
  "writeLine(string,string)": writeLine,
  "copyFile(string,string)(uint64)": copyFile,
  "removeFile(string)": removeFile,
});
