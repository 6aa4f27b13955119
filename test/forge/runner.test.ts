import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { runCli } from "../support/cli.js";
import { copyFixtures } from "../support/fixtures.js";
import { cupelTests, forgeSuites } from "../support/forge-run.js";
import { scratch } from "../support/scratch.js";

const STATUSES = { Success: "passed", Failure: "failed", Skipped: "skipped" };
/** forge fails these. cupel cannot tell, or has nothing to call. */
const NO_VERDICT = {
  "Rejecting.invariant_empty()": "error",
  "Targetless.invariant_empty()": "error",
};

const [folder, reports] = [scratch(), scratch()];

let theirs = {};
let ours = {};
let run: { code: number; report; newFiles: string[] };

function listForges(flags: string[], env = {}) {
  return Object.entries(forgeSuites(folder, flags, env)).flatMap(([id, { test_results }]) =>
    Object.entries(test_results).map(([name, result]) => [`${id.split(":")[1]}.${name}`, result]),
  );
}

function byId(tests) {
  return Object.fromEntries(tests.map((one) => [`${one.contract}.${one.signature}`, one]));
}

function mapValues(record: object, read) {
  return Object.fromEntries(Object.entries(record).map(([id, one]) => [id, read(one)]));
}

// forge goes first, so that cupel compiles nothing.
beforeAll(async () => {
  copyFixtures(folder, "runner");
  theirs = Object.fromEntries(listForges([]));
  const before = readdirSync(folder);
  const files = ["--junit", join(reports, "junit.xml"), "--sarif", join(reports, "cupel.sarif")];
  const flags = ["--json", "--seed", "1", "--threads", "3", ...files];
  const { code, stdout } = await runCli(["test", ...flags], { cwd: folder });
  const newFiles = readdirSync(folder).filter((name) => !before.includes(name));
  run = { code, report: JSON.parse(stdout), newFiles };
  ours = byId(run.report.tests);
}, 120_000);

test("invariants, tables and wrongly declared functions get forge's verdicts", () => {
  const expected = mapValues(theirs, ({ status }) => STATUSES[status]);
  expect(Object.keys(NO_VERDICT).map((id) => expected[id])).toEqual(["failed", "failed"]);
  expect(mapValues(ours, ({ status }) => status)).toEqual({ ...expected, ...NO_VERDICT });
  expect(run.code).toBe(1);
});

test("an invariant gets as many calls as forge makes, and leaves no file", () => {
  const id = "Counting.invariant_holds()";
  expect(ours[id].calls).toBe(theirs[id].kind.Invariant.calls);
  expect(ours["Counting.invariant_greatest()"].value).toBe("20");
  expect(run.newFiles.filter((name) => name !== ".cupel")).toEqual([]);
});

test.each([
  ["Counting.invariant_small()", "three", 3],
  ["Asserting.invariant_empty()", "Asserter.add reverted", 3],
  ["Reverting.invariant_strict()", "Door.knock reverted: once, and fail_on_revert is on", 2],
  ["Misplaced.invariant_assumes()", "vm.assume does not hold", 3],
  ["Misplaced.invariant_skips()", "vm.skip was called", 3],
  ["Waiting.invariant_sameTime()", "clock moved", 1],
  ["Ending.invariant_empty()", "afterInvariant reverted: full", 20],
])("%s is shown with its cause and its shortest sequence", (id, cause, length) => {
  const { reason, sequence, stack } = ours[id];
  expect(reason).toContain(cause);
  expect(sequence).toHaveLength(length);
  expect(stack[0].path).toBe(ours[id].path);
});

test("a failure that only failed() tells is shrunk like any other", () => {
  expect(ours["LegacyInvariants.invariant_asked()"].sequence).toHaveLength(3);
  expect(ours["Legacy.test_askedInput(uint256)"].counterexample.args).toEqual({ amount: "10" });
});

test("a sequence that overwrites the test contract is named as the cause", () => {
  expect(ours["Replaced.invariant_empty()"].reason).toContain("replaced the test contract's code");
});

test("a table's failing row is its counterexample, and a misspelt setUp is noted", () => {
  expect(ours["Tables.table_second(uint256)"].counterexample.args).toEqual({ amount: "2" });
  expect(run.report.notes).toContain("Misspelt.setup() is not called. Did you mean setUp()?");
});

test("a seed gives the same results in the same order on one thread", async () => {
  const flags = ["--seed", "1", "--threads", "1", "--mc", "Reverting|Tables"];
  const expected = run.report.tests.filter(({ contract }) => /Reverting|Tables/.test(contract));
  expect(await cupelTests(folder, flags)).toEqual(expected);
});

test("JUnit and SARIF have each failure", () => {
  const { tests, failed, errors } = run.report;
  expect(readFileSync(join(reports, "junit.xml"), "utf8")).toContain(
    `name="cupel test" tests="${tests.length}" failures="${failed}" errors="${errors}"`,
  );
  const { results } = JSON.parse(readFileSync(join(reports, "cupel.sarif"), "utf8")).runs[0];
  expect(results).toHaveLength(failed);
  const { message, locations } = results.find((one) => one.message.text.includes("three"));
  expect(message.text).toContain("Counter.add()");
  expect(locations[0].physicalLocation.region.startLine).toBe(35);
});

test.each([
  [["--nmp", "*/Inv*", "--mt", "\\(address\\)$|(?P<kind>_s[[:lower:]]+d)\\(\\)\\z"], {}],
  [["--mp", "test/unit/*"], { FOUNDRY_MATCH_CONTRACT: "(?i)^leg", FOUNDRY_NO_MATCH_TEST: "asked" }],
  [["--mt", "test_"], { FOUNDRY_MATCH_TEST: "table", FOUNDRY_NO_MATCH_CONTRACT: "Two|Over|With" }],
])("%j with %j chooses the tests that forge chooses", async (flags, env) => {
  const expected = listForges(flags, env).map(([id]) => id);
  expect(expected.length).toBeGreaterThan(1);
  expect(Object.keys(byId(await cupelTests(folder, flags, env))).sort()).toEqual(expected.sort());
});

test("when a key leaves no test, the error names it", async () => {
  const { code, stderr } = await runCli(["test", "--contract", "Slow"], { cwd: folder });
  expect(stderr).toContain(`No test is left by Foundry's no_match_path "test/slow/**"`);
  expect(code).toBe(2);
});
