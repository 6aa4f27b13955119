import { execFileSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { foundryBinary } from "../../src/chain/anvil/foundry-binary.js";
import { type Connection, connect, eachTransport } from "../support/client.js";
import { fixture } from "../support/fixtures.js";
import { underForge } from "../support/forge-run.js";
import { CUPEL_HOME, scratch } from "../support/scratch.js";

const ENDLESS = { testLimit: 1e12, workers: 1, seed: 1 };
const PATIENCE = { timeout: 60_000, interval: 100 };

eachTransport("a live campaign", (transport) => {
  const project = scratch();
  let cupel: Connection;
  let finished: string;
  const status = (campaignId?: string) => cupel.call("fuzz_status", { campaignId });
  const until = (read) => vi.waitUntil(read, PATIENCE);
  const start = async (config) =>
    (await cupel.call("fuzz_start", { contract: "Cellar", config })).campaignId;
  const execute = (transactions, more = {}) =>
    cupel.call("execute_sequence", { transactions, campaignId: finished, ...more });

  beforeAll(async () => {
    cpSync(fixture("live/Cellar.sol"), join(project, "Cellar.sol"));
    cupel = await connect({ project, transport, env: { CUPEL_HOME } });
    finished = await start({ testLimit: 5000, workers: 1, seed: 1, allContracts: true });
    await cupel.call("fuzz_status", { waitSeconds: 100 });
  });
  afterAll(async () => {
    await cupel.close();
  });

  test.runIf(transport === "stdio")(
    "says what it leaves out of a long output and of many events",
    async () => {
      const source = `contract Loud {
      event Noise();
      function rant() public { revert(string(new bytes(2000))); }
      function shout() public returns (bytes memory) { for (uint i; i < 1500; i++) emit Noise(); return new bytes(20_000); }
    }`;
      const config = {
        testMode: "exploration",
        testLimit: 20,
        workers: 1,
        filterFunctions: ["shout"],
      };
      const { campaignId } = await cupel.call("fuzz_start", { source, contract: "Loud", config });
      const [step] = (await execute("shout()", { campaignId })).transactions;
      expect(step.logs.at(-1)).toBe("… and 1480 more");
      expect(step.returned).toContain("20064 bytes");
      const { functions } = await cupel.call("fuzz_status", { campaignId, waitSeconds: 60 });
      expect(functions[0].commonestRevert).toContain("1024 bytes or more");
    },
  );

  test("is led past a hash-locked gate to its bug by its tools alone", async () => {
    await start(ENDLESS);
    await until(async () => (await status()).calls > 50_000);
    expect((await status()).tests_failed).toBe(0);

    const [gate] = (await cupel.call("show_blockers")).blockers;
    expect(gate).toMatchObject({ function: "unlock", line: 40, never: "true", relation: "!=" });
    expect(gate.operands).toMatchObject([
      { arguments: ["phrase"], hashed: true },
      { storage: ["lock"] },
    ]);
    const hash = execFileSync(foundryBinary("cast"), ["keccak", "open; sesame"]);
    expect(gate.operands[1].value).toBe(`${hash}`.trim());

    await cupel.call("inject_fuzz_transactions", { transactions: gate.sequence });
    const [useless] = await until(async () => {
      const { injections } = await status();
      return injections[0].runs > 100 && injections;
    });
    expect(useless).toMatchObject({ completed: 0, broke: [] });
    expect(useless.reverts[0]).toMatchObject({
      step: 3,
      reason: expect.stringMatching(/wrong phrase/),
    });
    await cupel.call("clear_fuzz_priorities");

    const source = await cupel.text("show_coverage", { contract: "Cellar" });
    const phrase = /phrase: (.*)/.exec(source)?.[1];
    const transactions = gate.sequence.replace(/unlock\(.*\)/, `unlock("${phrase}")`);
    expect(await cupel.text("inject_fuzz_transactions", { transactions })).toBe(
      "Fuzzing that sequence on 1 worker.",
    );
    const found = await cupel.call("fuzz_status", { waitSeconds: 100 });
    const robbed = found.tests.find(({ name }) => name === "echidna_not_robbed");
    expect(robbed.status).toBe("solved");
    expect(robbed.transactions.map((step) => step.function)).toEqual([
      "knock",
      "knock",
      "unlock",
      "take",
    ]);

    const exported = await cupel.call("export_finding", { test: robbed.name });
    const copy = scratch({ "Cellar.sol": readFileSync(join(project, "Cellar.sol")) });
    expect(Object.values(underForge(copy, [exported]))).toEqual([
      "echidna_not_robbed returned false",
    ]);

    const { injections } = await cupel.call("fuzz_stop");
    expect(injections.map(({ active }) => active)).toEqual([false, true]);
    expect(injections.map(({ broke }) => broke)).toEqual([[], ["echidna_not_robbed"]]);
    expect(injections[1].completed).toBeGreaterThan(0);
    expect(injections[1].discoveries).toBeGreaterThan(0);
    expect(injections[1].newCoveragePoints).toBeGreaterThan(0);
    expect(await cupel.text("fuzz_status")).toMatch(/Injection 2: .*\n.*covered something new/);
  });

  test.runIf(transport === "http")(
    "keeps what is injected into one campaign from another that runs beside it",
    async () => {
      const [steered, other] = [await start(ENDLESS), await start(ENDLESS)];
      const transactions =
        'knock(), 2 times; unlock("open; sesame") from 0x20000; take(1961) from ?';
      await cupel.call("inject_fuzz_transactions", { transactions, campaignId: steered });
      await cupel.call("fuzz_status", { campaignId: steered, waitSeconds: 100 });
      await until(async () => (await status(other)).calls > 0);
      const [one, two] = [
        await cupel.call("fuzz_stop", { campaignId: steered }),
        await cupel.call("fuzz_stop", { campaignId: other }),
      ];
      expect([one.tests_failed, two.tests_failed]).toEqual([1, 0]);
      expect(two.injections).toEqual([]);
    },
  );

  test("samples what functions return and why they revert, views too", async () => {
    await start(ENDLESS);
    for (const name of ["knock", "credit(address,uint)", "total"])
      await cupel.call("fuzz_sample", { function: name });
    const [knock, credit, total] = await until(async () => {
      const { samples } = await status();
      return samples.length === 3 && samples.every(({ calls }) => calls > 200) && samples;
    });
    expect(knock).toMatchObject({ reverts: 0, return_range: { min: "-2", max: "1" } });
    expect(credit.recent_reverts[0]).toMatch(/^credit\(0x\w+,\d+\): .*too much/);
    expect(BigInt(total.return_range.max)).toBeGreaterThan(0n);
    await cupel.call("fuzz_sample", { function: "off" });
    expect((await cupel.call("fuzz_stop")).samples).toEqual([]);
  });

  test("replays what another campaign has written to its corpus", async () => {
    const corpusDir = "corpus";
    const waiting = await start({ ...ENDLESS, corpusDir });
    await cupel.call("fuzz_target");
    await start({ ...ENDLESS, corpusDir, stopOnFail: true });
    const transactions = 'knock(); knock(); unlock("open; sesame"); take(1961) from 0x30000';
    await cupel.call("inject_fuzz_transactions", { transactions });
    await until(async () => !(await status()).running);
    expect((await status(waiting)).tests_failed).toBe(0);

    const first = await cupel.call("reload_corpus", { campaignId: waiting });
    expect(first.added).toBeGreaterThan(0);
    await until(async () => (await status(waiting)).tests_failed === 1);
    expect((await cupel.call("reload_corpus", { campaignId: waiting })).added).toBe(0);
    await cupel.call("fuzz_stop", { campaignId: waiting });
  });

  test("executes a sequence with senders, values and delays, and says which tests then fail", async () => {
    const before = await status(finished);
    const run = await execute(`
      Ledger.credit(Cellar, 1.5e3) after 2 days and 3 blocks
      knock(); knock() // twice
      unlock("open; sesame") from 0xbeef
      take{value: 1 ether}(1961); total()`);
    expect(run).toMatchObject({ status: "completed", failed_tx_index: null, transaction_count: 6 });
    expect(run.final_timestamp).toBe(`${1_524_785_992 + 2 * 86_400}`);
    expect(run.final_block_number).toBe("4370003");
    expect(run.transactions[3].logs[0]).toMatch(/^Credited\(.*0x0+bEEF.*1\)$/);
    expect(run.transactions.map((step) => step.failed_tests?.join() ?? "")).toEqual([
      "",
      "",
      "",
      "",
      "echidna_not_robbed",
      "",
    ]);
    expect(run.transactions[5].returned).toBe("1501");
    expect(await status(finished)).toMatchObject({ tests: before.tests, stats: before.stats });
  });

  test("ranks a failed assertion above an earlier revert", async () => {
    const run = await execute("take(1); check(7); check(1)");
    expect(run).toMatchObject({ status: "assertion_failed", failed_tx_index: 2 });
    expect(run.transactions.map((step) => step.status)).toEqual([
      "reverted",
      "assertion_failed",
      "completed",
    ]);
    expect(run.transactions[0].logs).toEqual(["error Shut(1524785992)"]);
  });

  test("lists its target, and writes coverage among the working files", async () => {
    const target = await cupel.call("fuzz_target", { campaignId: finished });
    expect(target.functions).toContain("unlock(string)");
    expect(target.others).toMatchObject([{ contract: "Ledger" }]);
    const { path } = await cupel.call("dump_lcov", { campaignId: finished });
    expect(path.startsWith(CUPEL_HOME)).toBe(true);
    expect(readFileSync(path, "utf8")).toMatch(/\nDA:40,[1-9]\d*\nDA:41,0\n/);
    const { unreached } = await cupel.call("show_coverage", {
      contract: "Cellar",
      campaignId: finished,
    });
    expect(unreached).toEqual(expect.arrayContaining([41, 42, 43, 44, 49]));
  });

  test("refuses an injection that its own settings would not allow, or that comes too late", async () => {
    await start({ ...ENDLESS, filterFunctions: ["credit"] });
    const refusal = async (transactions) =>
      (await cupel.fail("inject_fuzz_transactions", { transactions })).message;
    expect(await refusal("knock() from 0xbeef")).toMatch(
      /not one of the campaign's senders: 0x10000/,
    );
    expect(await refusal("take(1) with 101 ether")).toMatch(/above maxValue/);
    expect(await refusal("knock(); credit(?, ?)")).toMatch(/does not call credit.*column 10/);
    expect(await refusal("knock() calling back knock()")).toMatch(/callbackActors/);
    await until(async () => (await status()).calls > 0);
    await cupel.call("fuzz_stop");
    expect(await refusal("knock()")).toMatch(/has ended/);
  });
});
