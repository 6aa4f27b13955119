import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { type Anvil, startAnvil } from "../../src/chain/anvil/anvil.js";
import { simulate } from "../../src/index.js";
import { type Connection, connect, eachTransport } from "../support/client.js";
import { copyFixtures } from "../support/fixtures.js";
import { likeRealNetwork, rpc, startFront } from "../support/node-front.js";
import { scratch } from "../support/scratch.js";

const project = copyFixtures(scratch(), "simulate", ["Events.sol", "Forward.sol"]);
const ME = "0xf39Fd6e51aad88F6F4ce6aB8827279cffFb92266";
const B = "0x0000000000000000000000000000000000001234";
/** Returns slots 0 and 1, its own balance and the caller's. */
const MIRROR = "0x5f545f5260015460205247604052333160605260805ff3";

let anvil: Anvil;
let cupel: Connection;
let bank: string;
const run = (args: object) => cupel.call("simulate_tx", { save: false, ...args });
const deploy = async (contract: string, args = []) =>
  (await cupel.call("deploy_contract", { contract, args })).address;
const words = (...values) => `0x${values.map((v) => v.toString(16).padStart(64, "0")).join("")}`;

beforeAll(async () => {
  anvil = await startAnvil();
  cupel = await connect({ project, flags: ["--rpc", anvil.url] });
  bank = await deploy("Bank", [1]);
});
afterAll(async () => {
  await cupel.close();
  await anvil.stop();
});

async function startFrontForTest(handle) {
  const front = await startFront(handle);
  onTestFinished(() => front.stop());
  return front;
}

eachTransport("simulate_tx", (transport) => {
  test("recognises a contract that it did not deploy, and changes nothing", async () => {
    const fresh = await connect({ project, transport, flags: ["--rpc", anvil.url] });
    onTestFinished(() => fresh.close());
    const before = await rpc(anvil.url, "eth_getProof", bank, [], "latest");
    const call = { to: bank, function: "deposit", value: 5 };
    expect(await fresh.call("simulate_tx", call)).toMatchObject({
      reverted: false,
      from: ME,
      logs: [
        { address: bank, decoded: { eventName: "Deposited", args: { who: ME, amount: "5" } } },
      ],
    });
    expect(await rpc(anvil.url, "eth_getProof", bank, [], "latest")).toEqual(before);
  });
});

