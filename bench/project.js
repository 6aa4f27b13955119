// A Foundry project in a temporary folder, which both fuzzers work on.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { downloadedSolcPath } from "../dist/project/compiler/installed.js";
import { BUNDLED_VERSION } from "../dist/project/compiler/versions.js";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
export const UNISWAP = here("../node_modules/@uniswap/v4-core");

export function layOutProject(root) {
  cpSync(here("workloads"), root, { recursive: true });
  cpSync(join(UNISWAP, "src"), join(root, "lib/v4-core/src"), { recursive: true });

  const { bytecode } = getArtifact(UNISWAP, "PoolManager.sol", "PoolManager");
  const constant = `bytes constant POOL_MANAGER_CODE = hex"${bytecode.object.slice(2)}";`;
  const header = "// SPDX-License-Identifier: BUSL-1.1\npragma solidity ^0.8.24;";
  writeFileSync(join(root, "lib/v4-core/PoolManagerCode.sol"), `${header}\n${constant}\n`);
  installSolc(root);
}

/** Writes `solc`, a script through which forge uses npm's compiler: the bundled one, or a downloaded one. */
export function installSolc(root, version = BUNDLED_VERSION) {
  const isBundled = version === BUNDLED_VERSION;
  const soljson = isBundled ? here("../node_modules/solc/soljson.js") : downloadedSolcPath(version);
  // forge asks for the version on every run, which must not cost it the compiler's start.
  const shim = `#!/bin/sh
if [ "$1" = --version ]; then echo "Version: ${version}+commit.00000000"; exit; fi
exec ${[process.execPath, "--stack-size=7000", here("solc-shim.js"), soljson].map(quoted).join(" ")}
`;
  writeFileSync(join(root, "solc"), shim, { mode: 0o755 });
}

export function getArtifact(root, file, contract) {
  return JSON.parse(readFileSync(join(root, "out", file, `${contract}.json`), "utf8"));
}

export function quoted(path) {
  return `'${path.replaceAll("'", "'\\''")}'`;
}
