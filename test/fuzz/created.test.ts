// Contracts that a sequence creates, in every part of a campaign.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { fuzz } from "../../src/index.js";
import { type Connection, connect } from "../support/client.js";
import { fixture } from "../support/fixtures.js";
import { underForge } from "../support/forge-run.js";
import { CUPEL_HOME, scratch, setEnv } from "../support/scratch.js";

const SOURCE = readFileSync(fixture("created/Pools.sol"), "utf8");
const SETTINGS = { allContracts: true, workers: 1, seed: 1, testLimit: 20_000 };
const DRAIN = ["Pools.open", "Pools.open", "Pool#2.fill", "Pool#2.drain"];

function run(contract: string, config = {}, source = SOURCE) {
  setEnv("CUPEL_HOME", CUPEL_HOME);
  return fuzz({
    project: scratch({ "src/Pools.sol": source }),
    contract,
    config: { ...SETTINGS, ...config },
  });
}

const getCalls = ({ transactions }) =>
  transactions.map((step) => `${step.contract}.${step.function}`);

test("they are called only where every contract is", async () => {
  const { tests, functions } = await run("Pools", { allContracts: false, testLimit: 500 });
  expect([tests[0].status, functions.map(({ signature }) => signature)]).toEqual([
    "passed",
    ["open()"],
  ]);
});

test("a clone is called with the functions of what it copies", async () => {
  const { tests } = await run("Clones");
  expect(getCalls(tests[0])).toEqual(["Clones.copy", "Gate#new.force"]);
});

test("under Medusa's rules their properties and assertions are tests, once one exists", async () => {
  const { tests } = await run("Parent", { testAssertions: true, testLimit: 5000 });
  const failed = tests.filter(({ status }) => status === "solved");
  expect(failed.map((one) => [one.name, getCalls(one)])).toEqual([
    ["property_calm", ["Parent.spawn", "Child.poke", "Child.poke"]],
    ["burst", ["Parent.spawn", "Child.burst"]],
  ]);
  expect(new Set(tests.map(({ contract }) => contract))).toEqual(new Set(["Parent", "Child"]));
});

describe("a saved reproducer", () => {
  const corpusDir = scratch();
  const replay = async (source?: string) =>
    (await run("Pools", { corpusDir, testLimit: 1, coverageFormats: [] }, source)).tests[0];
  let found: Awaited<ReturnType<typeof replay>>;

  test("is shrunk to the creations that it needs", async () => {
    [found] = (await run("Pools", { corpusDir, coverageFormats: ["lcov"] })).tests;
    expect(getCalls(found)).toEqual(DRAIN);
    const lcov = readdirSync(corpusDir).find((name) => name.endsWith(".lcov"));
    const line = SOURCE.split("\n").findIndex((text) => text.includes("drained = true")) + 1;
    expect(readFileSync(join(corpusDir, lcov), "utf8")).toMatch(
      new RegExp(`^DA:${line},[1-9]`, "m"),
    );
  });

  test("still fails once the contract's address has changed", async () => {
    const again = await replay(
      SOURCE.replace("bytes32(pools.length)", "bytes32(pools.length + 7)"),
    );
    expect(getCalls(again)).toEqual(DRAIN);
    expect(again.transactions.at(-1).to).not.toBe(found.transactions.at(-1).to);
  });

  test("still fails with the address alone, as Echidna saves it", async () => {
    for (const entry of readdirSync(corpusDir, { recursive: true, withFileTypes: true })) {
      const path = join(entry.parentPath, entry.name);
      if (!entry.isFile() || !readFileSync(path, "utf8").startsWith("[")) continue;
      const steps = JSON.parse(readFileSync(path, "utf8"));
      writeFileSync(path, JSON.stringify(steps.map(({ created, format, ...rest }) => rest)));
    }
    expect(getCalls(await replay())).toEqual(DRAIN);
  });
});

describe("in a live campaign", () => {
  const project = scratch({ "src/Pools.sol": SOURCE, "foundry.toml": "[profile.default]\n" });
  let cupel: Connection;
  beforeAll(async () => {
    cupel = await connect({ project, transport: "stdio", env: { CUPEL_HOME } });
    await cupel.call("fuzz_start", { contract: "Pools", config: SETTINGS });
    await cupel.call("fuzz_status", { waitSeconds: 100 });
  });
  afterAll(() => cupel.close());

  test("execute_sequence calls one by its number, and says where each is", async () => {
    const transactions = "open(); open(); Pool#2.fill(0xf111); Pool#2.drain(); Pool.drain()";
    const steps = (await cupel.call("execute_sequence", { transactions })).transactions;
    expect(steps[1].logs).toEqual([expect.stringMatching(/^created Pool at 0x/)]);
    expect(steps.slice(3)).toMatchObject([
      { call: "Pool#2.drain()", failed_tests: ["echidna_full"] },
      { call: "Pool.drain()", status: "reverted" },
    ]);
    const early = await cupel.fail("execute_sequence", { transactions: "open(); Pool#2.drain()" });
    expect(early.message).toMatch(/Step 2 calls Pool#2, which no earlier step has created/);
  });

  test("a finding fails under forge, and on the chain", async () => {
    const { fileName, source, replay } = await cupel.call("export_finding", { replay: true });
    expect(replay.reproduced).toBe(true);
    expect(underForge(project, [{ fileName, source }])).toEqual({
      Pools_echidna_full: "echidna_full returned false",
    });
  });

  test("an injected sequence goes to the instance that it names", async () => {
    const config = { ...SETTINGS, testMode: "exploration", testLimit: 1e12 };
    await cupel.call("fuzz_start", { contract: "Pools", config });
    const transactions = "open(); open(); Pool#2.fill(0xf111); Pool#2.drain()";
    await cupel.call("inject_fuzz_transactions", { transactions });
    const isCompleted = async () =>
      (await cupel.call("fuzz_status", {})).injections[0].completed > 0;
    await vi.waitUntil(isCompleted, { timeout: 60_000, interval: 100 });
    await cupel.call("fuzz_stop", {});
  });
});
