import { generatePrivateKey, privateKeyToAddress } from "viem/accounts";
import { encodeErrorResult, getAddress, parseAbi, toFunctionSelector } from "viem/utils";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Anvil, startAnvil } from "../../src/chain/anvil/anvil.js";
import { type Connection, connect, eachTransport } from "../support/client.js";
import { copyFixtures } from "../support/fixtures.js";
import { rpc } from "../support/node-front.js";
import { scratch } from "../support/scratch.js";

const project = copyFixtures(scratch(), "chain", ["Events.sol", "Forward.sol", "Linked.sol"]);
const FIRST = "0xf39Fd6e51aad88F6F4ce6aB8827279cffFb92266";
const B = "0x0000000000000000000000000000000000001234";
const WHALE = getAddress("0x00000000000000000000000000000000000000aa");

eachTransport("the tools that change a chain", (transport) => {
  test("deploy, send, impersonate, snapshot, revert and fork", async ({ onTestFinished }) => {
    const upstream = await startAnvil({ flags: ["--chain-id", "777"] });
    onTestFinished(upstream.stop);
    await rpc(upstream.url, "anvil_setBalance", WHALE, "0xde0b6b3a7640000");
    const { call, close } = await connect({ project, transport });
    onTestFinished(close);

    const fork = await call("fork_chain", { url: upstream.url });
    expect(fork).toMatchObject({ chainId: "777", blockNumber: "0" });
    const { address: to } = await call("deploy_contract", { contract: "Bank", args: [B] });
    const snapshot = await call("create_snapshot", { name: "empty", description: "no deposits" });
    const block = await rpc(fork.rpc, "eth_getBlockByNumber", "latest", false);
    const position = { blockNumber: 1, blockHash: block.hash, timestamp: Number(block.timestamp) };
    expect(snapshot).toMatchObject({ snapshotId: "0x1", name: "empty", ...position });

    expect(await call("impersonate", { address: WHALE })).toEqual({
      success: true,
      address: WHALE,
      active: true,
      balance: "0xde0b6b3a7640000",
    });
    const sent = await call("send_tx", {
      to,
      from: WHALE,
      function: "deposit",
      value: "0.5 ether",
    });
    const receipt = await rpc(fork.rpc, "eth_getTransactionReceipt", sent.txHash);
    expect(sent).toMatchObject({
      status: "success",
      from: WHALE,
      to,
      blockNumber: "2",
      blockHash: receipt.blockHash,
      gasUsed: `${BigInt(receipt.gasUsed)}`,
      effectiveGasPrice: `${BigInt(receipt.effectiveGasPrice)}`,
      decoded: "500000000000000000",
      logs: [
        {
          address: to,
          topics: receipt.logs[0].topics,
          data: receipt.logs[0].data,
          logIndex: 0,
          transactionIndex: 0,
          decoded: {
            eventName: "Deposited",
            args: { account: WHALE, amount: "500000000000000000" },
          },
        },
      ],
    });

    expect(await call("revert_snapshot", { snapshotId: "empty" })).toMatchObject({
      success: true,
      reverted: true,
      snapshotId: "0x1",
      ...position,
    });
    expect(await rpc(fork.rpc, "eth_getBalance", to, "latest")).toBe("0x0");
    expect(await rpc(upstream.url, "eth_blockNumber")).toBe("0x0");
  });
});

