import { expect, onTestFinished, test } from "vitest";
import { startAnvil } from "../../src/chain/anvil/anvil.js";
import { Chains } from "../../src/chain/chains.js";
import { senderOn } from "../../src/chain/transactions/sender.js";
import { rpc, startFront } from "../support/node-front.js";

const B = "0x0000000000000000000000000000000000001234";

function open(options = {}) {
  const chains = new Chains(options);
  onTestFinished(() => chains.close());
  return chains;
}

test("callers at once share one Anvil, which ends with the session", async () => {
  const chains = open();
  const [first, second] = await Promise.all([chains.node(), chains.node()]);
  expect(second).toBe(first);
  expect(await chains.node(first.label)).toBe(first);
  await chains.close();
  await expect(rpc(first.label, "eth_chainId")).rejects.toThrow();
});

test.skipIf(process.platform === "darwin")(
  "its address is not one that a web page would try",
  async () => {
    expect((await open().node()).label).toMatch(/^http:\/\/127\.(?!0\.0\.1:)/);
  },
);

test("it takes code past Ethereum's size limit", async () => {
  const sender = await senderOn(await open().node(), {});
  // return(0, 30000)
  expect((await sender.send({ data: "0x6175305ff3" }, 1)).receipt.succeeded).toBe(true);
});

test("when it is killed, one call says what was lost and the next gets a new chain", async () => {
  const chains = open();
  const node = await chains.node();
  await node.request("anvil_mine", [5n]);
  await chains.snapshots.create(node, { name: "old" });
  process.kill(chains.anvilPid as number, "SIGKILL");
  await expect(node.request("eth_blockNumber")).rejects.toThrow(/died \(.+\).*snapshots are lost/);

  const next = await chains.node();
  expect(await next.quantity("eth_blockNumber")).toBe(0n);
  await expect(chains.snapshots.revert(next, "old")).rejects.toThrow(/is lost/);
});

test("a death between calls is not passed over in silence", async () => {
  const chains = open();
  await chains.node();
  process.kill(chains.anvilPid as number, "SIGKILL");
  const outcome = () => chains.node().then(() => "alive", String);
  await expect.poll(outcome, { timeout: 30_000 }).toMatch(/died/);
  expect(await outcome()).toBe("alive");
});

test("a fork killed in mid-call comes back at the same block", async () => {
  const upstream = await startAnvil();
  onTestFinished(upstream.stop);
  await rpc(upstream.url, "anvil_mine", "0x2");
  let victim: number | undefined;
  const front = await startFront(({ forward }) => {
    if (!victim) return forward(upstream.url);
    process.kill(victim, "SIGKILL");
    victim = undefined;
  });
  onTestFinished(front.stop);
  const chains = open({ fork: front.url });
  const node = await chains.node();
  await rpc(upstream.url, "anvil_mine", "0x2");

  victim = chains.anvilPid;
  await expect(node.request("eth_getBalance", [B, "latest"])).rejects.toThrow(/Anvil died/);
  expect(await (await chains.node()).quantity("eth_blockNumber")).toBe(2n);
});
