// From the path that a test gives to the place that it names, if `fs_permissions` grants it.

import { dirname, isAbsolute, join, parse, relative, resolve, sep } from "node:path";
import { CupelError } from "../../../primitives/errors.js";
import { sanitize } from "../../../primitives/sanitize.js";
import { isInside } from "../../../project/sources/paths.js";
import type { Vm } from "../../vm.js";
import type { Access } from "../file-access.js";
import { ForgeError } from "../forge-error.js";
import { describePath, isVisible, readDiskLink, refusal, spellAsDisk } from "./disk.js";
import { findEntry, getFileAccess } from "./entries.js";

export type Location = {
  /** With every link followed. */
  path: string;
  /** As forge names it: the same if something is there, and else with no link followed. */
  name: string;
};

const MAX_LINKS = 40;
const MAX_PATH_LENGTH = 4096;
const MAX_PATH_NAMES = 256;
const SEPARATOR = sep === "/" ? "/" : /[\\/]/;

function tooLong(): CupelError {
  const message = `The code uses a path of over ${MAX_PATH_LENGTH} characters or ${MAX_PATH_NAMES} names. Shorten it.`;
  return new CupelError("LIMIT_EXCEEDED", message);
}

/** Follows links, but asks the disk nothing about a path that a test may not see. */
function walk(vm: Vm, given: string): { path: string; leadsOut: boolean } {
  const { root } = getFileAccess(vm);
  let path = root;
  let links = 0;
  let steps = 0;
  const enter = (text: string): void => {
    const top = isAbsolute(text) ? parse(text).root : "";
    if (top) path = top;
    for (const name of text.slice(top.length).split(SEPARATOR)) {
      if (++steps > MAX_PATH_NAMES) throw tooLong();
      path = join(path, name);
      const entry = isVisible(root, path) ? findEntry(vm, path) : undefined;
      if (entry?.kind === "link") follow();
      else if (entry && "stats" in entry) path = spellAsDisk(root, path);
    }
  };
  const follow = (): void => {
    if (++links > MAX_LINKS)
      throw refusal(`The link ${describePath(root, path)} leads in a circle. Remove it.`);
    const target = readDiskLink(root, path);
    path = dirname(path);
    enter(target);
  };
  enter(given);
  return { path, leadsOut: links > 0 && !isVisible(root, path) };
}

/** The permissions with the longest path decide. */
function isGranted(vm: Vm, path: string, access: Access): boolean {
  const fitting = getFileAccess(vm)
    .permissions.map(({ path, grants }) => ({ folder: walk(vm, path).path, grants }))
    .filter(({ folder }) => isInside(folder, path));
  const longest = Math.max(...fitting.map(({ folder }) => folder.length));
  return fitting.some(({ folder, grants }) => folder.length === longest && grants.includes(access));
}

function linkLeadsOut(given: string): CupelError {
  return refusal(
    `The code uses ${sanitize(given, 200)}, where a link leads out of the project or to a dotfile, and cupel follows no such link. Put a copy in its place, or run this with forge.`,
  );
}

/** Where a path leads, whatever `fs_permissions` says. */
export function followLinks(vm: Vm, given: string): string {
  const { path, leadsOut } = walk(vm, given);
  if (leadsOut) throw linkLeadsOut(describePath(getFileAccess(vm).root, given));
  return path;
}

export function locate(vm: Vm, given: string, access: Access): Location {
  const { root } = getFileAccess(vm);
  if (given.length > MAX_PATH_LENGTH) throw tooLong();
  const { path, leadsOut } = walk(vm, given);
  const written = resolve(root, given);
  if (leadsOut && [path, written].some((one) => isGranted(vm, one, access)))
    throw linkLeadsOut(given);
  const isThere = isVisible(root, path) && findEntry(vm, path).kind !== "absent";
  const name = isThere ? path : written;
  if (!isGranted(vm, name, access)) {
    const shown = isInside(root, name) ? relative(root, name) : given;
    throw new ForgeError(
      `the path ${shown} is not allowed to be accessed for ${access} operations`,
    );
  }
  if (isThere) return { path, name };
  // Without its `..`, the path may name something after all.
  return written === given ? { path, name } : locate(vm, written, access);
}

/** For a file to be written or removed. */
export function locateWritable(vm: Vm, given: string): Location {
  const location = locate(vm, given, "write");
  const config = join(getFileAccess(vm).root, "foundry.toml");
  if (isInside(location.name.toLowerCase(), config.toLowerCase()))
    throw new ForgeError("access to `foundry.toml` is not allowed");
  return location;
}
