import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { keccak256, pad, toHex } from "viem";
import { afterAll, beforeAll, expect, test } from "vitest";
import { type Connection, connect } from "../support/client.js";
import { rpc } from "../support/node-front.js";
import { B, type ReadingChain, startReadingChain } from "../support/reading-chain.js";

const STRANGER = pad("0x7001", { size: 20 });

let chain: ReadingChain;
let server: Connection;
let orders: string;

beforeAll(async () => {
  chain = await startReadingChain();
  orders = await chain.deploy("Orders");
  // Returns 42 to any call.
  await rpc(chain.url, "anvil_setCode", STRANGER, "0x602a5f5260205ff3");
  server = await connect(chain.server);
});
afterAll(async () => {
  await server?.close();
  await chain?.stop();
});

const send = (to, name, args = [], more = {}) =>
  server.call("send_tx", { to, function: name, args, ...more });

test.each([
  ["quote((address,uint96))", [[B, 4]], "4"],
  ["quote((address[],uint96))", [{ tokens: [B, B], amount: 4 }], "8"],
  ["quote", [[[B, B], "4"]], "8"],
  [
    "area",
    [
      [
        [2, 3],
        [4, 5],
      ],
      [],
    ],
    "26",
  ],
])("%s is called without an ABI being given", async (name, args, result) => {
  expect((await send(orders, name, args)).decoded).toBe(result);
});

test("a name is looked up behind a proxy", async () => {
  const proxy = await chain.deploy("Proxy", orders);
  expect((await send(proxy, "quote", [[B, 4]])).decoded).toBe("4");
});

test("an error is decoded though the ABI of the contract called lacks it", async () => {
  const result = await send(await chain.deploy("Forward"), "pay", [], { value: 2 });
  expect(result).toMatchObject({ status: "reverted", revertReason: "Short(2, 5)" });
});

test("unknown code is called by signature or ABI, and a borrowed type is stated", async () => {
  expect((await send(STRANGER, "answer()(uint8)")).decoded).toBe("42");
  const abi = ["function reply() returns (int16)"];
  expect((await send(STRANGER, "reply", [], { abi })).decoded).toBe("42");
  const borrowed = await send(STRANGER, "balanceOf", [B]);
  expect(borrowed.decoded).toBe("42");
  expect(borrowed.notes.join()).toContain("taken from another contract or a standard");
  expect((await send(STRANGER, "flag()(bool)")).decoded).toBeUndefined();
});

test("a whole signature that the contract lacks is sent, with a note", async () => {
  const { status, notes } = await send(orders, "area(uint256)", [1]);
  expect(status).toBe("reverted");
  expect(notes.join()).toMatch(/called as written.* It has area\(/);
});

test("after an upgrade in a bundle, the new code's functions run and give their own types", async () => {
  const [before, after] = [await chain.deploy("Before"), await chain.deploy("After")];
  const to = await chain.deploy("Proxy", before);
  const transactions = [
    { to, function: "upgradeTo", args: [after] },
    { to, function: "added()" },
    { to, function: "level" },
  ];
  const { results } = await server.call("simulate_bundle", {
    transactions,
    includeStateDiff: true,
  });
  expect(results[0].stateDiff).toMatchObject([
    { variable: "eip1967.implementation", before, after },
  ]);
  expect([results[1].decoded, results[2].decoded]).toEqual([true, "-1"]);
});

test("a proxy's slots have one name, also in code that is not recognised", async () => {
  const address = pad("0x7002", { size: 20 });
  const variable = "eip1967.admin";
  const slot = toHex(BigInt(keccak256(toHex("eip1967.proxy.admin"))) - 1n);
  await rpc(chain.url, "anvil_setCode", address, `0x7f${slot.slice(2)}545f5260205ff3`);
  const stateOverrides = { [address]: { storage: { [variable]: B } } };
  const simulated = await server.call("simulate_tx", { to: address, data: "0x", stateOverrides });
  expect(simulated.result).toBe(pad(B));

  await server.call("set_state", { address, storage: { [variable]: B } });
  expect((await server.call("read_storage", { address, variable })).decoded.value).toBe(B);
  const { variables } = await server.call("read_storage", { address, slot });
  expect(variables).toMatchObject([{ variable, value: B }]);
});

test("the block that set_state mines holds its changes", async () => {
  await server.call("set_state", {
    address: STRANGER,
    storage: { "0x1": "0x6" },
    advanceBlocks: 1,
  });
  const { accountProof } = await rpc(chain.url, "eth_getProof", STRANGER, [], "latest");
  const { stateRoot } = await rpc(chain.url, "eth_getBlockByNumber", "latest", false);
  expect(keccak256(accountProof[0])).toBe(stateRoot);
});

test("set_state with two blocks to mine leaves the earlier block as it was", async () => {
  const before = await rpc(chain.url, "eth_blockNumber");
  const edit = { address: STRANGER, storage: { "0x2": "0x7" }, advanceBlocks: 2 };
  expect((await server.call("set_state", edit)).blockNumber).toBe(`${Number(before) + 2}`);
  const at = async (block) =>
    Number(await rpc(chain.url, "eth_getStorageAt", STRANGER, "0x2", block));
  expect([await at(before), await at("latest")]).toEqual([0, 7]);
});

test("a call to an address without code is warned of", async () => {
  expect((await send(B, "ping()")).notes.join()).toContain("no code");
});

test.each([
  [{ function: "aera" }, "UNKNOWN_FUNCTION", "Did you mean area("],
  [{ function: "area(Shape)", args: [1] }, "UNKNOWN_FUNCTION", "Did you mean area("],
  [{ function: "zebra" }, "UNKNOWN_FUNCTION", "whole signature, contract or abi"],
  [{ function: "quote" }, "AMBIGUOUS_FUNCTION", "quote((address[],uint96))"],
  [{ function: "zebra", to: STRANGER }, "UNKNOWN_FUNCTION", "whole signature"],
  [{ function: "f(uint256)", to: STRANGER, args: [1e18] }, "INVALID_ARGUMENT", "past 2^53"],
  [{ function: "area", data: "0x" }, "INVALID_ARGUMENT", "not both"],
  [{ args: [1] }, "INVALID_ARGUMENT", "needs function"],
])("%j is refused", async (args, code, words) => {
  expect(await server.fail("send_tx", { to: orders, ...args })).toMatchObject({
    code,
    message: expect.stringContaining(words),
  });
});

test("a deployment keeps its own layout when the source is edited or broken", async () => {
  const path = join(chain.folder, "Packed.sol");
  const { address } = await server.call("deploy_contract", { contract: "Packed" });
  const source = readFileSync(path, "utf8");
  for (const edited of [
    source.replace("address keeper", "uint256 first; address keeper"),
    "contract {",
  ]) {
    writeFileSync(path, edited);
    expect((await server.call("read_storage", { address, variable: "tick" })).decoded.value).toBe(
      "-2",
    );
  }
  expect((await send(STRANGER, "answer()(uint8)")).decoded).toBe("42");

  writeFileSync(path, source.replace("address keeper", "uint256 first; address keeper"));
  const named = await server.call("read_storage", {
    address,
    variable: "tick",
    contract: "Packed",
  });
  expect(named.decoded.value).toBe("-2");
});
