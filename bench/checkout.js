// Someone else's project, copied so that no tool changes it or finds anything built.
import { cpSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { downloadSolc } from "../dist/project/compiler/download.js";
import { downloadedSolcPath, installedCompilers } from "../dist/project/compiler/installed.js";
import { BUNDLED_VERSION } from "../dist/project/compiler/versions.js";
import { installSolc } from "./project.js";

const LEFT_OUT = [".git", ".cupel", "out", "cache", "corpus", "node_modules"];

/** The compiler is fetched now, so that no measured run downloads it. */
export async function copyProject(root, folder, version) {
  const project = mkdtempSync(join(root, "project-"));
  const filter = (path) => path === folder || !LEFT_OUT.includes(basename(path));
  cpSync(folder, project, { recursive: true, filter });
  // Only this file can turn ffi off. Its programs are not to be run.
  rewrite(join(project, "foundry.toml"), /^(\s*ffi\s*=\s*)true/gm, "$1false");
  const builds = (await installedCompilers(project)).filter((solc) => solc.version === version);
  if (builds.some(({ kind }) => kind === "native"))
    console.error(
      `cupel will use your native solc ${version} and forge npm's: do not compare their compiles.`,
    );
  const isAtHand =
    version === BUNDLED_VERSION || builds.some(({ path }) => path === downloadedSolcPath(version));
  if (!isAtHand) await downloadSolc(version, project, {});
  installSolc(project, version);
  return project;
}

export function rewrite(path, pattern, replacement) {
  writeFileSync(path, readFileSync(path, "utf8").replace(pattern, replacement));
}
