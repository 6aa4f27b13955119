import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { getCampaigns } from "../../src/actions/fuzz/get-campaigns.js";
import { readSettings } from "../../src/actions/fuzz/settings.js";
import { startAnvil } from "../../src/chain/anvil/anvil.js";
import { Session } from "../../src/session/session.js";
import { exportFinding } from "../../src/tools/fuzz/export-finding.js";
import { type Connection, connect } from "../support/client.js";
import { copyFixtures } from "../support/fixtures.js";
import { underForge } from "../support/forge-run.js";
import { likeRealNetwork, rpc, startFront } from "../support/node-front.js";
import { open, scratch, write } from "../support/scratch.js";

const folder = scratch();
const env = { CUPEL_HOME: join(folder, ".home") };
const QUICK = { workers: 1, seed: 1, testLimit: 100_000, shrinkLimit: 300 };
const STORE = "0x000000000000000000000000000000000000aaaa";
const exported = [];

let cupel: Connection;

beforeAll(async () => {
  copyFixtures(folder, "findings");
  for (const name of ["Mortal", "Suite"]) rmSync(join(folder, `src/${name}.sol`));
  cupel = await connect({ project: folder, env });
});
afterAll(async () => {
  await cupel.close();
});

async function ended(server = cupel) {
  for (;;) {
    const status = await server.call("fuzz_status", { waitSeconds: 30 });
    if (!status.running) return status;
  }
}

async function fuzz(choice, config = {}, server = cupel) {
  await server.call("fuzz_start", { ...choice, config: { ...QUICK, ...config } });
  return ended(server);
}

function word(number) {
  return `0x${number.toString(16).padStart(64, "0")}`;
}

