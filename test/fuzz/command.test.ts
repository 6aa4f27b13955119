import { join } from "node:path";
import { expect, test } from "vitest";
import { fuzz } from "../../src/index.js";
import { runCli, startCli } from "../support/cli.js";
import { input } from "../support/fixtures.js";
import { CUPEL_HOME, installed, setEnv } from "../support/scratch.js";

const harnesses = input();
const env = { CUPEL_HOME };

const cupelFuzz = (line: string, cwd = harnesses) =>
  runCli(["fuzz", ...line.split(" ")], { cwd, env });

test("the text report gives each verdict, the sequence and what they rest on", async () => {
  const { code, stdout } = await cupelFuzz("Linked.sol --seed 1 --workers 1 --test-limit 2000");
  expect(code).toBe(1);
  expect(
    stdout.replace(/in [\d.]+ s/, "in … s").replace(/[\d,]+ instructions/, "… instructions"),
  ).toMatchInlineSnapshot(`
    "Linked, property mode

    echidna_even: passed
    echidna_small: FAILED, returned false
      Call sequence:
        Linked.add(50) from 0x10000

    1 failed, 1 passed. 2,000 calls in … s, 0% reverted, … instructions covered.
    It reached the test limit. Seed 1, 1 worker.
    "
  `);
});

test("the JSON report has Echidna's shape, and is all there is on stdout", async () => {
  const { stdout } = await cupelFuzz(
    "Linked.sol --seed 5 --workers 2 --test-limit 2001 --format json",
  );
  const report = JSON.parse(stdout);
  expect(report).toMatchObject({
    success: true,
    error: null,
    seed: 5,
    stats: { calls: 2001, workers: 2, seed: 5 },
  });
  expect(report.tests).toMatchObject([
    {
      contract: "Linked",
      name: "echidna_even",
      type: "property",
      status: "passed",
      transactions: null,
    },
    {
      name: "echidna_small",
      status: "solved",
      reason: "ReturnFalse",
      transactions: [
        { function: "add", arguments: ["50"], gas: "12500000", gasprice: "0", value: "0" },
      ],
    },
  ]);
  // The contract and its two libraries.
  expect(Object.keys(report.coverage)).toHaveLength(3);
});

test("without --contract, the only contract with properties is taken", async () => {
  const taken = await cupelFuzz("Rates.sol --test-limit 500");
  expect(taken).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("Fuzzing Rates, the only"),
  });
  expect(await cupelFuzz("Rates.sol --contract IRate")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("is an interface"),
  });
  expect(await cupelFuzz("Funded.sol")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Funded, Unfunded"),
  });
});

test("a balance past 2^53 in the config is exact, and needs a payable constructor", async () => {
  expect(
    (await cupelFuzz("Funded.sol --contract Funded --config funded.yaml --test-limit 100")).code,
  ).toBe(0);
  const { code, stderr } = await cupelFuzz("Funded.sol --contract Unfunded --config funded.yaml");
  expect(code).toBe(2);
  expect(stderr).toMatch(/balanceContract.*not payable/);
});

test("a job that cannot be done is one JSON document too", async () => {
  const { code, stdout } = await cupelFuzz("Missing.sol --json");
  expect(code).toBe(2);
  expect(JSON.parse(stdout)).toMatchObject({
    success: false,
    error: expect.stringContaining("Missing.sol"),
    tests: [],
  });
});

test("Ctrl-C ends a campaign with its report", async () => {
  const cli = startCli(["fuzz", "Linked.sol", "--test-limit", "1e15"], { cwd: harnesses, env });
  await cli.says(/has failed/);
  const { code, stdout } = await cli.kill("SIGINT");
  expect(code).toBe(1);
  expect(stdout).toContain("Linked.add(50)");
  expect(stdout).toContain("It was stopped early");
});

test.each([
  ["SqrtPriceMathEchidnaTest", 1, 12],
  ["TickMathEchidnaTest", 0, 2],
  ["TickOverflowSafetyEchidnaTest", 0, 4],
])("Uniswap's %s runs with its own config", async (contract, exitCode, count) => {
  const flags = `--contract ${contract} --config echidna.config.yml --test-limit 5000 --seed 1 --workers 1 --json`;
  const { code, stdout } = await cupelFuzz(`. ${flags}`, installed("@uniswap/v4-core"));
  expect(JSON.parse(stdout)).toMatchObject({
    success: true,
    mode: "assertion",
    tests: { length: count },
  });
  expect(code).toBe(exitCode);
});

test("the library gives the same report, and throws when the job cannot be done", async () => {
  setEnv("CUPEL_HOME", CUPEL_HOME);
  const project = join(harnesses, "Linked.sol");
  const { tests } = await fuzz({ project, config: { testLimit: 2000n, workers: 1 } });
  expect(tests.map(({ status }) => status)).toEqual(["passed", "solved"]);
  await expect(fuzz({ project, contract: "Nobody" })).rejects.toMatchObject({
    code: "UNKNOWN_CONTRACT",
  });
});
