import { getAddress, keccak256, pad } from "viem";
import { describe, expect, onTestFinished, test } from "vitest";
import { startAnvil } from "../../src/chain/anvil/anvil.js";
import { likeRealNetwork, rpc, startFront } from "../support/node-front.js";
import { B, calldata, transact } from "../support/verify-chain.js";
import {
  chain,
  frontWith,
  getValues,
  PACKED,
  server,
  tampering,
  verifyPacked,
} from "./served-chain.js";

describe("what cannot be proved is not verified", () => {
  const flip = (hex: string) => hex.slice(0, -1) + (hex.endsWith("0") ? "1" : "0");
  const cases: [string, string, () => Promise<object> | object][] = [
    ["an address without code", "no-code", () => ({ address: B })],
    ["a proxy that is not there", "mismatch", () => ({ proxy: pad("0x01") })],
    ["no assertions", "no-assertions", () => ({ storage: {} })],
    ["no assertions in a partial check", "no-assertions", () => ({ storage: {}, partial: true })],
    ["two values for the same bits", "contradictory", () => ({ storage: { ...PACKED, "0x0": 1 } })],
    [
      "a node without eth_getProof",
      "no-proofs",
      async () => ({
        rpc: await frontWith(({ error }) => error(-32601, "no such method"), "eth_getProof"),
      }),
    ],
    [
      "a storage node that does not hash",
      "bad-proof",
      async () => ({
        rpc: await tampering("eth_getProof", ({ storageProof }) => {
          for (const answer of storageProof) answer.proof = answer.proof.map(flip);
        }),
      }),
    ],
    [
      "a proof of another state root",
      "bad-proof",
      async () => ({
        rpc: await tampering("eth_getBlockByNumber", (block) => {
          block.stateRoot = flip(block.stateRoot);
        }),
      }),
    ],
    [
      "a header that is not its hash's",
      "bad-proof",
      async () => ({
        rpc: await tampering("eth_getBlockByNumber", (block) =>
          Object.assign(block, { gasLimit: "0x1" }),
        ),
      }),
    ],
    [
      "a header of a form whose hash cannot be recomputed",
      "other-header",
      async () => ({
        rpc: await tampering("eth_getBlockByNumber", (block) =>
          Object.assign(block, { gasLimit: "0x1", extDataHash: "0x" }),
        ),
      }),
    ],
    [
      "code that is not the account's",
      "bad-proof",
      async () => ({
        rpc: await frontWith(({ result }) => result("0x00"), "eth_getCode"),
      }),
    ],
    [
      "proofs of another trie",
      "other-trie",
      async () => ({
        rpc: await tampering("eth_getProof", (proof) => {
          proof.accountProof = [`0x09${"11".repeat(64)}`];
        }),
      }),
    ],
    [
      "a block that is replaced meanwhile",
      "reorganised",
      async () => {
        let asked = 0;
        const replace = (block) => Object.assign(block, asked++ > 0 && { hash: flip(block.hash) });
        return { rpc: await tampering("eth_getBlockByNumber", replace) };
      },
    ],
  ];
  test.each(cases)("%s: %s", async (_, status, fields) => {
    expect(await verifyPacked(await fields())).toMatchObject({ verified: false, status });
  });

  test("state that was edited without a block is listed, but not as complete", async () => {
    const address = await chain.deploy("Packed");
    await rpc(chain.url, "anvil_setStorageAt", address, pad("0x9"), pad("0x1"));
    const listing = await server.call("dump_storage", { address, rpc: chain.url });
    expect(listing).toMatchObject({ complete: false, slots: 2 });
    await rpc(chain.url, "evm_mine");
    expect((await server.call("dump_storage", { address, rpc: chain.url })).complete).toBe(true);
  });
});

