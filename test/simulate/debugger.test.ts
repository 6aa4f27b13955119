import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { encodeFunctionData, encodePacked, erc20Abi, toHex, toRlp } from "viem";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { readUnsigned } from "../../src/actions/simulate/read-unsigned.js";
import { type Anvil, startAnvil } from "../../src/chain/anvil/anvil.js";
import { SavedSimulations } from "../../src/debug/saved-simulations.js";
import { tokensInAll } from "../../src/report/tokens.js";
import { runCli } from "../support/cli.js";
import { type Connection, connect, eachTransport } from "../support/client.js";
import { fixture } from "../support/fixtures.js";
import { likeRealNetwork, rpc, startFront } from "../support/node-front.js";
import { CUPEL_HOME, scratch, setEnv } from "../support/scratch.js";
import {
  B,
  encode,
  expectReplaysToMatch,
  ME,
  type MintChain,
  startMintChain,
} from "./mint-chain.js";

const project = fixture("debugger");

let chain: MintChain;
let anvil: Anvil;
let cupel: Connection;
let to: `0x${string}`;

beforeAll(async () => {
  chain = await startMintChain();
  ({ anvil, cupel, to } = chain);
});
afterAll(() => chain.stop());

async function startFrontForTest(handle = likeRealNetwork(anvil.url), intercept?) {
  const front = await startFront(handle, intercept);
  onTestFinished(() => front.stop());
  return front;
}
const mint = (amount) => ({ to, function: "mint", args: [ME, amount] });
const send = (fields) => chain.send(fields);
const pay = (amount) => ({ to, function: "transfer", args: [B, amount] });

eachTransport("the debug tools", (transport) => {
  test("save what another server shows again, with no chain and no project", async () => {
    const txHash = await send({ to, data: encode("note", "hello") });
    const { results } = await cupel.call("simulate_bundle", { transactions: [mint(5), pay(3)] });
    const later = await connect({ project: scratch(), transport, env: { CUPEL_HOME } });
    onTestFinished(() => later.close());
    const { simulationId } = results[1];
    expect(await later.call("get_simulation", { simulationId })).toEqual(results[1]);
    const { stateDiff } = await later.call("get_simulation", {
      simulationId,
      includeStateDiff: true,
    });
    expect(stateDiff[0]).toMatchObject({ address: to, variable: `balanceOf.${ME}`, after: "2" });
    const page = await later.call("list_simulations", { perPage: 1 });
    expect(page).toMatchObject({ nextPage: 2, simulations: [{ simulationId }] });
    const traced = await later.call("trace_transaction", { txHash, rpc: anvil.url });
    expect(traced).toMatchObject({ matchesReceipt: true, reverted: false });
    const bundle = { transactions: [{ to: B }], rpc: anvil.url };
    expect(await later.call("simulate_bundle", bundle)).not.toHaveProperty("failedAt");
  });
});

describe("a bundle", () => {
  test("shares state, names the step that broke, and has the node check each step", async () => {
    const transactions = [mint(500), pay(350), pay(350), pay(150)];
    const { results, failedAt } = await cupel.call("simulate_bundle", { transactions });
    expect(failedAt).toBe(2);
    expect(results.map((it) => [it.reverted, it.warnings])).toEqual(
      [false, false, true, false].map((reverted) => [reverted, undefined]),
    );
    expect(results[2].stack.map((at) => at.function)).toEqual(["transfer", "fallback"]);
    expect(await cupel.text("simulate_bundle", { transactions })).toMatch(/^Step 3 of 4/);
  });

  test("names the step whose arguments are wrong", async () => {
    const failure = await cupel.fail("simulate_bundle", { transactions: [mint(1), pay("x")] });
    expect(failure.message).toMatch(/^transactions\[1\]: /);
  });
});

