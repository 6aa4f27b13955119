import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { toHex } from "viem";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { type Anvil, startAnvil } from "../../src/chain/anvil/anvil.js";
import { HISTORY_CONTRACT } from "../../src/chain/anvil/prefetch.js";
import { toFailure } from "../../src/primitives/errors.js";
import { parseToolArguments } from "../../src/schemas/parse-arguments.js";
import { Session } from "../../src/session/session.js";
import { readEvents } from "../../src/tools/chain/read-events.js";
import { setState } from "../../src/tools/chain/set-state.js";
import { getSimulation } from "../../src/tools/debug/get-simulation.js";
import { listSimulations } from "../../src/tools/debug/list-simulations.js";
import { simulateTx } from "../../src/tools/debug/simulate-tx.js";
import { traceTransaction } from "../../src/tools/debug/trace-transaction.js";
import { connect } from "../support/client.js";
import { type Exchange, likeRealNetwork, rpc, startFront } from "../support/node-front.js";
import { scratch, setEnv } from "../support/scratch.js";

const ME = "0xf39Fd6e51aad88F6F4ce6aB8827279cffFb92266";
const to = "0x0000000000000000000000000000000000005555";
/** Adds one to slot 0, then logs and returns the sum. */
const COUNTER = "0x5f54600101805f555f5260205fa060205ff3";
const word = (value: number) => toHex(value, { size: 32 });

let anvil: Anvil;
let txHash: string;

beforeAll(async () => {
  anvil = await startAnvil();
  await rpc(anvil.url, "anvil_setCode", to, COUNTER);
  for (let i = 0; i < 9; i++) {
    txHash = (await rpc(anvil.url, "eth_sendTransactionSync", { from: ME, to })).transactionHash;
  }
});
afterAll(() => anvil.stop());

async function startFrontForTest(handle = likeRealNetwork(anvil.url)) {
  const front = await startFront(handle);
  onTestFinished(front.stop);
  return front;
}

/** The tools as a new process has them, with their working files in `home`. */
function open(options = {}, home = scratch()) {
  setEnv("CUPEL_HOME", home);
  const session = new Session({ project: scratch(), ...options });
  onTestFinished(() => session.close());
  return { session, run: (tool, args) => tool.run(session, parseToolArguments(tool, args), {}) };
}

function corrupt(folder: string) {
  for (const name of readdirSync(folder)) writeFileSync(join(folder, name), "\0garbage");
}

describe("a node that, in the middle of a simulation,", () => {
  const cut = ({ response }: Exchange) => {
    response.writeHead(200, { "content-length": 100 }).write("[{", () => response.destroy());
  };
  test.each([
    ["sends HTML", ({ response }) => response.end("<html>Log in"), /sent HTML/],
    ["rate-limits", ({ response }) => response.writeHead(429, { "retry-after": 60 }).end(), /60 s/],
    ["cuts its replies", cut, /cut its reply short/],
    ["hangs", () => {}, /did not answer/],
  ])("%s gives an error, and the next one is right", async (_, misbehave, words) => {
    let state = "sound until storage is read";
    const front = await startFrontForTest((exchange) => {
      if (state !== "mended" && exchange.method === "eth_getStorageAt") state = "broken";
      if (state !== "broken") return likeRealNetwork(anvil.url)(exchange);
      if (!exchange.response.headersSent) misbehave(exchange);
    });
    const { run } = open({ rpc: front.url });
    const failure = await run(simulateTx, { to }).catch(toFailure);
    expect(failure).toMatchObject({ code: "RPC_ERROR", message: expect.stringMatching(words) });
    state = "mended";
    const { result, warnings } = await run(simulateTx, { to });
    expect([result, warnings]).toEqual([word(10), undefined]);
  });
});

test("Anvil killed in mid-simulation is reported, and the next call has a new chain", async () => {
  let victim: number | undefined;
  const front = await startFrontForTest(({ method, params, forward }) => {
    if (!victim || method !== "eth_getStorageAt" || params[0] !== to) return forward(anvil.url);
    process.kill(victim, "SIGKILL");
    victim = undefined;
  });
  const { session, run } = open({ fork: front.url });
  await run(setState, { advanceBlocks: 1 });
  victim = (await session.chains()).anvilPid;
  await expect(run(simulateTx, { to })).rejects.toThrow(/Anvil died/);
  expect((await run(simulateTx, { to })).result).toBe(word(10));
});

test("a long advance says which states it pushed out, and the later ones are there", async () => {
  const { session, run } = open({});
  const { notes } = await run(setState, { advanceBlocks: 4200 });
  expect(notes.join()).toContain("before block 600 may be gone");
  const node = await session.node();
  expect(await node.quantity("eth_getTransactionCount", [ME, 600n])).toBe(0n);
  await expect(node.request("eth_getBalance", [ME, 1n])).rejects.toThrow("dropped the state");
}, 600_000);

