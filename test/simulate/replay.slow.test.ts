import { afterAll, beforeAll, expect, test } from "vitest";
import { rpc } from "../support/node-front.js";
import { expectReplaysToMatch, type MintChain, startMintChain } from "./mint-chain.js";

let chain: MintChain;
beforeAll(async () => {
  chain = await startMintChain();
});
afterAll(() => chain.stop());

test("replays of 1,000 varied transactions match their receipts", {
  timeout: 600_000,
}, async () => {
  await expectReplaysToMatch(chain, 100);
});

// Anvil takes seconds to load what it checks blobs with.
test("a replay of a blob transaction sees its hashes and pays for them", async () => {
  const { anvil, cupel, send } = chain;
  const blob = `0x${"00".repeat(131_072)}`;
  const infinity = `0xc0${"00".repeat(47)}`;
  const sidecar = { blobs: [blob], commitments: [infinity], proofs: [infinity] };
  const logger = "0x0000000000000000000000000000000000004844";
  // log3(0, 0, blobhash(0), blobbasefee(), balance(caller()))
  await rpc(anvil.url, "anvil_setCode", logger, "0x33314a5f495f5fa3");
  const txHash = await send({ to: logger, ...sidecar, maxFeePerBlobGas: "0x10", type: "0x3" });
  const { type } = await rpc(anvil.url, "eth_getTransactionReceipt", txHash);
  const { matchesReceipt, logs } = await cupel.call("trace_transaction", { txHash });
  expect([type, matchesReceipt]).toEqual(["0x3", true]);
  expect(logs[0].topics[0]).toMatch(/^0x01/);
});
