// What `.env` and Foundry's own variables change, with forge as the judge.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ForgeConfig } from "../../src/fuzz/config/forge.js";
import { readConfig } from "../../src/project/config/read-config.js";
import { formatRemapping } from "../../src/project/sources/remappings.js";
import { runCli } from "../support/cli.js";
import { forgeSuites } from "../support/forge-run.js";
import { forge, scratch, write } from "../support/scratch.js";

const project = scratch({
  "foundry.toml": "[profile.default]\n[profile.ci]\nchain_id = 5\n",
  "test/Env.t.sol": `pragma solidity ^0.8.0;
    interface Vm { function envOr(string calldata, bool) external view returns (bool); }
    contract Env {
      function test_off() public view {
        require(!Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D).envOr("BUG", false));
        require(block.chainid != 5);
      }
    }`,
});

async function exitCode(...flags: string[]) {
  return (await runCli(["test", project, ...flags])).code;
}

function failsUnderForge(text: string) {
  write(project, { ".env": text });
  const results = forgeSuites(project, [])["test/Env.t.sol:Env"].test_results;
  expect(results["test_off()"].status).toBe("Failure");
}

test.each([
  ["A=1\n  \nBUG=true\n", 1],
  ["export \tBUG = 'true' # why\n", 1],
  ["BUG=true\nBUG=false\n", 1],
  [`A=true\nBUG=$\{A}\n`, 2],
])("%j sets the variable, and passing it by name exits with %i", async (text, code) => {
  failsUnderForge(text);
  expect(await Promise.all([exitCode(), exitCode("--env", "BUG")])).toEqual([2, code]);
});

test.each([
  ["FOUNDRY_CHAIN_ID=5\n", 1],
  ["FOUNDRY_PROFILE=ci\n", 1],
  [`A=5\nFOUNDRY_CHAIN_ID=$\{A}\n`, 2],
])("%j is not passed over", async (text, code) => {
  failsUnderForge(text);
  expect(await exitCode()).toBe(code);
});

const TOML = `[profile.default]
  fuzz.runs = 1
  remappings = ["a/=old/", "z/=z/"]
  [profile.ci]
  via_ir = true
  [fuzz]
  runs = 2
  [rpc_endpoints]
  My-Net = "x"`;

test.each([
  "",
  "FOUNDRY_PROFILE=ci\r\nfoundry_optimizer_runs=7\r\nFOUNDRY_SOLC_VERSION=0.8.19",
  `FOUNDRY_SKIP=["a","b*"]\nFOUNDRY_RPC_ENDPOINTS='{ b = "y, z" }'\nFOUNDRY_FUZZ={runs=9}`,
  'FOUNDRY_REMAPPINGS="a/=b/\nFOUNDRY_VIA_IR=true/"\nDAPP_TEST_FUZZ_RUNS=4\nDAPP_BUILD_OPTIMIZE=1',
  "FOUNDRY_INVARIANT_RUNS=3 # few\nDAPP_VIA_IR=false\nFOUNDRY_VIA_IR=true",
])("%j gives the settings that forge has", async (text) => {
  const root = scratch({ "foundry.toml": TOML, ".env": text });
  const theirs = JSON.parse(forge(root, "config", "--json"));
  const { settings, skip, remappings } = await readConfig(root, root);
  const config = await ForgeConfig.read({ root, reach: root });
  expect(theirs).toMatchObject({
    via_ir: settings.viaIR,
    optimizer: settings.optimizer ?? false,
    optimizer_runs: settings.runs,
    solc: settings.version ?? null,
    skip,
    remappings: remappings.map(formatRemapping),
    fuzz: { runs: config.value("fuzz.runs", Number) },
    invariant: { runs: config.value("invariant.runs", Number) },
  });
  expect(theirs.rpc_endpoints).toMatchObject(config.value("rpc_endpoints", Object));
});

test.each([
  ["FOUNDRY_VIA_IR=1", "FOUNDRY_VIA_IR must be true or false"],
  ["FOUNDRY_SKIP=a", "FOUNDRY_SKIP must be a list"],
  ["# a\nA=b c\nFOUNDRY_VIA_IR=true", "forge cannot parse line 2 of .env"],
  ["FOUNDRY_PROFILE=$KEY", ".env computes FOUNDRY_PROFILE"],
])("%j stops a build", async (text, message) => {
  const root = scratch({ "foundry.toml": "", ".env": text });
  await expect(readConfig(root, root)).rejects.toThrow(message);
});

test("a .env that cannot be read leaves no verdict, and a note on builds", async () => {
  const root = scratch({ "foundry.toml": "" });
  symlinkSync(join(scratch({ env: "FOUNDRY_CHAIN_ID=5" }), "env"), join(root, ".env"));
  const config = await ForgeConfig.read({ root, reach: root });
  expect(config.findUnsupported()).toContain(".env cannot be read");
  expect((await readConfig(root, root)).notes.join()).toContain(".env cannot be read");
});