describe("a simulation", () => {
  test("overrides storage by variable behind a proxy, and the block", async () => {
    const stateOverrides = { [to]: { storage: { [`balanceOf.${ME}`]: 9 } } };
    const paid = await cupel.call("simulate_tx", { ...pay(9), stateOverrides });
    expect([paid.reverted, paid.warnings]).toEqual([false, undefined]);
    const call = { to, function: "note", args: [""], blockOverrides: { timestamp: 4e9 } };
    const later = await cupel.call("simulate_tx", call);
    expect([later.decoded, later.warnings]).toEqual(["4000000000", undefined]);
  });

  test("sums transfers by account, and unwraps a multicall", async () => {
    const calls = [encode("mint", ME, 500n), encode("transfer", B, 150n)];
    const text = await cupel.text("simulate_tx", { to, function: "multicall", args: [calls] });
    expect(text).toContain(`calldata:\n  mint(${ME}, 500)\n  transfer(${B}, 150)`);
    expect(text).toContain(`  ${ME}: +3.5 MNT (Front)\n  ${B}: +1.5 MNT (Front)`);
  });

  const zero = toHex(0, { size: 32 });

  test("unwraps a timelock's call of a Safe's batch, with no source", async () => {
    const inner = encode("transfer", B, 7n);
    const types = ["uint8", "address", "uint256", "uint256", "bytes"];
    const batch = encode("multiSend", encodePacked(types, [1, ME, 5n, 68n, inner]));
    const data = encode("schedule", B, 0n, batch, zero, zero, 1n);
    expect((await cupel.call("simulate_tx", { to: B, data })).innerCalls).toMatchObject([
      { depth: 0, to: B, text: expect.stringMatching(/^multiSend/) },
      { depth: 1, to: ME, value: "5", delegates: true, text: `transfer(${B}, 7)` },
    ]);
  });

  const transfer = encodeFunctionData({ abi: erc20Abi, functionName: "transfer", args: [B, 7n] });
  test.each([
    ["propose(address[],uint256[],bytes[],string)", [[transfer, "0x"], "x"]],
    ["queue(address[],uint256[],bytes[],bytes32)", [[transfer, "0x"], zero]],
    ["execute(address[],uint256[],bytes[],bytes32)", [[transfer, "0x"], zero]],
    ["cancel(address[],uint256[],bytes[],bytes32)", [[transfer, "0x"], zero]],
    [
      "propose(address[],uint256[],string[],bytes[],string)",
      [["transfer(address,uint256)", ""], [`0x${transfer.slice(10)}`, "0x"], "x"],
    ],
  ])("lists each target and payment of a governor's %s", async (signature, rest) => {
    const call = { to: B, function: signature, args: [[ME, B], [0, 5], ...rest] };
    expect((await cupel.call("simulate_tx", call)).innerCalls).toEqual([
      { depth: 0, to: ME, text: `transfer(${B}, 7)` },
      { depth: 0, to: B, value: "5", text: "0x" },
    ]);
  });

  test("of 100,000 frames and hostile text stays small, with the way to the failure", async () => {
    const args = ["𒐫龘".repeat(300), 100_000];
    const call = { to, function: "flood", args, gasLimit: 6e7 };
    const request = { name: "simulate_tx", arguments: call };
    const result = await cupel.client.callTool(request, { timeout: 120_000 });
    const [{ text }] = result.content as [{ text: string }];
    expect(JSON.stringify(result.structuredContent).length).toBeLessThan(25_000);
    expect(tokensInAll(text.split("\n"))).toBeLessThan(6000);
    expect(text).toMatch(/\(depth 53\) Mint/);
  });

  test("says when its structured result lacks logs, and gives them all when asked", async () => {
    const calls = Array.from({ length: 90 }, (_, i) => encode("mint", B, BigInt(i)));
    const short = await cupel.call("simulate_tx", { to, function: "multicall", args: [calls] });
    expect(short.warnings[0]).toContain(`logs has the first ${short.logs.length} of 90`);
    const { simulationId } = short;
    const whole = await cupel.call("get_simulation", { simulationId, maxTraceNodes: 201 });
    expect([whole.logs.length, whole.transfers.length, whole.warnings]).toEqual([
      90,
      90,
      undefined,
    ]);
  });

  test("on a real chain has its gas and logs checked too, in the node's own next block", async () => {
    let tamper = (_call) => {};
    const front = await startFrontForTest(async (exchange) => {
      if (exchange.method !== "eth_simulateV1") return likeRealNetwork(anvil.url)(exchange);
      const { result } = await exchange.ask(anvil.url);
      tamper(result[0].calls[0]);
      exchange.result(result);
    });
    // Its log holds the time and the parent's hash, which differ in that block.
    const call = { to, from: ME, data: encode("note", ""), rpc: front.url, save: false };
    expect((await cupel.call("simulate_tx", call)).warnings).toBeUndefined();
    tamper = (call) => Object.assign(call, { gasUsed: "0x9", logs: [] });
    expect((await cupel.call("simulate_tx", call)).warnings).toEqual([
      expect.stringMatching(/disagrees.* used 9 gas in its own eth_simulateV1.* has 0 logs/),
    ]);
  });

  test("is run afresh when a chain that seems real changed without a new block", async () => {
    const front = await startFrontForTest();
    const [at, slot] = ["0x0000000000000000000000000000000000004321", toHex(0, { size: 32 })];
    await rpc(anvil.url, "anvil_setCode", at, "0x5f545f5260205ff3");
    for (const word of [1, 2].map((value) => toHex(value, { size: 32 }))) {
      await rpc(anvil.url, "anvil_setStorageAt", at, slot, word);
      const { result, warnings } = await cupel.call("simulate_tx", { to: at, rpc: front.url });
      expect([result, warnings]).toEqual([word, undefined]);
    }
  });

  test.each([
    ["takes any batch", 1000, 200],
    ["caps batches", 2, 200],
    ["takes no batch", 1, 413],
  ])("reads the same state from a node that %s", async (_, cap, status) => {
    const error = { code: -32600, message: "batch too large" };
    const front = await startFrontForTest(undefined, (calls, response) => {
      if (calls.length > cap) response.writeHead(status).end(JSON.stringify({ id: null, error }));
    });
    const call = { to, from: ME, data: encode("mint", ME, 1n), save: false };
    const direct = await cupel.call("simulate_tx", call);
    expect(await cupel.call("simulate_tx", { ...call, rpc: front.url })).toEqual(direct);
    if (cap > 2) expect(front.requests.filter((size) => size > 3)).toHaveLength(1);
  });

  test("waits out a rate limit on a batch", async () => {
    let refusals = 2;
    const front = await startFrontForTest(undefined, (calls, response) => {
      if (calls.length > 1 && refusals-- > 0) response.writeHead(429, { "retry-after": "0" }).end();
    });
    expect((await cupel.call("simulate_tx", { ...mint(1), rpc: front.url })).reverted).toBe(false);
    expect(refusals).toBeLessThan(0);
  });
});

