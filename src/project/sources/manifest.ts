// What a package's `package.json` says.

import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isRecord } from "../../primitives/json.js";
import { bytesToText } from "../../store/text-file.js";

const MAX_MANIFEST_BYTES = 1024 * 1024;

/** Empty if the folder has none that can be read. */
export function readManifest(folder: string): Record<string, unknown> {
  try {
    const path = join(folder, "package.json");
    const facts = lstatSync(path);
    if (!facts.isFile() || facts.size > MAX_MANIFEST_BYTES) return {};
    const manifest: unknown = JSON.parse(bytesToText(readFileSync(path)));
    return isRecord(manifest) ? manifest : {};
  } catch {
    return {};
  }
}

/**
 * The file that a package's `exports` give for a path in it, both written `./…`. As in Hardhat 3, only
 * the condition `default` counts.
 */
export function resolveExport(exports: unknown, subpath: string): string | undefined {
  if (!isRecord(exports)) return undefined;
  const matches = Object.keys(exports).flatMap((key) => {
    const [before = "", after] = key.endsWith("/") ? [key, ""] : key.split("*");
    if (after === undefined) return key === subpath ? [{ key, rank: Infinity, rest: "" }] : [];
    const fits = subpath.startsWith(before) && subpath.slice(before.length).endsWith(after);
    const rest = subpath.slice(before.length, subpath.length - after.length);
    return fits ? [{ key, rank: before.length + 1 - 1 / key.length, rest }] : [];
  });
  const [best] = matches.sort((a, b) => b.rank - a.rank);
  if (!best) return undefined;
  let target = exports[best.key];
  while (typeof target === "object" && target !== null)
    target = Array.isArray(target) ? target[0] : (target as Record<string, unknown>).default;
  if (typeof target !== "string" || !target.startsWith("./")) return undefined;
  return best.key.endsWith("/") ? target + best.rest : target.split("*").join(best.rest);
}
