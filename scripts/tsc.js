// The native TypeScript compiler. The `tsc` on npm's PATH may be version 6, which is here for its API.
import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";
import { join } from "node:path";

const TSC = join(createRequire(import.meta.url).resolve("typescript/package.json"), "../bin/tsc");

/** Gives the compiler's complaints, and nothing if it has none. */
export function tsc(cwd, ...args) {
  const run = spawnSync(process.execPath, [TSC, ...args], { cwd, encoding: "utf8" });
  return run.status === 0 ? "" : run.stdout + run.stderr || `tsc ended with ${run.signal}.`;
}