describe("on a development node", () => {
  const serversKey = generatePrivateKey();
  let anvil: Anvil;
  let cupel: Connection;
  let bank: string;
  const send = (args: object) => cupel.call("send_tx", { to: bank, ...args });
  const deploy = (args: object) => cupel.call("deploy_contract", args);
  const height = async () => Number(await rpc(anvil.url, "eth_blockNumber"));
  const read = async (to: string, signature: string) =>
    Number(await rpc(anvil.url, "eth_call", { to, data: toFunctionSelector(signature) }, "latest"));

  beforeAll(async () => {
    anvil = await startAnvil();
    cupel = await connect({
      project,
      flags: ["--rpc", anvil.url],
      env: { PRIVATE_KEY: serversKey },
    });
    bank = (await deploy({ contract: "Bank", args: [B] })).address;
  });
  afterAll(async () => {
    await cupel.close();
    await anvil.stop();
  });

  describe("deploy_contract", () => {
    test("links a library that needs another, and deploys each only once", async () => {
      const first = await deploy({ contract: "Linked" });
      expect(first.libraries.map(({ contract }) => contract)).toEqual([
        "Linked.sol:Twice",
        "Linked.sol:Tally",
      ]);
      await send({ to: first.address, function: "add", args: [50] });
      expect(await read(first.address, "total()")).toBe(100);

      const before = await height();
      await deploy({ contract: "Linked" });
      const given = await deploy({
        contract: "Linked",
        libraries: { Tally: first.libraries[1].address },
      });
      expect([await height(), given.libraries.length]).toEqual([before + 2, 1]);
    });

    test("takes inline source that imports the project, and knows it afterwards", async () => {
      const source = `import {IBank} from "./Bank.sol";
        contract Saver {
          constructor() payable {}
          function save(IBank bank) external returns (uint256) { return bank.deposit{value: 7}(); }
        }`;
      const { address } = await deploy({ source, value: 7 });
      expect(await send({ to: address, function: "save", args: [bank] })).toMatchObject({
        decoded: "7",
      });
    });

    test("reports a constructor's revert as a result, without an address", async () => {
      const result = await deploy({ contract: "Bank", args: [`0x${"0".repeat(40)}`] });
      expect(result).toMatchObject({ status: "reverted", revertReason: "NoOwner()" });
      expect(result).not.toHaveProperty("address");
    });

    test.each([
      [{}, "INVALID_ARGUMENT", /contract.*or source/],
      [{ contract: "Bnak" }, "UNKNOWN_CONTRACT", /Did you mean Bank/],
      [{ contract: "IBank" }, "NOT_DEPLOYABLE", /an interface/],
      [{ contract: "Bank" }, "INVALID_ARGUMENT", /constructor of Bank/],
      [{ contract: "Linked", value: 1 }, "INVALID_ARGUMENT", /not payable/],
      [{ contract: "Linked", libraries: { Tally: B } }, "INVALID_ARGUMENT", /has no code/],
      [{ source: "contract A {} contract B {}" }, "AMBIGUOUS_CONTRACT", /A, B/],
    ])("refuses %j before anything is sent", async (args, code, message) => {
      const before = await height();
      const failure = await cupel.fail("deploy_contract", args);
      expect(failure).toMatchObject({ code, message: expect.stringMatching(message) });
      expect(await height()).toBe(before);
    });

    test("names the size limit when a node enforces it", async () => {
      const holding = (bytes: number) =>
        `contract Big { function get() external pure returns (bytes memory) { return hex"${"ab".repeat(bytes)}"; } }`;
      const refused = await deploy({ source: holding(25_000) });
      expect(refused.status).toBe("reverted");
      expect(refused.notes.join()).toMatch(/limit of 24576/);
      const rejected = await cupel.fail("deploy_contract", { source: holding(50_000) });
      expect(rejected).toMatchObject({
        code: "NOT_DEPLOYABLE",
        message: expect.stringMatching(/size limit/),
      });
    });

    test("list_contracts shows the address while, and only while, the chain has it", async () => {
      const listed = async () =>
        (await cupel.call("list_contracts")).contracts.find(({ name }) => name === "Deed").address;
      const before = await cupel.call("create_snapshot");
      const { address } = await deploy({ contract: "Deed" });
      const after = await cupel.call("create_snapshot");
      expect(await listed()).toBe(address);
      await cupel.call("revert_snapshot", { snapshotId: before.snapshotId });
      expect((await deploy({ contract: "Coin" })).address).toBe(address);
      expect(await listed()).toBeUndefined();
      await cupel.call("revert_snapshot", { snapshotId: after.snapshotId });
      expect(await listed()).toBe(address);
    });
  });

  describe("send_tx", () => {
    test("sends from the first account, not from PRIVATE_KEY's", async () => {
      const { txHash, from } = await send({ to: B, value: "1 gwei" });
      const mined = await rpc(anvil.url, "eth_getTransactionByHash", txHash);
      expect([from, getAddress(mined.from), mined.value]).toEqual([FIRST, FIRST, "0x3b9aca00"]);
    });

    test("a revert is a mined result with its reason and data", async () => {
      const abi = parseAbi(["error InsufficientBalance(uint256, uint256)"]);
      const result = await send({ function: "withdraw", args: [5] });
      expect(result).toMatchObject({
        status: "reverted",
        revertReason: "InsufficientBalance(0, 5)",
        revertData: encodeErrorResult({ abi, args: [0n, 5n] }),
      });
      expect((await rpc(anvil.url, "eth_getTransactionReceipt", result.txHash)).status).toBe("0x0");
    });

    test.each([
      [{ function: "close" }, /^Reverted: only the owner/],
      [{ function: "share", args: [0] }, /Panic\(0x12\): division/],
      [{ function: "spin", gasLimit: 100_000 }, /out of gas.*all 100000 gas/],
      [{ function: "tick", value: 1 }, /not declared payable/],
      [{ to: B, function: "tick()" }, /no code at/],
    ])("explains %j", async (args, text) => {
      expect(await cupel.text("send_tx", { to: bank, ...args })).toMatch(text);
    });

    test("decodes an error that the called contract's ABI lacks", async () => {
      const { address } = await deploy({ contract: "Forward" });
      expect((await send({ to: address, function: "pay", value: 2 })).revertReason).toBe(
        "Short(2, 5)",
      );
    });

    test("tells apart two events with one topic, from contracts that a contract created", async () => {
      const { address } = await deploy({ contract: "Market" });
      const { logs } = await send({ to: address, function: "sell", args: [B] });
      expect(logs.map((log) => log.decoded.args)).toMatchObject([
        { value: "2500000" },
        { tokenId: "7" },
      ]);
    });

    test("gives enough gas to an inner call whose failure would be swallowed", async () => {
      expect((await send({ function: "tryToFill" })).decoded).toBe(true);
    });

    test("deploys raw bytecode", async () => {
      const result = await cupel.call("send_tx", { data: "0x60fe5f5360015ff3" });
      expect(await rpc(anvil.url, "eth_getCode", result.contractAddress, "latest")).toBe("0xfe");
      expect(result).not.toHaveProperty("to");
    });

    test.each([
      [
        { gasPrice: "3 gwei", gasLimit: "0x186a0" },
        { type: "0x0", gasPrice: "0xb2d05e00", gas: "0x186a0" },
      ],
      [
        { maxFeePerGas: "3 gwei", maxPriorityFeePerGas: 7 },
        { type: "0x2", maxFeePerGas: "0xb2d05e00", maxPriorityFeePerGas: "0x7" },
      ],
    ])("passes %j on", async (terms, expected) => {
      const { txHash } = await send({ function: "tick", ...terms });
      expect(await rpc(anvil.url, "eth_getTransactionByHash", txHash)).toMatchObject(expected);
    });

    test.each([
      [{ gasPrice: 1, maxFeePerGas: 1 }, "INVALID_ARGUMENT", /excludes/],
      [{ maxFeePerGas: 1, maxPriorityFeePerGas: 2 }, "INVALID_ARGUMENT", /above maxFeePerGas/],
      [{ to: undefined }, "INVALID_ARGUMENT", /Give to/],
      [{ to: B.slice(0, -1) }, "INVALID_ARGUMENT", /39 digits/],
      [{ confirmations: 101 }, "INVALID_ARGUMENT", /confirmations/],
      [{ nonce: 0 }, "TRANSACTION_REJECTED", /nonce too low/],
      [{ nonce: 5000 }, "TRANSACTION_REJECTED", /leaves a gap/],
      [{ data: "0x0c55699c", gasLimit: "21000" }, "TRANSACTION_REJECTED", /Raise gasLimit/],
      [{ value: "1e30" }, "TRANSACTION_REJECTED", /Insufficient funds/],
    ])("refuses %j", async (args, code, message) => {
      const failure = await cupel.fail("send_tx", { to: bank, ...args });
      expect(failure).toMatchObject({
        tool: "send_tx",
        code,
        message: expect.stringMatching(message),
      });
      expect(await rpc(anvil.url, "txpool_status")).toEqual({ pending: "0x0", queued: "0x0" });
    });

    test("mines the confirmations that it is asked for", async () => {
      const { blockNumber } = await send({ function: "tick", confirmations: 3 });
      expect(await height()).toBe(Number(blockNumber) + 2);
    });

    test("mines a block on a node that would not", async ({ onTestFinished }) => {
      await rpc(anvil.url, "evm_setAutomine", false);
      onTestFinished(() => rpc(anvil.url, "evm_setAutomine", true));
      expect((await send({ function: "tick" })).notes.join()).toMatch(/a block was mined/);
    });

    test("with a key, acts as its account but signs nothing and leaves it locked", async () => {
      const privateKey = generatePrivateKey();
      const from = privateKeyToAddress(privateKey);
      await send({ to: from, value: "0.001 ether" });
      const result = await send({ function: "tick", privateKey });
      expect(result).toMatchObject({ status: "success", from });
      expect(JSON.stringify(result)).not.toContain(privateKey.slice(2));
      const { r } = await rpc(anvil.url, "eth_getTransactionByHash", result.txHash);
      expect(BigInt(r)).toBeLessThan(2n);
      expect((await cupel.fail("send_tx", { to: bank, from })).message).toMatch(/Call impersonate/);
    });

    test("never repeats a key that it refuses", async () => {
      const key = generatePrivateKey();
      for (const args of [
        { privateKey: key.slice(0, -1) },
        { privateKey: `${key}x` },
        { privateKey: key, from: B },
      ]) {
        const failure = await cupel.fail("send_tx", { to: B, ...args });
        expect(failure.code).toBe("INVALID_ARGUMENT");
        expect(JSON.stringify(failure) + cupel.stderr()).not.toContain(key.slice(4, 14));
      }
    });

    test("sends and snapshots at once each see a whole state", async () => {
      const start = await read(bank, "count()");
      const first = await height();
      const results = await Promise.all(
        Array.from({ length: 40 }, (_, i) =>
          i % 4 ? send({ function: "tick" }) : cupel.call("create_snapshot"),
        ),
      );
      const counts = results.flatMap(({ decoded }) => (decoded ? Number(decoded) - start : []));
      expect(counts.sort((a, b) => a - b)).toEqual(Array.from({ length: 30 }, (_, i) => i + 1));
      for (const { snapshotId, blockNumber } of results
        .filter((result) => result.snapshotId)
        .reverse()) {
        await cupel.call("revert_snapshot", { snapshotId });
        expect(await read(bank, "count()")).toBe(start + blockNumber - first);
      }
    });
  });

  test("impersonate warns of a zero balance, and lasts until it is stopped", async () => {
    expect(await cupel.call("impersonate", { address: WHALE })).toMatchObject({
      balance: "0x0",
      warning: expect.stringMatching(/zero balance/),
    });
    expect((await cupel.fail("send_tx", { to: bank, from: WHALE })).message).toMatch(/has 0 wei/);
    expect((await send({ to: WHALE, value: "1 ether" })).notes.join()).toContain(
      `To act as ${WHALE}`,
    );
    expect((await send({ from: WHALE, function: "tick" })).from).toBe(WHALE);

    const stopped = await cupel.call("impersonate", { address: WHALE, stopImpersonating: true });
    expect(stopped).toEqual({ success: true, address: WHALE, active: false });
    expect((await cupel.fail("send_tx", { to: bank, from: WHALE })).code).toBe(
      "TRANSACTION_REJECTED",
    );
  });

  describe("snapshots", () => {
    test("can be reverted to again and again, in either direction", async () => {
      const start = await read(bank, "count()");
      await cupel.call("create_snapshot", { name: "state-a" });
      await send({ function: "tick" });
      await cupel.call("create_snapshot", { name: "state-b" });
      const warnings = [];
      for (const [snapshotId, ticks] of [
        ["state-a", 0],
        ["state-b", 1],
        ["state-a", 0],
        ["state-b", 1],
      ] as const) {
        await send({ function: "tick" });
        warnings.push((await cupel.call("revert_snapshot", { snapshotId })).warning ?? "");
        expect(await read(bank, "count()")).toBe(start + ticks);
      }
      expect(warnings.map((warning) => /already reverted/.test(warning))).toEqual([
        false,
        false,
        true,
        true,
      ]);
    });

    test("names are unique, and one that is mistyped is suggested", async () => {
      await cupel.call("create_snapshot", { name: "avant l'été" });
      const again = await cupel.fail("create_snapshot", { name: "avant l'été".normalize("NFD") });
      expect(again.code).toBe("SNAPSHOT_EXISTS");
      expect(await cupel.fail("revert_snapshot", { snapshotId: "avant l'ete" })).toMatchObject({
        code: "SNAPSHOT_NOT_FOUND",
        message: expect.stringContaining("Did you mean avant l'été?"),
      });
      expect((await cupel.fail("create_snapshot", { name: "0x1" })).message).toMatch(
        /mistaken for an id/,
      );
    });
  });
});