test("a fork's state is that of its block with the local changes, mined or not", async () => {
  const address = await chain.deploy("Crowd");
  await chain.send(address, "fill(uint256,uint256,bool)", 0n, 30n, true);
  const fork = await startAnvil({ fork: { url: chain.front.url } });
  onTestFinished(fork.stop);
  const dump = () => server.call("dump_storage", { address, rpc: fork.url });
  const storage = getValues((await dump()).entries);
  const claim = { address, contract: "Crowd", storage, rpc: fork.url };
  expect((await server.call("verify_deployment", claim)).verified).toBe(true);

  await rpc(fork.url, "anvil_setStorageAt", address, pad("0x9"), pad("0x1"));
  expect((await server.call("verify_deployment", claim)).unasserted).toMatchObject([
    { slot: "0x9" },
  ]);
  await transact(fork.url, {
    to: address,
    data: calldata("fill(uint256,uint256,bool)", 30n, 31n, false),
  });
  const listing = await dump();
  expect(listing).toMatchObject({
    complete: true,
    slots: 32,
    unchecked: [expect.stringContaining("fork")],
  });
  const after = getValues(listing.entries);
  expect(Object.keys(after).filter((path) => path.startsWith("balances."))).toHaveLength(31);
  expect((await server.call("verify_deployment", { ...claim, storage: after })).verified).toBe(
    true,
  );

  const [{ slot, variable }] = listing.entries;
  await rpc(fork.url, "anvil_setStorageAt", address, pad(slot), pad("0x0"));
  expect(
    (await server.call("verify_deployment", { ...claim, storage: after })).mismatches,
  ).toMatchObject([{ variable, actual: "0" }]);
});

test("a node that says it is a fork cannot change the state of a block that is pinned by hash", async () => {
  const address = await chain.deploy("Packed");
  const { hash } = await rpc(chain.url, "eth_getBlockByNumber", "latest", false);
  const fork = await startAnvil({ fork: { url: chain.front.url } });
  onTestFinished(fork.stop);
  await rpc(fork.url, "anvil_setStorageAt", address, pad("0x9"), pad("0x1"));
  const claim = { address, storage: { ...PACKED, "0x9": 1 }, rpc: fork.url };
  expect((await verifyPacked(claim)).verified).toBe(true);
  expect((await verifyPacked({ ...claim, blockNumber: hash })).verified).toBe(false);
  await server.call("scaffold_verification", { address, rpc: fork.url, output: "forked.ts" });
  expect(
    (await server.call("verify_deployment", { file: "forked.ts", rpc: fork.url })).verified,
  ).toBe(true);
});

test.each([true, false])(
  "1,000 slots are listed and named in few calls (logged: %s)",
  async (loudly) => {
    const address = await chain.deploy("Crowd");
    await chain.send(address, "fill(uint256,uint256,bool)", 0n, 1000n, loudly);
    const before = chain.front.methods.length;
    const { entries, complete } = await server.call("dump_storage", { address, contract: "Crowd" });
    expect(complete).toBe(true);
    expect(entries.filter(({ variable }) => variable)).toHaveLength(1000);
    expect(chain.front.methods.length - before).toBeLessThanOrEqual(loudly ? 20 : 30);
  },
);

test("1,000 slots are listed in 20 calls by a node that has no logs and no past", async () => {
  const address = await chain.deploy("Crowd");
  await chain.send(address, "fill(uint256,uint256,bool)", 0n, 1000n, false);
  const latest = await rpc(chain.url, "eth_blockNumber");
  const front = await startFront((exchange) => {
    const { method, params, error } = exchange;
    const isPast = method === "eth_getLogs" || (method === "eth_getProof" && params[2] !== latest);
    return isPast ? error(-32000, "missing trie node") : likeRealNetwork(chain.url)(exchange);
  });
  onTestFinished(front.stop);
  const listing = await server.call("dump_storage", { address, contract: "Crowd", rpc: front.url });
  expect(listing).toMatchObject({ complete: true, slots: 1000 });
  expect(front.methods.length, front.methods.join()).toBeLessThanOrEqual(20);
});

test("a key that is in no log is looked for first in the blocks that have one", async () => {
  const address = await chain.deploy("Crowd");
  await chain.send(address, "pay(uint256)", 7n);
  await rpc(chain.url, "anvil_mine", 100);
  const before = chain.front.methods.length;
  const { entries } = await server.call("dump_storage", { address, contract: "Crowd" });
  expect(entries[0].variable).toBe(`balances.${getAddress(keccak256(pad("0x07")).slice(0, 42))}`);
  const proofs = chain.front.methods.slice(before).filter((method) => method === "eth_getProof");
  expect(proofs.length).toBeLessThanOrEqual(3);
});
