import { beforeAll, expect, test } from "vitest";
import { copyFixtures } from "../support/fixtures.js";
import { cupelTests, forgeSuites } from "../support/forge-run.js";
import { scratch } from "../support/scratch.js";

/** forge gives these arguments that are no members, or need not try every fixture. */
const NOT_FORGES = "Namesakes|EveryFixture|Suite";

const folder = scratch();

let ours = {};
let theirs = {};

beforeAll(async () => {
  copyFixtures(folder, "test-inputs");
  const suites = forgeSuites(folder, ["-vv", "--nmc", NOT_FORGES]);
  theirs = Object.fromEntries(
    Object.entries(suites).flatMap(([id, { test_results }]) =>
      Object.entries(test_results).map(([signature, result]) => [
        `${id.split(":")[1]}.${signature.split("(")[0]}`,
        result,
      ]),
    ),
  );
  const tests = await cupelTests(folder, ["--match", "^(?!Suite\\.)\\w+\\."]);
  ours = Object.fromEntries(tests.map((one) => [`${one.contract}.${one.name}`, one]));
});

test("the tests that fail are those that were written to, as under forge", () => {
  expect(Object.keys(theirs).length).toBeGreaterThan(10);
  for (const [id, { status }] of Object.entries(ours))
    expect([id, status]).toEqual([id, id.endsWith("_fails") ? "failed" : "passed"]);
  for (const [id, { status }] of Object.entries(theirs))
    expect([id, ours[id].status]).toEqual([id, status === "Success" ? "passed" : "failed"]);
});

test("a seed gives forge's random values, and a bad request forge's error", () => {
  const plain = Object.entries(theirs).filter(([, { kind }]) => kind.Unit);
  for (const [id, { decoded_logs, reason }] of plain) {
    const { logs, reason: ourReason = null } = ours[id];
    expect([id, logs, ourReason]).toEqual([id, decoded_logs, reason]);
  }
  expect(ours["Values.test_eachKind"].logs).toHaveLength(13);
});

test("a comment's seed holds against --seed", async () => {
  const [{ logs }] = await cupelTests(folder, ["--match", "test_ownSeed", "--seed", "1"]);
  expect(logs.at(-1)).toBe(theirs["Pinned.test_ownSeed"].decoded_logs.at(-1));
});

test("a counterexample draws the values on which it failed", () => {
  expect(ours["Values.testFuzz_eachRunDrawsAnew_fails"].reason).toBe("three");
});

test("enums of one name each get all of their own members", () => {
  const { counterexample } = ours["Namesakes.testFuzz_last_fails"];
  expect(counterexample.args).toEqual({ narrow: "1", wide: "4" });
});

test("every fixture is tried, however few the runs, and whatever vm.assume discards", () => {
  expect(ours["EveryFixture.testFuzz_last_fails"]).toMatchObject({ reason: "last", runs: 300 });
});

test("without fail_on_revert, the search goes past another contract's reverts", () => {
  const { counterexample } = ours["Lenient.testFuzz_ownRevert_fails"];
  expect(counterexample.args).toEqual({ x: "1000" });
});

test("the case enum-arguments passes", async () => {
  const tests = await cupelTests(copyFixtures(scratch(), "cases/enum-arguments"));
  expect(tests.map(({ status, runs }) => [status, runs])).toEqual([
    ["passed", 256],
    ["passed", 256],
  ]);
});