describe("against the node", () => {
  test.each([
    ["deposit", [], "0x9"],
    ["withdraw", [4], "0x0"],
    ["withdraw", [400], "0x0"],
    ["survive", [], "0x2"],
    ["forget", [], "0x0"],
    [
      "batch",
      [
        [1, 2],
        [3, 4],
      ],
      "0x0",
    ],
    ["spin", [], "0x0"],
  ])("%s%j ends as the mined transaction does", async (name, args, value) => {
    const call = { to: bank, function: name, args, value, gasLimit: 300_000 };
    const simulated = await run({ ...call, includeRawResponse: true });
    const data = simulated.callTrace[0].input;
    const sent = { from: ME, to: bank, data, value, gas: "0x493e0" };
    const receipt = await rpc(anvil.url, "eth_sendTransactionSync", sent);
    const mined = await rpc(anvil.url, "debug_traceTransaction", receipt.transactionHash, {
      tracer: "callTracer",
    });
    const bare = ({ address, topics, data }) => [address.toLowerCase(), topics, data];
    expect(simulated.warnings).toBeUndefined();
    expect(simulated.reverted).toBe(receipt.status === "0x0");
    expect(simulated.gasUsed).toBe(receipt.gasUsed);
    expect(simulated.revertData ?? simulated.result).toBe(mined.output ?? "0x");
    expect(simulated.logs.map(bare)).toEqual(receipt.logs.map(bare));
  });

  test("a creation gives the address, code and gas of the real one", async () => {
    const simulated = await run({ contract: "Bank", args: [7] });
    const { address, txHash } = await cupel.call("deploy_contract", {
      contract: "Bank",
      args: [7],
    });
    expect(simulated).toMatchObject({
      call: "new Bank(7)",
      contractAddress: address,
      result: await rpc(anvil.url, "eth_getCode", address, "latest"),
      gasUsed: (await rpc(anvil.url, "eth_getTransactionReceipt", txHash)).gasUsed,
    });
  });

  test("runs in the block that is asked for, on that block's state", async () => {
    const visits = async (blockNumber) =>
      BigInt((await run({ to: bank, function: "visits", blockNumber })).decoded);
    const then = await rpc(anvil.url, "eth_getBlockByNumber", "latest", false);
    await cupel.call("send_tx", { to: bank, function: "deposit" });
    expect(await visits("latest")).toBe((await visits(then.number)) + 1n);
    expect(await visits("pending")).toBe((await visits(then.hash)) + 1n);

    const seen = await run({
      to: bank,
      function: "surroundings",
      blockNumber: Number(then.number),
    });
    const decimal = (hex) => `${BigInt(hex)}`;
    const { number, timestamp, miner, mixHash, parentHash } = then;
    expect(seen.warnings).toBeUndefined();
    expect(seen.decoded).toEqual([
      ...[decimal(number), decimal(timestamp), miner, decimal(mixHash)],
      ...["31337", parentHash, "1"],
    ]);
  });

  test("sees state that changed without a new block", async () => {
    const to = "0x0000000000000000000000000000000000007777";
    await rpc(anvil.url, "anvil_setCode", to, MIRROR);
    for (const value of [1, 2]) {
      await rpc(anvil.url, "anvil_setStorageAt", to, words(0), words(value));
      expect((await run({ to })).result.slice(0, 66)).toBe(words(value));
    }
  });

  test.each(["shanghai", "cancun", "prague", "osaka"])("follows a node on %s", async (hardfork) => {
    const other = await startAnvil({ flags: ["--hardfork", hardfork] });
    onTestFinished(() => other.stop());
    const transientLoad = await run({ data: "0x5f5c", rpc: other.url });
    expect(transientLoad).toMatchObject({ hardfork, reverted: hardfork === "shanghai" });
    expect(transientLoad.warnings).toBeUndefined();
  });

  test("needs only standard methods, and reads a real chain's block once", async () => {
    const front = await startFrontForTest(likeRealNetwork(anvil.url));
    const call = { to: bank, data: "0xd0e30db0", from: ME, value: 3 };
    const direct = await run(call);
    expect(await run({ ...call, rpc: front.url })).toEqual(direct);
    front.methods.length = 0;
    expect(await run({ ...call, rpc: front.url })).toEqual(direct);
    expect(front.methods).not.toContain("eth_getStorageAt");
  });

  test("a failed fetch is an error, never a zero", async () => {
    const front = await startFrontForTest(({ method, error, forward }) =>
      method === "eth_getStorageAt" ? error(-32000, "missing trie node") : forward(anvil.url),
    );
    const call = { to: bank, data: "0x8da5cb5b" };
    expect(await cupel.fail("simulate_tx", { ...call, rpc: front.url })).toMatchObject({
      code: "RPC_ERROR",
      message: expect.stringMatching(/missing trie node.*use an archive node/),
    });
    expect((await run(call)).decoded).toBe(ME);
  });

  test("says first that the node disagrees, or could not be asked", async () => {
    let reply = (exchange) => exchange.result(words(1));
    const front = await startFrontForTest((exchange) =>
      exchange.method === "eth_call" && exchange.params[0].to
        ? reply(exchange)
        : exchange.forward(anvil.url),
    );
    const report = () => cupel.text("simulate_tx", { to: bank, function: "owner", rpc: front.url });
    expect(await report()).toMatch(/^Warning: The node disagrees.* succeeds with 0x0+1,/);
    reply = (exchange) => exchange.error(3, "execution reverted");
    expect(await report()).toMatch(/^Warning: The node disagrees.* fails \(execution reverted\)/);
    reply = (exchange) => exchange.error(-32602, "too many arguments");
    expect(await report()).toMatch(/^Warning: This result was not checked/);
  });

  test("an endless loop can be cancelled, and simulations run side by side", async () => {
    // The node is spared the loop, which it could not be made to stop.
    const front = await startFrontForTest(({ method, params, error, forward }) =>
      /^eth_(call|createAccessList)/.test(method) && params[0].to
        ? error(-32601, "no")
        : forward(anvil.url),
    );
    const spin = { to: bank, function: "spin", gasLimit: "1e10", rpc: front.url };
    const controller = new AbortController();
    const { signal } = controller;
    const spinning = cupel.client.callTool({ name: "simulate_tx", arguments: spin }, { signal });
    const less = (b) => run({ to: bank, function: "less", args: [9, b] });
    const results = await Promise.all([0, 1, 2, 3, 4, 5].map(less));
    expect(results.map((result) => result.decoded)).toEqual(["9", "8", "7", "6", "5", "4"]);
    controller.abort();
    await expect(spinning).rejects.toThrow();
    expect((await less(2)).decoded).toBe("7");
  });
});

