// Replaces the built entry of each worker thread by one file with all of our code that it imports.
// Finding and linking some 170 modules was most of the time that a thread took to start.
import { readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { build } from "esbuild";

/** Modules find shipped files and the manifest from their own URL, which a bundle must keep. */
const LOCATOR = join("src", "primitives", "shipped.js");

const isEntry = (path) => /^serveMethods\b/m.test(readFileSync(path, "utf8"));

export async function bundleThreads(sources) {
  for (const entry of sources.filter(isEntry)) {
    const locator = relative(dirname(entry), LOCATOR).replaceAll(sep, "/");
    await build({
      entryPoints: [entry],
      outbase: "src",
      outdir: "dist",
      bundle: true,
      format: "esm",
      platform: "node",
      packages: "external",
      define: { "import.meta.url": "locatorUrl" },
      banner: { js: `const locatorUrl = new URL("./${locator}", import.meta.url).href;` },
    });
  }
}
