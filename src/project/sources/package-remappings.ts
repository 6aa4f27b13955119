import { join } from "node:path";
import { realPath } from "./paths.js";
import { type Remapping, remap } from "./remappings.js";
import type { SourceTree } from "./source-tree.js";

/**
 * For a Foundry project, forge's remapping for each folder of `node_modules` that its own files import
 * without one. Remappings enter a contract's metadata, so they must not depend on which one is built.
 */
export async function packageRemappings(tree: SourceTree): Promise<Remapping[]> {
  const { config, place } = tree;
  const exists = (...path: string[]): boolean => realPath(join(place.root, ...path)) !== undefined;
  if (config.kind !== "foundry" || !exists("node_modules")) return [];
  const folders = new Set<string>();
  for (const { name, text } of await tree.own()) {
    for (const { path } of text.imports) {
      const [folder] = /^[\w@][^/\\]*\//.exec(path) ?? [];
      if (folder && !folders.has(folder) && remap(config.remappings, name, path) === path) {
        if (!exists(folder) && exists("node_modules", path)) folders.add(folder);
      }
    }
  }
  return [...folders]
    .sort()
    .map((prefix) => ({ context: "", prefix, target: `node_modules/${prefix}` }));
}
