// Bundles the scripts and the style of the HTML pages, each of which is then inlined in its page.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { build } from "esbuild";

const SOURCE = "src/report/browser";
const TARGET = "dist/report/browser";
const LIBRARIES = ["prismjs", "uplot"];

function getLicence(library) {
  const folder = dirname(createRequire(import.meta.url).resolve(`${library}/package.json`));
  const text = readFileSync(join(folder, "LICENSE"), "utf8").replaceAll("\r", "").trim();
  return `/*! ${library}\n\n${text}\n*/\n`;
}

export async function bundlePages() {
  const pages = readdirSync(SOURCE).filter((name) => name.endsWith("-page.ts"));
  const { outputFiles, metafile } = await build({
    entryPoints: [...pages, "styles/page.css"].map((name) => join(SOURCE, name)),
    entryNames: "[name]",
    outdir: TARGET,
    bundle: true,
    minify: true,
    target: ["chrome123", "firefox120", "safari17.5"],
    legalComments: "none",
    metafile: true,
    write: false,
  });
  mkdirSync(TARGET, { recursive: true });
  for (const { path, text } of outputFiles) {
    const inputs = Object.keys(metafile.outputs[`${TARGET}/${basename(path)}`].inputs);
    const used = LIBRARIES.filter((name) => inputs.some((input) => input.includes(`/${name}/`)));
    const content = used.map(getLicence).join("") + text;
    if (/<!--|<\/(script|style)/i.test(content)) throw new Error(`${path} cannot be inlined.`);
    writeFileSync(path, content);
  }
}