describe("state overrides", () => {
  const to = "0x0000000000000000000000000000000000008888";
  beforeAll(async () => {
    await rpc(anvil.url, "anvil_setStorageAt", to, words(0), words(10));
    await rpc(anvil.url, "anvil_setStorageAt", to, words(1), words(11));
  });

  test.each([
    [{ balance: "0x5" }, [10, 11, 5, 0]],
    [{ stateDiff: { "0x1": "0x63" } }, [10, 99, 0, 0]],
    [{ state: { "0x1": "0x63" } }, [0, 99, 0, 0]],
    [{ state: {} }, [0, 0, 0, 0]],
  ])("code with %j", async (override, seen) => {
    const stateOverrides = { [to]: { code: MIRROR, ...override } };
    const { result, warnings } = await run({ to, from: B, stateOverrides });
    expect([result, warnings]).toEqual([words(...seen), undefined]);
  });

  test("a nonce moves the address of a creation", async () => {
    // Where Anvil's first account puts its second contract.
    const { contractAddress } = await run({
      data: "0x00",
      stateOverrides: { [ME]: { nonce: "1" } },
    });
    expect(contractAddress).toBe("0xe7f1725E7734CE288F8367e1Bb143E90bb3F0512");
  });

  test("overridden code is recognised, and a balance lets a stranger pay", async () => {
    const code = await rpc(anvil.url, "eth_getCode", bank, "latest");
    const call = { to, from: B, function: "deposit", value: "1 ether" };
    const poor = await cupel.fail("simulate_tx", { ...call, to: bank });
    expect(poor).toMatchObject({
      code: "TRANSACTION_REJECTED",
      message: expect.stringMatching(/has 0 wei.*stateOverrides/),
    });
    const stateOverrides = { [to]: { code }, [B]: { balance: "1 ether" } };
    const rich = await run({ ...call, stateOverrides });
    expect(rich).toMatchObject({ call: "Bank.deposit()", decoded: "1000000000000000000" });
    expect([rich.warnings, rich.notes]).toEqual([undefined, undefined]);
  });
});

describe("arguments", () => {
  const abi = [
    {
      type: "function",
      name: "first",
      stateMutability: "view",
      inputs: [],
      outputs: [{ type: "int8" }],
    },
    {
      type: "function",
      name: "owner",
      stateMutability: "view",
      inputs: [],
      outputs: [{ type: "uint160" }],
    },
  ];

  test("abi and functionName say how to read the result", async () => {
    const { decoded } = await run({ to: bank, data: "0x8da5cb5b", abi, functionName: "owner" });
    expect(decoded).toBe(`${BigInt(ME)}`);
  });

  test.each([
    [{ data: "0x8da5cb5b", abi, functionName: "first" }, "the calldata calls owner()"],
    [{ stateOverrides: { [B]: { state: {}, stateDiff: {} } } }, "Give one"],
    [{ stateOverrides: { [B]: { slots: {} } } }, "has no field slots"],
    [{ stateOverrides: { [B.slice(0, -1)]: {} } }, "39 digits"],
    [{ gasLimit: 20_000 }, "under the 21000"],
    [{ blockNumber: 999_999 }, "has no block 999999"],
    [{ to: undefined }, "Give to"],
  ])("refuses %j", async (args, message) => {
    expect((await cupel.fail("simulate_tx", { to: bank, ...args })).message).toContain(message);
  });

  test("the library's simulate takes bigints and gives the tool's result", async () => {
    const call = { to: bank, function: "less" };
    const result = await simulate({ ...call, project, rpc: anvil.url, args: [2n ** 60n, 1n] });
    expect(result).toEqual(await run({ ...call, args: [`${2n ** 60n}`, 1] }));
  });
});