describe("a replay", () => {
  test("of 20 varied transactions matches their receipts", () => expectReplaysToMatch(chain, 2));

  test("of a rollup's deposit spends the ether that it mints", async () => {
    const rollup = await startAnvil({ flags: ["--optimism"] });
    onTestFinished(rollup.stop);
    const fields = [toHex(1, { size: 32 }), B, ME, "0x09", "0x07", "0x0186a0", "0x", "0x"] as const;
    const raw = `0x7e${toRlp(fields).slice(2)}`;
    const { transactionHash: txHash } = await rpc(rollup.url, "eth_sendRawTransactionSync", raw);
    expect(await cupel.call("trace_transaction", { txHash, rpc: rollup.url })).toMatchObject({
      matchesReceipt: true,
      transfers: [{ from: B, to: ME, amount: "7" }],
    });
  });

  test("says first that the receipt differs", async () => {
    const txHash = await send({ to, data: encode("note", "") });
    const front = await startFrontForTest(async (exchange) => {
      if (exchange.method !== "eth_getTransactionReceipt") return exchange.forward(anvil.url);
      exchange.result({ ...(await exchange.ask(anvil.url)).result, status: "0x0", logs: [] });
    });
    expect(await cupel.text("trace_transaction", { txHash, rpc: front.url })).toMatch(
      /^Warning: This replay does not match the receipt: it failed on the chain.*0 logs on the chain/,
    );
  });

  test("of an unknown hash is an error", async () => {
    const failure = await cupel.fail("trace_transaction", { txHash: toHex(1, { size: 32 }) });
    expect(failure.code).toBe("UNKNOWN_TRANSACTION");
  });
});

test("a linked library's calls are decoded, and its writes named by its caller's layout", async () => {
  const source = `library Book {
    struct Data { uint total; mapping(address => uint) held; }
    struct Pair { uint x; uint y; }
    enum Kind { Plain, Bonus }
    function credit(Data storage data, address who, uint amount) external returns (uint) {
      data.held[who] += amount;
      return data.total += amount;
    }
    function product(Pair memory pair, Kind kind) external pure returns (uint) { return pair.x * pair.y + uint(kind); }
  }
  contract Teller { address owner; Book.Data book;
    function go() external { Book.credit(book, msg.sender, Book.product(Book.Pair(2, 3), Book.Kind.Bonus)); }
  }`;
  const { address } = await cupel.call("deploy_contract", { source, contract: "Teller" });
  const call = { to: address, function: "go", includeStateDiff: true };
  const { callTrace, stateDiff } = await cupel.call("simulate_tx", call);
  expect(callTrace.slice(1)).toMatchObject([
    { text: "Book.product((2, 3), 1)", outcome: "7" },
    { text: `Book.credit(1, ${ME}, 7)`, outcome: "7" },
  ]);
  expect(stateDiff.map(({ variable }) => variable)).toEqual([`book.held.${ME}`, "book.total"]);
});

test("the archive drops the oldest past its cap, and refuses a file that was changed", async () => {
  const { simulationId } = await cupel.call("simulate_tx", mint(1));
  setEnv("CUPEL_HOME", CUPEL_HOME);
  const saved = await new SavedSimulations(project).load(simulationId, readUnsigned);
  const folder = scratch();
  setEnv("CUPEL_HOME", folder);
  const [one, other] = [1, 2].map(() => new SavedSimulations(project, { count: 3, bytes: 1e6 }));
  await Promise.all([one, other, one, other].map((archive) => archive.save(saved)));
  const id = await one.save(saved);
  expect(readdirSync(join(folder, "simulations"))).toHaveLength(6);
  writeFileSync(join(folder, "simulations", `${id}.run`), "x");
  await expect(other.load(id, readUnsigned)).rejects.toThrow("is damaged");
});

test("cupel simulate and cupel trace exit with 1 for a revert, and 0 without", async () => {
  const env = { CUPEL_HOME };
  const run = (...args: string[]) =>
    runCli([...args, "--rpc", anvil.url, "--project", project], { env });
  const { code, stdout } = await run("simulate", "--to", to, "--function", "transfer", B, "1e30");
  expect([code, stdout]).toEqual([1, expect.stringContaining("Mint.transfer at Mint.sol:18")]);
  const trace = await run("trace", await send({ to, data: encode("note", "") }), "--json");
  expect([trace.code, JSON.parse(trace.stdout).matchesReceipt]).toEqual([0, true]);
});
