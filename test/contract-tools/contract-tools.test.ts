import { cpSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { encodeDeployData, getAddress, zeroAddress } from "viem";
import { privateKeyToAddress } from "viem/accounts";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { startAnvil } from "../../src/chain/anvil/anvil.js";
import { cast } from "../support/cast.js";
import { type Connection, connect } from "../support/client.js";
import { startExplorers } from "../support/explorer-front.js";
import { copyFixtures, input } from "../support/fixtures.js";
import { likeRealNetwork, rpc, startFront } from "../support/node-front.js";
import { installed, scratch } from "../support/scratch.js";

const project = copyFixtures(scratch(), "abi", ["Orders.sol", "mixed-abi.json"]);
const B = "0x0000000000000000000000000000000000001234";
const KEY = `0x${"5e".repeat(32)}` as const;
const home = scratch();
const env = { CUPEL_HOME: home };

let anvil: Awaited<ReturnType<typeof startAnvil>>;
let cupel: Connection;
let me: string;
const at: Record<string, string> = {};

const load = (args: object) => cupel.call("load_contract_tools", args);
const namesIn = async ({ client }: Connection) =>
  (await client.listTools()).tools.map((tool) => tool.name);
const toolNamed = async (name: string) =>
  (await cupel.client.listTools()).tools.find((tool) => tool.name === name);
const getNonce = async (address: string) =>
  Number(await rpc(anvil.url, "eth_getTransactionCount", address, "latest"));
const balanceOf = (token: string, owner: string) =>
  cast("call", token, "balanceOf(address)(uint256)", owner, "--rpc-url", anvil.url).split(" ")[0];

async function serve(options: Partial<Parameters<typeof connect>[0]>) {
  const server = await connect({ project: scratch(), ...options });
  onTestFinished(() => server.close());
  return server;
}

beforeAll(async () => {
  const library = "@openzeppelin/contracts";
  const filter = (path: string) => !path.endsWith("build");
  cpSync(installed(library), join(project, "node_modules", library), { recursive: true, filter });
  anvil = await startAnvil({ flags: ["--disable-code-size-limit"] });
  me = getAddress((await rpc(anvil.url, "eth_accounts"))[0]);
  cupel = await connect({ project, flags: ["--rpc", anvil.url], env });
  const deploy = async (contract: string, ...args: unknown[]) => {
    at[contract] = (await cupel.call("deploy_contract", { contract, args })).address;
  };
  for (const name of ["Dollar", "Art", "Odd", "Orders", "Stingy"]) await deploy(name);
  await deploy("Beacon", at.Dollar);
  await deploy("ByBeacon", at.Beacon);
  await deploy("Proxiable", at.Dollar);
  const clone = `0x3d602d80600a3d3981f3363d3d373d3d3d363d73${at.Dollar.slice(2)}5af43d82803e903d91602b57fd5bf3`;
  at.Clone = (await cupel.call("send_tx", { data: clone })).contractAddress;
  await deploy("Safe", at.Dollar);
  await deploy("Diamond", at.Odd);
  await deploy("Front", at.Dollar, cast("calldata", "mint(address,uint256)", me, "42"));
  await load({ address: at.Dollar });
  await cupel.call("dollar_mint", { to: me, amount: "1000000000", simulate: false });
}, 180_000);

afterAll(async () => {
  await cupel?.close();
  await anvil?.stop();
});

describe("OpenZeppelin's ERC-20", () => {
  test("a read gives the raw figure and the amount in whole tokens", async () => {
    const result = await cupel.call("dollar_balance_of", { account: me });
    expect(result).toMatchObject({ decoded: "1000000000", amounts: [{ formatted: "1000 USD" }] });
  });

  test("a write simulates by default, with gas, cost, events and balance changes", async () => {
    const nonce = await getNonce(me);
    const result = await cupel.call("dollar_transfer", { to: B, value: "1500000" });
    expect(result).toMatchObject({ sent: false, reverted: false, decoded: true });
    expect(result.logs[0].decoded.eventName).toBe("Transfer");
    expect(result.balanceChanges).toMatchObject([
      { account: me, change: "-1500000", formatted: "-1.5" },
      { account: B, change: "1500000", formatted: "1.5" },
    ]);
    expect(await getNonce(me)).toBe(nonce);

    const sent = await cupel.call("dollar_transfer", { to: B, value: "1500000", simulate: false });
    const receipt = await rpc(anvil.url, "eth_getTransactionReceipt", sent.txHash);
    expect(BigInt(result.gasUsed)).toBe(BigInt(receipt.gasUsed));
    expect(BigInt(sent.cost)).toBe(BigInt(receipt.gasUsed) * BigInt(receipt.effectiveGasPrice));
    expect(sent.balanceChanges).toEqual(result.balanceChanges);
    expect(balanceOf(at.Dollar, B)).toBe("1500000");
  });

  test("what reverts in simulation is decoded and not sent", async () => {
    const nonce = await getNonce(me);
    const args = { from: B, to: me, value: "5", simulate: false };
    expect(await cupel.call("dollar_transfer_from", args)).toMatchObject({
      sent: false,
      revertReason: `ERC20InsufficientAllowance(${me}, 0, 5)`,
    });
    expect(await getNonce(me)).toBe(nonce);
  });

  test("only an unlimited approval is pointed out", async () => {
    const approve = (value: string) => cupel.text("dollar_approve", { spender: B, value });
    expect(await approve(`${2n ** 256n - 1n}`)).toMatch(/^Warning: Unlimited approval: 0x0+1234/);
    expect(await approve("1000000")).not.toContain("Unlimited");
  });

  test("descriptions carry NatSpec", async () => {
    const mint = await toolNamed("dollar_mint");
    expect(mint?.description).toContain("Makes new dollars.");
    expect(mint?.inputSchema.properties?.to).toMatchObject({ description: '"Who gets them."' });
  });

  test("events are resources, newest first", async () => {
    const read = async (uri: string) =>
      JSON.parse((await cupel.client.readResource({ uri })).contents[0].text);
    const { resources } = await cupel.client.listResources();
    expect(resources.map(({ uri }) => uri)).toContain("events://dollar_transfer");
    expect((await read("events://dollar_transfer")).events).toMatchObject([
      { args: { from: me, to: B }, amounts: [{ formatted: "1.5 USD" }] },
      { args: { from: zeroAddress, value: "1000000000" } },
    ]);
    expect((await read("events://dollar_transfer?to_block=1")).events).toEqual([]);
    await expect(read("events://dollar_transfer?block=1")).rejects.toThrow("from_block");
    await expect(read("events://nothing")).rejects.toThrow("events://nothing");
  });

  test("a bad argument is named", async () => {
    const message = async (args: object) => (await cupel.fail("dollar_transfer", args)).message;
    expect(await message({ to: B })).toBe("value is required.");
    expect(await message({ to: B, value: "-1" })).toMatch(/^value is "-1", which is negative/);
    expect(await message({ to: B, value: "1", simulate: "false" })).toContain("must be a boolean");
    expect(await message({ to: B, value: "1 ether" })).toContain(
      'USD has 6. Write it like "1.5e6"',
    );
  });
});

test.each([
  ["its own ABI", { contract: "Stingy" }],
  ["a signature without the result", { abi: "function transfer(address, uint256 value)" }],
])("a transfer that returns false fails and is not sent, by %s", async (_, source) => {
  await load({ address: at.Stingy, prefix: "stingy", ...source });
  const transfer = (value: string) => ({ arg0: B, value, simulate: false });
  const nonce = await getNonce(me);
  const refused = await cupel.call("stingy_transfer", transfer("10"));
  expect(refused).toMatchObject({ sent: false, succeeded: false, reverted: false });
  expect(await cupel.text("stingy_transfer", transfer("10"))).toMatch(/^Not sent.*returns false/);
  expect(await getNonce(me)).toBe(nonce);
  const paid = await cupel.call("stingy_transfer", transfer("9"));
  expect(paid).toMatchObject({ sent: true, succeeded: true });
});

test("OpenZeppelin's ERC-721 has distinct overloads, and its ids are not amounts", async () => {
  expect((await load({ address: at.Art, contract: "Art" })).standards).toEqual(["ERC-721"]);
  const id = `${2n ** 255n}`;
  await cupel.call("art_mint", { to: me, id, simulate: false });
  expect((await cupel.call("art_approve", { to: B, token_id: id })).warnings).toBeUndefined();
  const all = await cupel.call("art_set_approval_for_all", { operator: B, approved: true });
  expect(all.warnings).toHaveLength(1);
  const move = { from: me, to: B, token_id: id };
  await cupel.call("art_safe_transfer_from_address_address_uint256_bytes", { ...move, data: "0x" });
  await cupel.call("art_safe_transfer_from_address_address_uint256", { ...move, simulate: false });
  expect((await cupel.call("art_owner_of", { token_id: id })).decoded).toBe(B);
  expect(await cupel.text("art_owner_of", { token_id: "1" })).toBe(
    "Reverted: ERC721NonexistentToken(1)",
  );
});

test("OpenZeppelin's ERC-4626 shows assets and shares each with their own decimals", async () => {
  expect((await load({ address: at.Safe })).standards).toEqual(["ERC-20", "ERC-4626"]);
  await cupel.call("dollar_approve", { spender: at.Safe, value: "2500000", simulate: false });
  const deposit = { assets: "2500000", receiver: me, simulate: false };
  expect((await cupel.call("safe_deposit", deposit)).amounts).toEqual([
    { name: "assets", raw: "2500000", formatted: "2.5 USD" },
    { name: "result", raw: balanceOf(at.Safe, me), formatted: "2.5 sUSD" },
  ]);
});

test("a proxy has its implementation's tools, on its own storage, until it is unloaded", async () => {
  const { tools, notes } = await load({ address: at.Front });
  expect(notes.join()).toContain(`proxy for ${at.Dollar}`);
  const prefix = `dollar_${at.Front.slice(2, 6).toLowerCase()}`;
  await cupel.call(`${prefix}_transfer`, { to: B, value: "2", simulate: false });
  expect((await cupel.call(`${prefix}_balance_of`, { account: me })).decoded).toBe("40");

  const before = await namesIn(cupel);
  await load({ address: at.Front, unload: true });
  expect(await namesIn(cupel)).toHaveLength(before.length - tools.length);
  await expect(cupel.call(`${prefix}_name`)).rejects.toThrow("There is no tool");
});

test.each([
  ["a beacon proxy", "ByBeacon"],
  ["an EIP-1822 proxy", "Proxiable"],
  ["an EIP-1167 clone", "Clone"],
])("%s is followed, read and written", async (_, name) => {
  const { standards, notes } = await load({ address: at[name], prefix: "via" });
  expect([standards, notes]).toEqual([["ERC-20"], [expect.stringContaining(at.Dollar)]]);
  await cupel.call("via_mint", { to: B, amount: "3", simulate: false });
  expect(balanceOf(at[name], B)).toBe("3");
  expect((await cupel.call("via_total_supply")).decoded).toBe("3");
  await load({ address: at[name], unload: true });
});

test("a diamond has only the functions that it routes", async () => {
  const { tools } = await load({ address: at.Diamond });
  expect(tools.map(({ name }) => name)).toEqual([
    "diamond_facets",
    "diamond_send_tx",
    "diamond_take",
  ]);
  expect((await cupel.call("diamond_send_tx")).decoded).toBe("7");
  expect((await cupel.call("diamond_take", { simulate: false })).sent).toBe(true);
  expect((await cupel.call("diamond_take")).revertReason).toBe("taken");
});

test("Uniswap's PoolManager, served alone from its artifact, initialises a pool", async () => {
  const path = join(installed("@uniswap/v4-core"), "out/PoolManager.sol/PoolManager.json");
  const { abi, bytecode } = JSON.parse(readFileSync(path, "utf8"));
  const data = encodeDeployData({ abi, bytecode: bytecode.object, args: [me] });
  const { contractAddress } = await cupel.call("send_tx", { data });
  const flags = ["--abi", path, "--address", contractAddress];
  const manager = await serve({ flags, env: { RPC_URL: anvil.url } });
  expect(await namesIn(manager)).not.toContain("send_tx");

  const key = {
    currency0: zeroAddress,
    currency1: B,
    fee: "3000",
    tick_spacing: "60",
    hooks: zeroAddress,
  };
  const pool = { key, sqrt_price_x96: `${2n ** 95n}` };
  const { logs, decoded } = await manager.call("initialize", { ...pool, simulate: false });
  expect(logs[0].decoded.args).toMatchObject({ tickSpacing: "60", tick: "-13864" });
  expect(decoded).toBe("-13864");
  const slot = cast("index", "bytes32", logs[0].decoded.args.id, "6");
  const word = await rpc(anvil.url, "eth_getStorageAt", contractAddress, slot, "latest");
  expect((await manager.call("extsload_bytes32", { slot })).decoded).toBe(word);
  expect((await manager.call("settle", { value: "1 ether" })).revertReason).toBe("ManagerLocked()");
});

test("arguments named value or simulate, and a built-in tool's name, give way", async () => {
  await load({ address: at.Odd, prefix: "" });
  const paid = await cupel.call("pay", { value_arg: "5", simulate_arg: false, value: "2 gwei" });
  expect(paid.sent).toBe(false);
  expect(paid.logs[0].decoded.args).toEqual({ value: "5", sent: "2000000000", simulate: false });
  expect((await toolNamed("send_tx"))?.title).toBe("Send a transaction");
  expect((await cupel.call(`send_tx_${at.Odd.slice(2, 6).toLowerCase()}`)).decoded).toBe("7");
});

test("of two sends at once, the one that the other makes fail is not sent", async () => {
  const results = await Promise.all([0, 1].map(() => cupel.call("take", { simulate: false })));
  expect(results.map(({ sent, reverted }) => [sent, reverted]).sort()).toEqual([
    [false, true],
    [true, false],
  ]);
});

test("overloads that differ inside a tuple get two tools with plain schemas", async () => {
  const { tools } = await load({ address: at.Orders });
  const getName = (signature: string) => tools.find((it) => it.signature === signature).name;
  const one = await cupel.call(getName("quote((address,uint96))"), {
    o: { token: B, amount: "4" },
  });
  const many = await cupel.call(getName("quote((address[],uint96))"), { m: [[B, B], 4] });
  expect([one.decoded, many.decoded]).toEqual(["4", "8"]);
  expect((await toolNamed("orders_area"))?.inputSchema).toMatchObject({
    required: ["boxes", "arg1"],
    properties: { boxes: { items: { minItems: 2, maxItems: 2, items: { type: "string" } } } },
  });
  const boxes = JSON.parse("[[2,3],[4,5]]");
  expect((await cupel.call("orders_area", { boxes, arg1: [] })).decoded).toBe("26");
});

test("old and new entries are told apart, and nothing is sent to an address with no code", async () => {
  const { tools } = await load({ address: B, abi: "mixed-abi.json" });
  expect(tools.map(({ kind }) => kind)).toEqual(["read", "read", "payable", "write"]);
  expect((await toolNamed("mixed_fill"))?.inputSchema.properties).toHaveProperty("value");
  expect((await toolNamed("mixed_flush"))?.inputSchema.properties).not.toHaveProperty("value");
  expect((await cupel.fail("mixed_level")).message).toContain("no code");
  const refusal = await cupel.fail("mixed_fill", { value: "1", simulate: false });
  expect(refusal.message).toMatch(/^Nothing was sent/);

  const flags = ["--abi", join(project, "mixed-abi.json"), "--address", B, "--read-only"];
  const reader = await serve({ flags, env: { RPC_URL: "" } });
  expect(await namesIn(reader)).toEqual(["level", "depth"]);
  expect((await reader.fail("level")).message).toContain("RPC_URL");
});

test("an ABI file must be in the project, and not be Solidity", async () => {
  const source = await cupel.fail("load_contract_tools", { address: B, abi: "Orders.sol" });
  expect(source.message).toContain("give contract");
  const args = { address: B, abi: relative(project, input("mixed-abi.json")) };
  expect((await cupel.fail("load_contract_tools", args)).code).toBe("PATH_TRAVERSAL");
});

test("a contract of 300 functions needs a filter", async () => {
  const abi = Array.from({ length: 300 }, (_, i) => `function get${i}() view returns (uint256)`);
  const args = { address: B, abi, prefix: "big" };
  expect((await cupel.fail("load_contract_tools", args)).code).toBe("LIMIT_EXCEEDED");
  expect((await load({ ...args, filter: "get29*,!get29" })).tools).toHaveLength(10);
});

test.each([
  ["stdio", undefined],
  ["http", undefined],
  ["stdio", "2026-07-28"],
  ["http", "2026-07-28"],
] as const)(
  "over %s (%s) a read-only server announces reads alone",
  async (transport, revision) => {
    const flags = ["--rpc", anvil.url, "--read-only"];
    const server = await serve({ transport, flags, ...(revision && { revision }) });
    const changed = vi.fn();
    server.client.setNotificationHandler("notifications/tools/list_changed", changed);
    if (revision) await server.client.listen({ toolsListChanged: true });
    const abi = "function symbol() view returns (string); function approve(address, uint256)";
    await server.call("load_contract_tools", {
      address: at.Dollar,
      abi,
      prefix: "",
      readOnly: false,
    });
    await vi.waitFor(() => expect(changed).toHaveBeenCalledTimes(1), 10_000);
    expect(await namesIn(server)).not.toContain("approve");
    expect((await server.call("symbol")).decoded).toBe("USD");
    await server.call("load_contract_tools", { address: at.Dollar, unload: true });
    await vi.waitFor(() => expect(changed).toHaveBeenCalledTimes(2), 10_000);
  },
);

test("unknown code is guessed from its bytecode, and treated as writes", async () => {
  const server = await serve({ flags: ["--rpc", anvil.url] });
  const { tools } = await server.call("load_contract_tools", { address: at.Front, prefix: "" });
  expect(tools).toHaveLength(10);
  for (const tool of tools) expect(tool).toMatchObject({ kind: "write", guessed: true });
  expect(await server.call("balance_of", { owner: me })).toMatchObject({ decoded: "40" });
  const mint = `selector_${cast("sig", "mint(address,uint256)").slice(2)}`;
  await server.call(mint, {
    data: cast("abi-encode", "f(address,uint256)", B, "5"),
    simulate: false,
  });
  expect(balanceOf(at.Front, B)).toBe("7");
});

describe("on a real network", () => {
  const signer = privateKeyToAddress(KEY);
  const abi = "function mint(address to, uint256 amount)";
  const mint = { to: signer, amount: "1" };

  /** The node claims `chain.id` while that is set. */
  async function serveOnNetwork(flags: string[], variables: Record<string, string> = {}) {
    const chain: { id?: string } = {};
    const real = likeRealNetwork(anvil.url);
    const front = await startFront((call) =>
      call.method === "eth_chainId" && chain.id ? call.result(chain.id) : real(call),
    );
    onTestFinished(() => front.stop());
    const env = { RPC_URL: front.url, PRIVATE_KEY: KEY, ...variables };
    return { front, chain, server: await serve({ flags: ["-a", at.Dollar, ...flags], env }) };
  }

  test("without --allow-broadcast it simulates as the key's account, and sends nothing", async () => {
    const { server, front } = await serveOnNetwork(["--abi", abi]);
    expect((await server.call("mint", mint)).from).toBe(signer);
    expect((await server.fail("mint", { ...mint, simulate: false })).code).toBe(
      "BROADCAST_REFUSED",
    );
    expect(front.methods).not.toContain("eth_sendRawTransaction");
  });

  test("sends at once get distinct nonces, another chain gets none, and the key shows nowhere", async () => {
    await rpc(anvil.url, "anvil_setBalance", signer, "0xde0b6b3a7640000");
    const flags = ["--abi", abi, "--allow-broadcast", "--network", "31337"];
    const { server, front, chain } = await serveOnNetwork(flags);
    const send = { ...mint, simulate: false };
    const results = await Promise.all([0, 1, 2].map(() => server.call("mint", send)));
    expect(await getNonce(signer)).toBe(3);
    expect(balanceOf(at.Dollar, signer)).toBe("3");

    chain.id = "0x1";
    const refusal = await server.fail("mint", send);
    expect(refusal.message).toContain("serves chain 1, but the contract is on chain 31337");
    expect(front.methods.filter((it) => it === "eth_sendRawTransaction")).toHaveLength(3);
    const everything = [results, refusal, await server.client.listTools(), server.stderr()];
    expect(JSON.stringify(everything)).not.toContain(KEY.slice(2, 34));
  });

  test("an address alone gets its ABI from an explorer", async () => {
    const explorers = await startExplorers();
    onTestFinished(async () => void (await explorers.stop()));
    const outputs = [{ name: "", type: "string" }];
    explorers.etherscan.set(at.Dollar.toLowerCase(), {
      name: "Listed",
      path: "Listed.sol",
      abi: [{ type: "function", name: "symbol", inputs: [], outputs, constant: true }],
      compilerVersion: "0.8.26+commit.8a97fa7a",
      sources: { "Listed.sol": { content: "contract Listed {}" } },
      settings: {},
    });
    const real = likeRealNetwork(anvil.url);
    const front = await startFront((it) =>
      it.method === "eth_chainId" ? it.result("0x1") : real(it),
    );
    onTestFinished(() => front.stop());
    const env = { RPC_URL: front.url, ...explorers.env };
    const server = await serve({ flags: ["--address", at.Front], env });
    expect(await namesIn(server)).toEqual(["symbol"]);
    expect((await server.call("symbol")).decoded).toBe("");
  });
});
