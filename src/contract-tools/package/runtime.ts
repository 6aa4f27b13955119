import { createHash } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import { join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { createTar } from "nanotar";
import { shipped } from "../../primitives/shipped.js";

export type Runtime = {
  /** In the package. It changes with the content, or npm would keep an earlier copy. */
  path: string;
  archive: Uint8Array;
  engines: Record<string, string>;
  devDependencies: Record<string, string>;
};

/** This very copy of cupel as an npm tarball, since no registry has it. */
export async function packRuntime(): Promise<Runtime> {
  const dist = fileURLToPath(shipped(""));
  const own = JSON.parse(await readFile(join(dist, "..", "package.json"), "utf8"));
  // Anvil, an optional dependency, is left out: a server for one contract uses the user's node.
  const { name, version, license, type, engines, dependencies } = own;
  const exports = { "./serve": "./dist/cli/serve-package.js" };
  const manifest = { name, version, license, type, engines, exports, dependencies };

  const files = new Map<string, Uint8Array>();
  files.set("package/package.json", Buffer.from(JSON.stringify(manifest, undefined, 2)));
  files.set("package/LICENSE", await readFile(join(dist, "..", "LICENSE")));
  for (const path of (await readdir(dist, { recursive: true })).sort()) {
    if (!/\.(js|d\.ts|wasm|css)$/.test(path)) continue;
    files.set(`package/dist/${path.replaceAll(sep, "/")}`, await readFile(join(dist, path)));
  }
  const entries = [...files].map(([name, data]) => ({ name, data }));
  // Without dates, the same files give the same bytes.
  const archive = gzipSync(createTar(entries, { attrs: { mode: "644", mtime: 0 } }));
  const digest = createHash("sha256").update(archive).digest("hex").slice(0, 8);
  const { typescript, "@types/node": nodeTypes } = own.devDependencies;
  const devDependencies = { "@types/node": nodeTypes, typescript };
  return { path: `vendor/cupel-${version}-${digest}.tgz`, archive, engines, devDependencies };
}
