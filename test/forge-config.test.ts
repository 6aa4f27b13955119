import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { fuzz } from "../dist/index.js";
import { CUPEL } from "./client.js";
import { scratch, setEnv } from "./scratch.js";

const SUITES = `pragma solidity ^0.8.0;
contract Door { function knock() public { revert(); } }
contract Strict {
  Door door = new Door();
  /// forge-config: default.invariant.fail-on-revert = true
  function invariant_holds() public {}
}
contract Lenient {
  Door door = new Door();
  /// forge-config: ci.invariant.fail-on-revert = true
  /// forge-config: default.invariant.depth = 3
  function invariant_holds() public {}
  function test_opens() public {}
}`;

function projectOf() {
  setEnv("CUPEL_HOME", scratch());
  const profile = '[profile.default]\nsrc = "."\nchain_id = 5\n';
  return scratch({ "foundry.toml": profile, "Suites.t.sol": SUITES });
}

test("a campaign reads comments by contract and profile, and says what it does not heed", async () => {
  const project = projectOf();
  const run = (contract) => fuzz({ project, contract, config: { workers: 1, testLimit: 100 } });
  const failures = ({ tests }) => tests.filter(({ status }) => status === "solved").length;
  expect(failures(await run("Strict"))).toBe(1);

  const lenient = await run("Lenient");
  expect(failures(lenient)).toBe(0);
  expect(lenient.warnings.join()).toContain("chain_id has no effect");
  expect(lenient.warnings.join()).toContain("invariant.depth has no effect");
});

test.each(["opens", "invariant_"])(
  "cupel test --match %s says that invariants are not run",
  (match) => {
    const { stdout, stderr } = spawnSync(process.execPath, [
      CUPEL,
      "test",
      projectOf(),
      "--match",
      match,
    ]);
    expect(`${stdout}${stderr}`).toContain("invariants are for cupel fuzz");
  },
);
