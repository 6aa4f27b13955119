// A Foundry project in a temporary folder, which both fuzzers work on.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import solc from "solc";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const UNISWAP = here("../node_modules/@uniswap/v4-core");

export function layOutProject(root) {
  cpSync(here("workloads"), root, { recursive: true });
  cpSync(join(UNISWAP, "src"), join(root, "lib/v4-core/src"), { recursive: true });

  const { bytecode } = getArtifact(UNISWAP, "PoolManager.sol", "PoolManager");
  const constant = `bytes constant POOL_MANAGER_CODE = hex"${bytecode.object.slice(2)}";`;
  const header = "// SPDX-License-Identifier: BUSL-1.1\npragma solidity ^0.8.24;";
  writeFileSync(join(root, "lib/v4-core/PoolManagerCode.sol"), `${header}\n${constant}\n`);
  installSolc(root);
}

/** Writes `solc`, a script through which forge uses npm's compiler. */
export function installSolc(root) {
  // forge asks for the version on every run, which must not cost it the compiler's start.
  const version = solc.version().replace(".Emscripten.clang", "");
  const shim = `#!/bin/sh
if [ "$1" = --version ]; then echo "Version: ${version}"; exit; fi
exec ${quoted(process.execPath)} ${quoted(here("solc-shim.js"))}
`;
  writeFileSync(join(root, "solc"), shim, { mode: 0o755 });
}

export function getArtifact(root, file, contract) {
  return JSON.parse(readFileSync(join(root, "out", file, `${contract}.json`), "utf8"));
}

export function quoted(path) {
  return `'${path.replaceAll("'", "'\\''")}'`;
}
