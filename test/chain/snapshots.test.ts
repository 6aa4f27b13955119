import fc from "fast-check";
import { toHex } from "viem/utils";
import { describe, expect, onTestFinished, test } from "vitest";
import { startAnvil } from "../../src/chain/anvil/anvil.js";
import { Chains } from "../../src/chain/chains.js";
import type { Node } from "../../src/chain/node.js";
import { senderOn } from "../../src/chain/transactions/sender.js";
import { rpc, startFront } from "../support/node-front.js";

const STORE = "0x00000000000000000000000000000000000c0ffe";
/** sstore(calldataload(0), calldataload(32)) */
const STORE_CODE = "0x6020355f3555";
/** return(blockhash(number - 1), blockhash(number - 2)) */
const RECENT_HASHES = "0x60014303405f52600243034060205260405ff3";
const word = (value: number) => toHex(value, { size: 32 });

function open(options = {}) {
  const chains = new Chains(options);
  onTestFinished(() => chains.close());
  return chains;
}

async function ownAnvil() {
  const anvil = await startAnvil();
  onTestFinished(anvil.stop);
  return anvil.url;
}

async function store(node: Node, slot: number, value: number) {
  const sender = await senderOn(node, {});
  await sender.send({ to: STORE, data: `${word(slot)}${word(value).slice(2)}` }, 1);
}

async function observe(url: string) {
  const [from] = await rpc(url, "eth_accounts");
  const pending = await rpc(url, "eth_getBlockByNumber", "pending", false);
  return {
    slots: await Promise.all(
      [0, 1].map((slot) => rpc(url, "eth_getStorageAt", STORE, word(slot), "latest")),
    ),
    nonce: await rpc(url, "eth_getTransactionCount", STORE, "latest"),
    balance: await rpc(url, "eth_getBalance", from, "latest"),
    hash: (await rpc(url, "eth_getBlockByNumber", "latest", false)).hash,
    recentHashes: await rpc(url, "eth_call", { data: RECENT_HASHES }, "latest"),
    nextBaseFee: pending.baseFeePerGas,
    nextTime: Number(pending.timestamp),
  };
}

const step = fc.oneof(
  { weight: 3, arbitrary: fc.record({ slot: fc.nat(1), value: fc.nat(2) }) },
  { weight: 3, arbitrary: fc.constant({ save: true }) },
  { weight: 3, arbitrary: fc.record({ revert: fc.nat() }) },
  { weight: 1, arbitrary: fc.record({ nonce: fc.nat(3) }) },
  { weight: 1, arbitrary: fc.constant({ wait: true }) },
);

describe.each(["a new chain", "a fork"])("on %s", (kind) => {
  test("every revert, in any order, gives back what the node showed at the snapshot", async () => {
    const upstream = kind === "a fork" ? await ownAnvil() : undefined;
    if (upstream) await rpc(upstream, "anvil_setStorageAt", STORE, word(1), word(9));
    if (upstream) await rpc(upstream, "anvil_mine", "0x3");
    const chains = open({ fork: upstream });
    const node = await chains.node();
    await node.request("anvil_setCode", [STORE, STORE_CODE]);

    const saved = [];
    let rebuilds = 0;
    for (const action of [{ save: true }, ...fc.sample(step, { seed: 7, numRuns: 70 })]) {
      if ("slot" in action) await store(node, action.slot, action.value);
      if ("nonce" in action) await node.request("anvil_setNonce", [STORE, BigInt(action.nonce)]);
      if ("wait" in action) await node.request("evm_increaseTime", [86_400n]);
      if ("save" in action) {
        const state = await observe(node.label);
        saved.push({ state, id: (await chains.snapshots.create(node, {})).id });
      }
      if ("revert" in action) {
        const { id, state } = saved[Math.floor(action.revert / 7) % saved.length];
        const { snapshot } = await chains.snapshots.revert(node, id);
        if (snapshot.moment.dump) rebuilds++;
        const nextTime = expect.closeTo(state.nextTime, -3);
        expect(await observe(node.label)).toEqual({ ...state, nextTime });
      }
    }
    expect(rebuilds).toBeGreaterThan(2);
  });
});

test("a snapshot from before a node's reset is lost, not mistaken for a new one", async () => {
  const url = await ownAnvil();
  const chains = open({ rpc: url });
  const node = await chains.node();
  const old = await chains.snapshots.create(node, { name: "clean" });
  await rpc(url, "anvil_reset");
  await expect(chains.snapshots.revert(node, "clean")).rejects.toThrow(
    /restarted or been replaced/,
  );
  expect((await chains.snapshots.create(node, { name: "clean" })).id).not.toBe(old.id);
});

test("a snapshot that another client reverted past is refused, and the chain left alone", async () => {
  const url = await ownAnvil();
  const chains = open({ rpc: url });
  const node = await chains.node();
  const theirs = await rpc(url, "evm_snapshot");
  await store(node, 0, 1);
  await chains.snapshots.create(node, { name: "ours" });
  await rpc(url, "evm_revert", theirs);
  await rpc(url, "anvil_mine", "0x2");
  await expect(chains.snapshots.revert(node, "ours")).rejects.toThrow(/another client.*unchanged/);
  expect(await rpc(url, "eth_blockNumber")).toBe("0x2");
});

test("a state that does not load exactly is an error that says where the chain is", async () => {
  const url = await ownAnvil();
  const front = await startFront(async ({ method, ask, result, forward }) => {
    if (method !== "anvil_loadState") return forward(url);
    await ask(url);
    await rpc(url, "anvil_setBalance", STORE, "0x1");
    result(true);
  });
  onTestFinished(front.stop);
  const chains = open({ rpc: front.url });
  const node = await chains.node();
  await chains.snapshots.create(node, { name: "a" });
  await store(node, 0, 1);
  await chains.snapshots.create(node, { name: "b" });
  await chains.snapshots.revert(node, "a");
  await expect(chains.snapshots.revert(node, "b")).rejects.toThrow(/exactly.*snapshot of block 0/);
  expect(await rpc(url, "eth_getBalance", STORE, "latest")).toBe("0x0");
});

test("a snapshot of one node is not applied to another", async () => {
  const url = await ownAnvil();
  const chains = open();
  const [theirs, ours] = [await chains.node(url), await chains.node()];
  await chains.snapshots.create(theirs, { name: "there" });
  await expect(chains.snapshots.revert(ours, "there")).rejects.toThrow(`another node, ${url}`);
});

test("a time that Anvil would take for milliseconds comes back with its snapshot", async () => {
  const url = await ownAnvil();
  const time = 2 * 10 ** 12;
  await rpc(url, "evm_setNextBlockTimestamp", toHex(time));
  await rpc(url, "evm_mine");
  const chains = open({ rpc: url });
  const node = await chains.node();
  await chains.snapshots.create(node, { name: "a" });
  await chains.snapshots.revert(node, "a");
  await rpc(url, "evm_mine");
  const { timestamp } = await rpc(url, "eth_getBlockByNumber", "latest", false);
  expect(Number(timestamp)).toBeGreaterThanOrEqual(time);
});