test("a replayed reentrancy can be inspected on the chain, twice over, and taken off again", async () => {
  await fuzz({ contract: "Bank" }, { callbackActors: true });
  const first = (await cupel.call("export_finding", { replay: true })).replay;
  const { replay, callTrace } = await cupel.call("export_finding", { replay: true });
  expect([first.reproduced, replay.reproduced]).toEqual([true, true]);
  expect(JSON.stringify(callTrace)).toContain("echidna_solvent");
  const { address } = replay.accounts.find(({ contract }) => contract === "Bank");
  const called = await cupel.text("simulate_tx", { to: address, function: "echidna_solvent" });
  expect(called).toContain("false");
  const traced = await cupel.text("trace_transaction", {
    txHash: replay.transactions.at(-1).txHash,
  });
  expect(traced.match(/Bank\.withdraw\(/g).length).toBeGreaterThan(1);
  await cupel.call("revert_snapshot", { snapshotId: first.snapshotId });
  expect(await cupel.text("read_bytecode", { address })).toMatch(/no code/i);
});

test("a replay says whether the chain ends in the same failure", async () => {
  await fuzz({ contract: "Asserts" }, { testMode: "assertion", testLimit: 3000 });
  const outcomes = {};
  for (const name of ["panics", "emits", "halts", "cheats", "flags"])
    outcomes[name] = (
      await cupel.call("export_finding", { test: name, replay: true })
    ).replay.reproduced;
  expect(outcomes).toEqual({ panics: true, emits: true, halts: true, cheats: false, flags: false });
});

test("a test that is ambiguous, unknown or has not failed is refused with the way on", async () => {
  const message = async (test) => (await cupel.fail("export_finding", { test })).message;
  expect(await message(undefined)).toMatch(
    /Name one of these as test: .*Asserts\.panics\(int256\)/,
  );
  expect(await message("panic")).toMatch(/no test panic\. Did you mean.*panics/);
  expect(await message("sum")).toContain("has not failed");
});

test("a replay whose steps end alike says so, though the property needs cheatcodes", async () => {
  const source = `interface Vm { function assertTrue(bool) external pure; }
    contract Latch { bool public isOpen; function open() public { isOpen = true; } }
    contract LatchTest {
      Latch latch;
      function setUp() public { latch = new Latch(); }
      function invariant_shut() public view {
        Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D).assertTrue(!latch.isOpen());
      }
    }`;
  await fuzz({ source, contract: "LatchTest" }, { testLimit: 1000 });
  const { replay } = await cupel.call("export_finding", { test: "invariant_shut", replay: true });
  expect(replay).toMatchObject({
    reproduced: true,
    transactions: [{ call: "Latch.open()", reverted: false }],
    notes: [expect.stringContaining("property itself uses cheatcodes")],
  });
});

test("a campaign that did not start gives its cause, not the advice to wait", async () => {
  const root = scratch({
    "Stillborn.sol": `contract Stillborn {
      constructor() { revert("no way in"); }
      function echidna_alive() external pure returns (bool) { return true; }
    }`,
  });
  // Not through fuzz_start, which forgets a campaign that happens to fail quickly.
  const session = new Session({ project: root });
  onTestFinished(() => session.close());
  const project = await open(root);
  const options = { project, choice: {}, ...(await readSettings(project, QUICK)) };
  await (await getCampaigns(session)).start(options).campaign.ended;
  await expect(exportFinding.run(session, {}, {})).rejects.toThrow(/did not start: .*no way in/s);
});

test("inline properties are tested on a copy of the chain, whose contracts are called", async () => {
  const { address } = await cupel.call("deploy_contract", { contract: "Counter" });
  const bump = () => cupel.call("send_tx", { to: address, function: "bump" });
  await bump();
  const source = `pragma solidity ^0.8.24;
import {Counter} from "src/Types.sol";
contract Watch {
  function echidna_few() public view returns (bool) { return Counter(${address}).count() < 3; }
}`;
  await cupel.call("fuzz_start", { source, fromChain: true, config: QUICK });
  await bump();
  const { tests, notes } = await ended();
  expect(tests[0].transactions.map((step) => `${step.contract}.${step.function}`)).toEqual([
    "Counter.bump",
    "Counter.bump",
  ]);
  expect(notes.join()).toContain(`Counter at ${address}`);
  expect(await cupel.text("show_coverage", { contract: "Counter" })).toMatch(/\*.*count\+\+/);
  const finding = await cupel.call("export_finding", { replay: true });
  expect(finding.replay.reproduced).toBe(true);
  exported.push(finding);
});

test("a test says which deployed code it holds as it is", async () => {
  const source = `contract Pinned { uint immutable most = 3; uint count;
    function bump() external { count += 2; }
    function echidna_few() external view returns (bool) { return count < most; }
  }`;
  await cupel.call("deploy_contract", { source });
  await fuzz({ contract: "Pinned", fromChain: true }, { allContracts: false });
  const finding = await cupel.call("export_finding");
  expect(finding.source).toContain("It holds the deployed code of Pinned, which a fix");
});

test("a deployed contract is tested in place, by its name", async () => {
  const { address } = await cupel.call("deploy_contract", { contract: "Peak" });
  await cupel.call("send_tx", { to: address, function: "climb", args: [9] });
  const config = { testMode: "optimization", testLimit: 3000, allContracts: false };
  const { tests } = await fuzz({ contract: "Peak", fromChain: true }, config);
  expect(tests[0].transactions[0].to).toBe(address);
  exported.push(await cupel.call("export_finding"));
});

test("a fork is copied with its changes, a real network is forked, and their tests fail under forge", async () => {
  const anvil = await startAnvil({ flags: ["--chain-id", "4242"] });
  onTestFinished(anvil.stop);
  // It returns the slot that its calldata names.
  await rpc(anvil.url, "anvil_setCode", STORE, "0x5f35545f5260205ff3");
  await rpc(anvil.url, "anvil_setStorageAt", STORE, word(1), word(7));
  await rpc(anvil.url, "evm_mine");
  const network = await startFront(likeRealNetwork(anvil.url));
  onTestFinished(network.stop);
  const reader = (name, sum) => `pragma solidity ^0.8.24;
contract ${name} {
  uint256 sum;
  function at(uint256 slot) internal view returns (uint256) {
    (, bytes memory word) = address(0xaaaa).staticcall(abi.encode(slot));
    return abi.decode(word, (uint256));
  }
  function look() public { sum = at(1) + at(2); }
  function echidna_blind() public view returns (bool) { return sum != ${sum} || block.chainid != 4242; }
}`;

  await cupel.call("fork_chain", { url: anvil.url });
  const setSlots = (storage) => cupel.call("set_state", { address: STORE, storage });
  await setSlots({ 2: "5" });
  await cupel.call("fuzz_start", { source: reader("Local", 12), fromChain: true, config: QUICK });
  await setSlots({ 1: "0", 2: "0" });
  await ended();
  const local = await cupel.call("export_finding", { replay: true });
  expect(local.replay.reproduced).toBe(true);

  await fuzz({ source: reader("Public", 7) }, { rpcUrl: `${network.url}/v2/s3cr3t` });
  const onNetwork = await cupel.call("export_finding");
  expect(onNetwork.source).not.toContain("s3cr3t");

  const forked = { ETH_RPC_URL: anvil.url };
  expect(underForge(folder, [...exported, local, onNetwork], forked)).toEqual({
    Watch_echidna_few: "echidna_few returned false",
    Peak_echidna_height: "echidna_height reached 255",
    Local_echidna_blind: "echidna_blind returned false",
    Public_echidna_blind: "echidna_blind returned false",
  });
  const types = readFileSync(join(folder, "src/Types.sol"), "utf8");
  write(folder, { "src/Types.sol": types.replace("FIXED = false", "FIXED = true") });
  const repaired = underForge(folder, [], forked);
  write(folder, { "src/Types.sol": types });
  expect(repaired).toMatchObject({ Watch_echidna_few: "passed", Peak_echidna_height: "passed" });
}, 240_000);

test("a test from the chain runs under forge in a project from before the Merge", async () => {
  const project = scratch({
    "foundry.toml": '[profile.default]\nevm_version = "london"\n',
    "src/Dial.sol": `pragma solidity ^0.8.0;
      contract Dial {
        uint256 at;
        function turn(uint256 to) external { at = to; }
        function echidna_low() external view returns (bool) { return at < 5; }
      }`,
  });
  const server = await connect({ project, env });
  onTestFinished(() => server.close());
  await server.call("deploy_contract", { contract: "Dial" });
  await fuzz({ contract: "Dial", fromChain: true }, {}, server);
  expect(underForge(project, [await server.call("export_finding")])).toEqual({
    Dial_echidna_low: "echidna_low returned false",
  });
});

test("replay is refused under --read-only, and on a real network", async () => {
  const anvil = await startAnvil();
  onTestFinished(anvil.stop);
  const network = await startFront(likeRealNetwork(anvil.url));
  onTestFinished(network.stop);
  for (const [flags, refusal] of [
    [["--read-only"], "--read-only"],
    [["--rpc", network.url], "needs a development node"],
  ]) {
    const server = await connect({ project: folder, env, flags });
    onTestFinished(server.close);
    await fuzz({ contract: "Peak" }, { testMode: "optimization", testLimit: 100 }, server);
    expect((await server.fail("export_finding", { replay: true })).message).toContain(refusal);
  }
});
