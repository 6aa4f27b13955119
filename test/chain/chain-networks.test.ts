import { generatePrivateKey, privateKeyToAddress } from "viem/accounts";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { type Anvil, startAnvil } from "../../src/chain/anvil/anvil.js";
import { type Connection, connect } from "../support/client.js";
import { copyFixtures } from "../support/fixtures.js";
import {
  type Exchange,
  type Front,
  likeRealNetwork,
  rpc,
  startFront,
} from "../support/node-front.js";
import { scratch } from "../support/scratch.js";

const project = copyFixtures(scratch(), "chain", ["Linked.sol"]);
const B = "0x0000000000000000000000000000000000001234";
const URL_KEY = "5ecretApiKey0123";
const privateKey = generatePrivateKey();
const owner = privateKeyToAddress(privateKey);

let anvil: Anvil;
let front: Front;
let url: string;
let interfere: Record<string, (exchange: Exchange) => unknown> = {};

beforeAll(async () => {
  anvil = await startAnvil({ flags: ["--chain-id", "8453"] });
  await rpc(anvil.url, "anvil_setBalance", owner, "0xde0b6b3a7640000");
  await rpc(anvil.url, "anvil_mine", "0x2");
  front = await startFront((exchange) =>
    (interfere[exchange.method] ?? likeRealNetwork(anvil.url))(exchange),
  );
  url = `${front.url}/v2/${URL_KEY}`;
});
afterEach(() => {
  interfere = {};
});
beforeEach(() => {
  front.methods.length = 0;
});
afterAll(async () => {
  await front.stop();
  await anvil.stop();
});

const sends = () => front.methods.filter((method) => method.startsWith("eth_send"));

describe("without --allow-broadcast", () => {
  let cupel: Connection;
  beforeAll(async () => {
    const env = { PRIVATE_KEY: privateKey, BASE_RPC_URL: url, OPTIMISM_RPC_URL: url };
    cupel = await connect({ project, flags: ["--rpc", url], env });
  });
  afterAll(() => cupel.close());

  test.each([
    ["send_tx", { to: B, privateKey }, "BROADCAST_REFUSED"],
    ["deploy_contract", { contract: "Linked" }, "BROADCAST_REFUSED"],
    ["impersonate", { address: B }, "NOT_A_DEVELOPMENT_NODE"],
    ["create_snapshot", {}, "NOT_A_DEVELOPMENT_NODE"],
    ["revert_snapshot", { snapshotId: "0x1" }, "NOT_A_DEVELOPMENT_NODE"],
  ])("%s leaves a real network alone", async (tool, args, code) => {
    const failure = await cupel.fail(tool, args);
    expect(failure.code).toBe(code);
    expect(JSON.stringify(failure)).not.toContain(URL_KEY);
    expect(front.methods).toEqual(["web3_clientVersion"]);
  });

  test("a network whose variable leads to another chain is refused", async () => {
    const { message } = await cupel.fail("fork_chain", { network: "optimism" });
    expect(message).toMatch(/serves chain 8453, but optimism is chain 10.*OPTIMISM_RPC_URL/);
  });

  test("a fork by name, at a block, takes the transactions that the network was spared", async () => {
    const fork = await cupel.call("fork_chain", { network: "base", blockNumber: 1 });
    const { hash } = await rpc(anvil.url, "eth_getBlockByNumber", "0x1", false);
    expect(fork).toMatchObject({ chainId: "8453", blockNumber: "1", blockHash: hash });
    expect(JSON.stringify(fork)).not.toContain(URL_KEY);
    expect((await cupel.call("send_tx", { to: B, value: 1 })).from).not.toBe(owner);
    expect(sends()).toEqual([]);
  });

  test("a fork that fails leaves the chain as it was; one that works ends its snapshots", async () => {
    await cupel.call("fork_chain", { url });
    await cupel.call("create_snapshot", { name: "kept" });
    expect((await cupel.fail("fork_chain", { url, blockNumber: 999 })).message).toMatch(
      /no block 999/,
    );
    await cupel.call("revert_snapshot", { snapshotId: "kept" });
    await cupel.call("fork_chain", { url });
    expect((await cupel.fail("revert_snapshot", { snapshotId: "kept" })).message).toMatch(
      /been replaced/,
    );
    await cupel.call("create_snapshot", { name: "kept" });
  });

  test("a fork survives its node's failure in the middle of a transaction", async () => {
    const to = `0x${"cc".repeat(20)}`;
    // sload(calldataload(0))
    await rpc(anvil.url, "anvil_setCode", to, "0x5f3554");
    await rpc(anvil.url, "evm_mine");
    await cupel.call("fork_chain", { url });
    await cupel.call("create_snapshot", { name: "start" });
    for (const data of ["0x01", "0x02"]) {
      interfere.eth_getStorageAt = ({ response }) => response.end("<html>");
      expect((await cupel.fail("send_tx", { to, data })).message).toMatch(
        /no further block was mined/,
      );
      interfere = {};
      expect((await cupel.call("send_tx", { to, data })).status).toBe("success");
    }
    await cupel.call("revert_snapshot", { snapshotId: "start" });
  });

  test("when the forked node fails, Anvil's words hide its key", async () => {
    await cupel.call("fork_chain", { url });
    interfere.eth_getBalance = ({ error }) => error(-32000, `project ${URL_KEY} is suspended`);
    interfere.eth_getAccountInfo = interfere.eth_getBalance;
    const failure = await cupel.fail("impersonate", { address: `0x${"77".repeat(20)}` });
    expect(failure).toMatchObject({
      code: "RPC_ERROR",
      message: expect.stringContaining("[hidden] is suspended"),
    });
    expect(JSON.stringify(failure)).not.toContain(URL_KEY);
  });
});

