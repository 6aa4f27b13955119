// Ordinary projects whose tests pass under forge.
import { expect, test } from "vitest";
import { runCli } from "../support/cli.js";
import { copyFixtures } from "../support/fixtures.js";
import { cupelTests } from "../support/forge-run.js";
import { scratch, write } from "../support/scratch.js";

test("a deployment script in setUp serves tests, invariants and campaigns", async () => {
  const cwd = copyFixtures(scratch(), "cases/deploy-script-in-setup");
  expect(await cupelTests(cwd)).toMatchObject([
    { name: "invariant_owner", status: "passed", calls: 200 },
    { name: "test_owner", status: "passed" },
  ]);
  const { code, stdout } = await runCli(["fuzz", ".", "--test-limit", "200", "--workers", "1"], {
    cwd,
  });
  expect(stdout).toContain("invariant_owner: passed");
  expect(code).toBe(0);
});

test("isolate is taken from a comment, and named where a test needs it and does not say", async () => {
  const cwd = copyFixtures(scratch(), "cases/isolate-transient");
  expect(await cupelTests(cwd)).toMatchObject([{ status: "passed" }]);

  write(cwd, {
    "test/Pass.t.sol": `pragma solidity ^0.8.28;
      import {Pass} from "../src/Pass.sol";
      contract InTest {
        Pass pass = new Pass();
        function test_broken() public pure { revert(); }
        /// forge-config: default.isolate = false
        function test_stated() public { pass.enter(); pass.enter(); }
        function test_unstated() public { pass.enter(); pass.enter(); }
      }
      contract InSetUp {
        function setUp() public { Pass pass = new Pass(); pass.enter(); pass.enter(); }
        function test_empty() public {}
      }`,
  });
  const tests = await cupelTests(cwd);
  expect(tests.map(({ status }) => status)).toEqual(Array(4).fill("failed"));
  const hinted = tests.filter(({ hint }) => hint?.includes("isolate = true"));
  expect(hinted.map(({ name }) => name).sort()).toEqual(["setUp", "test_unstated"]);
});
