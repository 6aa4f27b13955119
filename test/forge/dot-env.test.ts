// What `.env` and Foundry's own variables change, with forge as the judge.
import { expect, test } from "vitest";
import { runCli } from "../support/cli.js";
import { forgeSuites } from "../support/forge-run.js";
import { scratch, write } from "../support/scratch.js";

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
  ["FOUNDRY_PROFILE=ci\n", 2],
])("%j is not passed over", async (text, code) => {
  failsUnderForge(text);
  expect(await exitCode()).toBe(code);
});