test.each([{ advanceBlocks: 3 }, { advanceTime: 60 }])(
  "a fork whose node fails while set_state mines %j lives on",
  async (move) => {
    let isDown = false;
    const front = await startFrontForTest(({ params, error, forward }) =>
      isDown && params?.[0] === HISTORY_CONTRACT ? error(-32000, "down") : forward(anvil.url),
    );
    const { run } = open({ fork: front.url });
    await run(setState, { address: ME, nonce: 77 });
    isDown = true;
    await expect(run(setState, move)).rejects.toThrow(/could not fetch the state/);
    isDown = false;
    const { changes } = await run(setState, { address: ME, nonce: 78, ...move });
    expect(changes[0]).toMatchObject({ what: "nonce", before: "77" });
  },
);

describe("the state that a replay reads", () => {
  const countReads = async (front, home) => {
    front.methods.length = 0;
    const traced = await open({ rpc: front.url }, home).run(traceTransaction, { txHash });
    expect(traced).toMatchObject({ matchesReceipt: true, result: word(9) });
    return front.methods.filter((method) => /Storage|Code|Balance|AccessList/.test(method)).length;
  };

  test("of a real chain is kept on disk, and read again if the cache is corrupt", async () => {
    const [front, home] = [await startFrontForTest(), scratch()];
    const cold = await countReads(front, home);
    expect(await countReads(front, home)).toBe(0);
    corrupt(join(home, "cache"));
    expect([cold > 0, await countReads(front, home)]).toEqual([true, cold]);
  });

  test("of a development node is never kept", async () => {
    const [front, home] = [await startFrontForTest(({ forward }) => forward(anvil.url)), scratch()];
    expect(await countReads(front, home)).toBe(await countReads(front, home));
  });
});

test("a corrupt saved simulation is named as such, and costs no other", async () => {
  const home = scratch();
  const { run } = open({ rpc: anvil.url }, home);
  const lost = (await run(simulateTx, { to })).simulationId;
  corrupt(join(home, "simulations"));
  const { simulationId } = await run(simulateTx, { to });
  await expect(run(getSimulation, { simulationId: lost })).rejects.toThrow(/is damaged/);
  expect((await run(listSimulations, {})).simulations).toMatchObject([{ simulationId }]);
  expect((await run(getSimulation, { simulationId })).result).toBe(word(10));
});

describe("read_events", () => {
  test("asks in parts for what a node will not give at once", async () => {
    const front = await startFrontForTest(({ method, params, error, forward }) =>
      method === "eth_getLogs" && params[0].toBlock - params[0].fromBlock > 2
        ? error(-32005, "query returned more than 10000 results")
        : forward(anvil.url),
    );
    const { events } = await open({ rpc: front.url }).run(readEvents, { address: to });
    expect(events.map(({ data }) => data)).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9].map(word));
  });

  test.each(["latest", "pending", 120])(
    "past the end, to %s, searches no block",
    async (toBlock) => {
      const range = { fromBlock: 99, toBlock };
      const result = await open({ rpc: anvil.url }).run(readEvents, { address: to, ...range });
      expect(result).toEqual({
        events: [],
        count: 0,
        offset: 0,
        notes: ["The chain ends at block 9."],
      });
    },
  );
});

test("200 calls at once, with sends, snapshots and reverts among them, each see one state", async () => {
  const cupel = await connect({ project: scratch() });
  onTestFinished(cupel.close);
  await cupel.call("set_state", { address: to, code: COUNTER });
  await cupel.call("create_snapshot", { name: "start" });
  const calls = Array.from({ length: 200 }, (_, i): [string, object] => {
    if (i % 50 === 25) return ["revert_snapshot", { snapshotId: "start" }];
    if (i % 20 === 10) return ["create_snapshot", {}];
    if (i % 4 === 0) return ["send_tx", { to }];
    if (i % 4 === 1) return ["simulate_tx", { to, save: false }];
    return i % 4 === 2
      ? ["read_storage", { address: to, slot: 0 }]
      : ["read_account", { address: ME }];
  });
  const results = await Promise.all(calls.map(([name, args]) => cupel.call(name, args)));
  const of = (name: string) => results.filter((_, i) => calls[i][0] === name);
  // Each block holds one count, so a block's number is the counter's value.
  for (const { result, blockNumber } of of("send_tx")) expect(result).toBe(word(+blockNumber));
  for (const { result, blockNumber, warnings } of of("simulate_tx")) {
    expect([result, warnings]).toEqual([word(+blockNumber + 1), undefined]);
  }
  for (const { nonce, blockNumber } of of("read_account")) expect(nonce).toBe(blockNumber);
  for (const { snapshotId, blockNumber } of of("create_snapshot")) {
    await cupel.call("revert_snapshot", { snapshotId });
    const { value } = await cupel.call("read_storage", { address: to, slot: 0 });
    expect(value).toBe(word(blockNumber));
  }
});
