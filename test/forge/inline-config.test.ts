import { expect, test } from "vitest";
import { runCli } from "../support/cli.js";
import { cupelTests, forgeSuites } from "../support/forge-run.js";
import { scratch, setEnv } from "../support/scratch.js";

const SUITE = `pragma solidity ^0.8.0;
contract Base {
  /// forge-config: default.fuzz.runs = 2
  function test_inherited(uint) public {}
}
/// forge-config: default.fuzz.runs = 3
contract Suite is Base {
  /*
    contract Decoy is described here, é
  */
  /// forge-config: default.fuzz.runs = 4
  function test_afterBlock(uint) public {}
  /// forge-config: default.fuzz.runs = 1_1 # TOML's comment

  // Another comment stands between.
  /// @notice And a second doc comment.
  function test_apart(uint) public {}
  /**
   * forge-config: default.fuzz = { runs = 6 }
   */
  function test_inBlock(uint) public {}
  // forge-config: default.fuzz.runs = 7
  /* forge-config: default.fuzz.runs = 7 */
  function test_plain(uint) public { "/// forge-config: default.fuzz.runs = 8"; }
  function test_afterString(uint) public {}
  /// forge-config: default.fuzz.runs = 9
  uint variable;
  function test_afterVariable(uint) public {}
}`;

function getProject(suite: string) {
  setEnv("CUPEL_HOME", scratch());
  return scratch({ "foundry.toml": "", "test/Suite.t.sol": suite });
}

test("forge-config comments apply where forge applies them, compiled or from its artifacts", async () => {
  const project = getProject(SUITE);
  const countRuns = async () => {
    const tests = await cupelTests(project, ["--contract", "Suite"]);
    return Object.fromEntries(tests.map(({ name, runs }) => [name, runs]));
  };
  const compiled = await countRuns();
  const { test_results } = forgeSuites(project, ["--mc", "Suite"])["test/Suite.t.sol:Suite"];
  const expected = Object.fromEntries(
    Object.entries(test_results).map(([name, { kind }]) => [name.split("(")[0], kind.Fuzz.runs]),
  );
  expect(expected).toMatchObject({ test_afterBlock: 4, test_apart: 11, test_plain: 3 });
  expect([compiled, await countRuns()]).toEqual([expected, expected]);
});

test("a forge-config comment that is no TOML is refused, as forge refuses it", async () => {
  const project = getProject(SUITE.replace("runs = 4", "runs = four"));
  expect(() => forgeSuites(project, [])).toThrow("Inline config error");
  const { code, stderr } = await runCli(["test", project]);
  expect(stderr).toContain("test/Suite.t.sol:12: the forge-config comments of test_afterBlock");
  expect(code).toBe(2);
});
