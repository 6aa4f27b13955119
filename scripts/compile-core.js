// Compiles the engine's core, src/evm/core, from AssemblyScript to WebAssembly.
import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import asc from "assemblyscript/asc";

// AssemblyScript's `@inline` on a function is not TypeScript, and no formatter or linter reads it.
// The sources have it as the last line of the doc comment, and here it moves out of the comment.
function readSource(name, folder) {
  const path = resolve(folder, name);
  if (!existsSync(path)) return null;
  return readFileSync(path, "utf8").replace(/@inline(\s*\*\/)/g, "$1 @inline");
}

export async function compileCore() {
  const options = [
    ["--outFile", "dist/evm/core.wasm"],
    ["--optimizeLevel", "3", "--shrinkLevel", "0", "--noAssert"],
    ["--runtime", "stub", "--use", "abort="],
    ["--enable", "simd"],
    ["--importMemory", "--exportTable"],
    // Keeps the functions' names, for profiles.
    ["--debug"],
  ];
  const { error } = await asc.main(["src/evm/core/index.ts", ...options.flat()], {
    readFile: readSource,
    stdout: process.stderr,
    stderr: process.stderr,
  });
  if (error) process.exit(1);
}
