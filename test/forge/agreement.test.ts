import { beforeAll, expect, test } from "vitest";
import { copyFixtures } from "../support/fixtures.js";
import { cupelTests, forgeSuites } from "../support/forge-run.js";
import { scratch } from "../support/scratch.js";

const STATUSES = { Success: "passed", Failure: "failed", Skipped: "skipped" };
const ENV = { PASSED: "42" };

const folder = scratch();

let ours = [];
let theirs = [];

// forge goes first, so that cupel runs the very same bytecode and compiles nothing.
beforeAll(async () => {
  copyFixtures(folder, "cheatcodes/forge");
  const suites = forgeSuites(folder, ["-vv"], ENV);
  theirs = Object.entries(suites).flatMap(([id, { test_results }]) =>
    Object.entries(test_results).map(([signature, result]) => ({
      id: `${id.split(":")[1]}.${signature}`,
      status: STATUSES[result.status],
      reason: result.reason,
      logs: result.decoded_logs,
      runs: result.kind.Fuzz?.runs,
    })),
  );
  const tests = await cupelTests(folder, ["--env", "PASSED"], ENV);
  ours = tests.map((result) => ({ ...result, id: `${result.contract}.${result.signature}` }));
});

function column(results, field, wanted = () => true) {
  return Object.fromEntries(results.filter(wanted).map((result) => [result.id, result[field]]));
}

test("every verdict is forge's", () => {
  expect(column(ours, "status")).toEqual(column(theirs, "status"));
});

test("the tests that fail are those that were written to", () => {
  const failed = ours.filter(({ status }) => status === "failed").map(({ id }) => id);
  const meant = ours.filter(({ name }) => /_fails$|^setUp$/.test(name)).map(({ id }) => id);
  expect(failed).toEqual(meant);
  expect(failed.length).toBeGreaterThan(60);
});

test("what the tests print is what they print under forge", () => {
  expect(column(ours, "logs")).toEqual(column(theirs, "logs"));
});

test("a failed assertion is worded as forge words it", () => {
  const isWorded = ({ id }) => /^Asserts.*_fails/.test(id) && !/failedSlot|assume/.test(id);
  expect(column(ours, "reason", isWorded)).toEqual(column(theirs, "reason", isWorded));
});

test("a bare selector of an error with arguments is told of expectPartialRevert", () => {
  const { reason } = ours.find(({ name }) => name === "test_selectorWithArguments_fails");
  expect(reason).toMatch(/Short\(5\).*expectPartialRevert/);
});

test("foundry.toml and a forge-config comment set the number of runs", () => {
  const passed = ({ status, runs }) => status === "passed" && runs !== undefined;
  expect(column(ours, "runs", passed)).toEqual(column(theirs, "runs", passed));
});

test("a counterexample is the smallest", () => {
  const { counterexample } = ours.find(({ name }) => name === "testFuzz_small_fails");
  expect(counterexample.args).toEqual({ x: "1000", list: ["0", "0"] });
});