describe("with --allow-broadcast", () => {
  let cupel: Connection;
  let to: string;
  beforeAll(async () => {
    const flags = ["--rpc", url, "--allow-broadcast"];
    cupel = await connect({ project, flags, env: { PRIVATE_KEY: privateKey } });
    to = (await cupel.call("deploy_contract", { contract: "Bank", args: [B] })).address;
  });
  afterAll(() => cupel.close());

  test("PRIVATE_KEY signs for the node's chain, with a nonce for each of several sends", async () => {
    const results = await Promise.all(
      [1, 2, 3].map((value) => cupel.call("send_tx", { to, function: "deposit", value })),
    );
    const mined = await Promise.all(
      results.map(({ txHash }) => rpc(anvil.url, "eth_getTransactionByHash", txHash)),
    );
    expect(new Set(mined.map(({ nonce }) => nonce)).size).toBe(3);
    expect(mined[0]).toMatchObject({ from: owner.toLowerCase(), chainId: "0x2105" });
    expect(results[0].logs[0].decoded.eventName).toBe("Deposited");
    expect(JSON.stringify(results) + cupel.stderr()).not.toContain(privateKey.slice(2));
  });

  test("what would revert is not sent, unless gasLimit insists", async () => {
    const call = { to, function: "withdraw", args: ["1 ether"] };
    const reason = /InsufficientBalance\(\d+, 1000000000000000000\)/;
    expect((await cupel.fail("send_tx", call)).message).toMatch(reason);
    expect(sends()).toEqual([]);
    const result = await cupel.call("send_tx", { ...call, gasLimit: 100_000 });
    expect(result).toMatchObject({
      status: "reverted",
      revertReason: expect.stringMatching(reason),
    });
  });

  test("confirmations are waited for", async () => {
    interfere.eth_blockNumber = async ({ ask, result }) => {
      result((await ask(anvil.url)).result);
      await rpc(anvil.url, "evm_mine");
    };
    const { blockNumber } = await cupel.call("send_tx", { to: B, confirmations: 3 });
    expect(Number(await rpc(anvil.url, "eth_blockNumber"))).toBeGreaterThanOrEqual(
      Number(blockNumber) + 2,
    );
  });

  test("a send whose answer is lost is looked up, not repeated", async () => {
    interfere.eth_sendRawTransaction = async ({ ask, response }) => {
      await ask(anvil.url);
      response.destroy();
    };
    expect((await cupel.call("send_tx", { to: B })).status).toBe("success");
    expect(sends()).toHaveLength(1);
  });

  test.each(["eth_sendRawTransaction", "eth_getTransactionReceipt"])(
    "a failure of %s gives the hash to look for",
    async (method) => {
      interfere[method] = ({ response }) => response.end("<html>");
      const { code, message, context } = await cupel.fail("send_tx", { to: B });
      expect([code, sends().length]).toEqual(["RPC_ERROR", 1]);
      expect(context.txHash).toMatch(/^0x[0-9a-f]{64}$/);
      expect(message).toMatch(new RegExp(`${context.txHash}.*before sending again`));
    },
  );
});
