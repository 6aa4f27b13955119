import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { evmVersionFor, toSolcSettings } from "../../src/project/compiler/settings.js";
import type { SolcSettings } from "../../src/project/compiler/standard-json.js";
import { forge, scratch } from "../support/scratch.js";

const CONFIG = `[profile.default]
solc = "./solc"
evm_version = "osaka"
revert_strings = "strip"
optimizer = true
optimizer_details = { inliner = true, yul = true }`;

/** What forge gives a compiler that calls itself this version. */
function settingsOfForge(version: string): SolcSettings {
  const root = scratch({ "foundry.toml": CONFIG, "src/A.sol": "contract A {}" });
  const recorder = `#!/bin/sh
case "$*" in
  *--version*) echo "Version: ${version}+commit.00000000.Linux.g++" ;;
  *) cat > "${root}/input.json"; echo {} ;;
esac`;
  writeFileSync(join(root, "solc"), recorder, { mode: 0o755 });
  forge(root, "build", "--offline");
  return JSON.parse(readFileSync(join(root, "input.json"), "utf8")).settings;
}

test
  .skipIf(process.platform === "win32")
  .each(["0.4.21", "0.4.22", "0.5.5", "0.6.0", "0.8.4", "0.8.5"])(
  "solc %s gets the settings that forge gives it",
  (version) => {
    const theirs = settingsOfForge(version);
    const ours = toSolcSettings(version, {
      evmVersion: "osaka",
      revertStrings: "strip",
      optimizer: true,
      optimizerDetails: { inliner: true, yul: true },
    });
    expect([ours.evmVersion, ours.debug]).toEqual([theirs.evmVersion, theirs.debug]);
    expect(ours.optimizer?.details?.inliner).toBe(theirs.optimizer?.details?.inliner);
  },
);

test("an old solc that is told no EVM version keeps its own default", () => {
  expect(["0.5.4", "0.5.5"].map((version) => evmVersionFor(version))).toEqual([
    "byzantium",
    "petersburg",
  ]);
});
