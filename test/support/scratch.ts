import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, onTestFinished, vi } from "vitest";
import { foundryBinary } from "../../src/chain/anvil/foundry-binary.js";
import { openProject } from "../../src/project/project.js";

export type Files = Record<string, string | Buffer>;

export function installed(name: string) {
  return realpathSync(fileURLToPath(new URL(`../../node_modules/${name}`, import.meta.url)));
}

export function write(folder: string, files: Files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

// A space and an accent, since users' paths have them.
const root = realpathSync(mkdtempSync(join(tmpdir(), "cupel projé-")));
afterAll(() => rmSync(root, { recursive: true, force: true, maxRetries: 3 }));

/** The one way to make a folder, with these files in it. It lasts until the test file has ended. */
export function scratch(files: Files = {}) {
  const folder = mkdtempSync(join(root, "s"));
  write(folder, files);
  return folder;
}

/** A folder for working files that the tests of a file can share, so that a source is built once. */
export const CUPEL_HOME = scratch();

/** Sets a variable for one test. */
export function setEnv(name: string, value: string) {
  vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

/** Opens a project for one test, with its working files in a scratch folder. */
export async function open(path: string) {
  setEnv("CUPEL_HOME", scratch());
  const project = await openProject(path);
  onTestFinished(() => project.close());
  return project;
}

/** The PATH on which cupel finds no solc but its own. */
export function withoutWarmSolc() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return folders.filter((folder) => folder !== process.env.CUPEL_WARM_SOLC).join(delimiter);
}

/** A program that behaves as a native solc, made of npm's. It logs each compile beside itself. */
export function nativeSolc(folder: string) {
  const path = join(folder, "solc");
  const program = `#!/bin/sh
[ "$1" = --version ] || echo compile >> "$0.log"
exec "${process.env.CUPEL_WARM_SOLC}/solc" "$@"
`;
  writeFileSync(path, program, { mode: 0o755 });
  return path;
}

export function forge(folder: string, ...args: string[]) {
  return execFileSync(foundryBinary("forge"), args, {
    cwd: folder,
    encoding: "utf8",
    stdio: "pipe",
  });
}
