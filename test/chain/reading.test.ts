import { keccak256, pad, toEventSelector } from "viem";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startAnvil } from "../../src/chain/anvil/anvil.js";
import { cast } from "../support/cast.js";
import { type Connection, connect, TRANSPORTS } from "../support/client.js";
import { likeRealNetwork, rpc, startFront } from "../support/node-front.js";
import { B, type ReadingChain, startReadingChain } from "../support/reading-chain.js";

const GENESIS = 25_000;
const NOBODY = "0x0000000000000000000000000000000000009999";

let chain: ReadingChain;
let server: Connection;
const servers: Record<string, Connection> = {};
let packed: string;
let market: string;

beforeAll(async () => {
  chain = await startReadingChain(["--number", `${GENESIS}`]);
  packed = await chain.deploy("Packed");
  market = await chain.deploy("Market");
  await chain.send(market, "sell(address)", B);
  await chain.send(market, "list()");
  for (const transport of TRANSPORTS)
    servers[transport] = await connect({ ...chain.server, transport });
  server = servers.stdio;
});
afterAll(async () => {
  await Promise.all(Object.values(servers).map((connection) => connection.close()));
  await chain?.stop();
});

const latest = () => rpc(chain.url, "eth_getBlockByNumber", "latest", false);
const addressFrom = async (getter) =>
  `0x${(await chain.read(market, getter)).toString(16).padStart(40, "0")}`;

describe.each(TRANSPORTS)("over %s", (transport) => {
  test("read_storage gives each of five variables in one slot", async () => {
    const expected = { keeper: B, paused: false, tick: "-2", tag: "0xbeef", live: true };
    for (const [variable, value] of Object.entries(expected)) {
      expect(
        await servers[transport].call("read_storage", { address: packed, variable }),
      ).toMatchObject({
        value: "0x000000000001beeffffffe000000000000000000000000000000000000001234",
        slot: "0x0",
        decoded: { value },
      });
    }
  });

  test("read_bytecode gives the code with its size and hash", async () => {
    const bytecode = cast("code", market, "--rpc-url", chain.url);
    expect(await servers[transport].call("read_bytecode", { address: market })).toMatchObject({
      bytecode,
      size: bytecode.length / 2 - 1,
      codeHash: keccak256(bytecode),
      isEmpty: false,
    });
  });

  test("read_events keeps unnamed and indexed arguments in declared order", async () => {
    const { events } = await servers[transport].call("read_events", { address: market });
    expect(Object.entries(events[0].decoded.args)).toEqual([
      ["arg0", "9"],
      ["tag", "0x5d8fd15a39cb5575e35a84fd80b001ef4f187163f4f2223f1354dff633a20fbb"],
      ["open", true],
      ["arg3", B],
    ]);
    expect(events[0]).toMatchObject({
      address: market,
      blockNumber: `${GENESIS + 4}`,
      decoded: { hashed: ["tag"] },
    });
  });

  test("set_state sets an account, and read_account reads it", async () => {
    const address = pad(transport === "http" ? "0x7001" : "0x7002", { size: 20 });
    await servers[transport].call("set_state", {
      address,
      balance: "1000.000000000000000001 ether",
      nonce: 7,
      code: "0x6001",
    });
    expect(cast("balance", address, "--rpc-url", chain.url)).toBe("1000000000000000000001");
    const { number, timestamp } = await latest();
    expect(await servers[transport].call("read_account", { address })).toEqual({
      address,
      balance: "1000000000000000000001",
      nonce: "7",
      hasCode: true,
      codeSize: 2,
      chainId: "31337",
      blockNumber: `${Number(number)}`,
      timestamp: `${Number(timestamp)}`,
    });
  });
});

describe("read_storage by slot", () => {
  test.each([
    ["0x1", { type: "bool", value: true }],
    ["0x3e8", { type: "uint256", value: "1000" }],
    [
      "0xd8da6bf26964af9d7eed9e03e53415d37aa96045",
      { type: "address", value: "0xd8dA6BF26964aF9D7eEd9e03E53415D37aA96045" },
    ],
    [keccak256("0x"), { type: "bytes32", value: keccak256("0x") }],
  ])("guesses the type of %s", async (word, decoded) => {
    await server.call("set_state", { address: packed, storage: { "0x9": word } });
    expect(await rpc(chain.url, "eth_getStorageAt", packed, "0x9", "latest")).toBe(pad(word));
    expect(await server.call("read_storage", { address: packed, slot: 9 })).toMatchObject({
      value: pad(word),
      decoded,
    });
  });

  test("names what is in the slot when the contract is known", async () => {
    expect(
      await server.text("read_storage", { address: packed, slot: "0x0", contract: "Packed" }),
    ).toMatchInlineSnapshot(`
      "Slot 0x0 = 0x000000000001beeffffffe000000000000000000000000000000000000001234
        keeper (address) = 0x0000000000000000000000000000000000001234
        paused (bool) = false
        tick (int24) = -2
        tag (bytes2) = 0xbeef
        live (bool) = true"
    `);
  });

  test("reads the past by number and by hash", async () => {
    const address = await chain.deploy("Plain");
    const { blockNumber, blockHash } = await chain.send(
      address,
      "mint(address,uint256,uint256)",
      B,
      5n,
      1n,
    );
    await chain.send(address, "mint(address,uint256,uint256)", B, 5n, 1n);
    for (const [blockTag, value] of [
      [Number(blockNumber), "5"],
      [blockHash, "5"],
      ["pending", "10"],
    ]) {
      for (const place of [{ slot: "0x0" }, { variable: "totalSupply" }]) {
        expect(
          (await server.call("read_storage", { address, blockTag, ...place })).decoded.value,
        ).toBe(value);
      }
    }
  });

  test.each([
    [{}, "either slot or variable"],
    [{ slot: "keeper" }, "give it as variable"],
    [{ slot: 2 ** 60 }, "past 2^53"],
    [{ address: NOBODY, variable: "keeper" }, "no code"],
  ])("refuses %j", async (args, words) => {
    expect((await server.fail("read_storage", { address: packed, ...args })).message).toContain(
      words,
    );
  });
});

describe("read_bytecode", () => {
  test("finds no code at an ordinary account, or before a deployment", async () => {
    for (const args of [{ address: NOBODY }, { address: market, blockTag: GENESIS + 1 }]) {
      expect(await server.call("read_bytecode", args)).toEqual({
        bytecode: "0x",
        size: 0,
        codeHash: keccak256("0x"),
        isEmpty: true,
      });
    }
  });

  test("refuses a block hash", async () => {
    const failure = await server.fail("read_bytecode", {
      address: market,
      blockTag: (await latest()).hash,
    });
    expect(failure.code).toBe("UNSUPPORTED_BLOCK_TAG");
  });

  test("names a proxy's implementation", async () => {
    const address = await chain.deploy("Proxy", market);
    expect((await server.call("read_bytecode", { address })).implementation).toBe(market);
  });
});

describe("read_events", () => {
  const eventSignature = "Transfer(address,address,uint256)";

  test("reads one signature as an amount in a token and as an id in an NFT", async () => {
    const args = async (getter) =>
      (await server.call("read_events", { address: await addressFrom(getter), eventSignature }))
        .events[0].decoded.args;
    expect(await args("coin()")).toEqual({ from: market, to: B, value: "2500000" });
    expect(await args("deed()")).toEqual({ from: market, to: B, tokenId: "7" });
  });

  test("filters by topics and pages through many events", async () => {
    const address = await chain.deploy("Plain");
    await chain.send(address, "mint(address,uint256,uint256)", B, 1n, 120n);
    await chain.send(address, "mint(address,uint256,uint256)", NOBODY, 2n, 1n);
    const count = async (args) => (await server.call("read_events", { address, ...args })).count;
    expect(await count({ topics: [toEventSelector(eventSignature), null, pad(B)] })).toBe(120);
    expect(await count({ eventSignature: "Transfer", topics: [null, 0, NOBODY] })).toBe(1);
    expect(await count({ topics: [null, null, [B, NOBODY]] })).toBe(121);

    const first = await server.call("read_events", { address, limit: 120 });
    const second = await server.call("read_events", { address, ...first.next });
    expect(second.events.map((event) => event.decoded.args.value)).toEqual(["2"]);
    expect(await server.text("read_events", { address })).toMatch(
      /^121 events.*100 shown[\s\S]*"offset":100/,
    );
  });

  test("searches the latest 10,000 blocks of a long chain, and says where to go on", async () => {
    const head = Number((await latest()).number);
    expect(await server.call("read_events", { address: market })).toMatchObject({
      fromBlock: `${head - 9999}`,
      toBlock: `${head}`,
      next: { fromBlock: `${head - 19_999}`, toBlock: `${head - 10_000}` },
    });
  });

  test.each([
    [{ fromBlock: "earliest" }, "BLOCK_RANGE_TOO_LARGE"],
    [{ fromBlock: 1, toBlock: 10_002 }, "BLOCK_RANGE_TOO_LARGE"],
    [{ fromBlock: 9, toBlock: 8 }, "INVALID_ARGUMENT"],
    [{ eventSignature: "Lsted" }, "UNKNOWN_EVENT"],
    [{ eventSignature, topics: [B] }, "INVALID_ARGUMENT"],
    [{ topics: [pad(B).slice(0, -1)] }, "INVALID_ARGUMENT"],
  ])("refuses %j", async (args, code) => {
    expect((await server.fail("read_events", { address: market, ...args })).code).toBe(code);
  });

  test("says when a signature that matches nothing is close to one of the contract's", async () => {
    const text = await server.text("read_events", {
      address: market,
      eventSignature: "Listed(uint256)",
    });
    expect(text).toContain("Did you mean Listed(uint256,string,bool,address)?");
  });

  test("decodes unknown code by a signature alone, and states what it assumed", async () => {
    const address = pad("0x7003", { size: 20 });
    const topic = toEventSelector("Ping(uint256,uint256)").slice(2);
    // mstore(0, 1); log2(0, 32, topic, 2)
    await rpc(chain.url, "anvil_setCode", address, `0x60015f5260027f${topic}60205fa2`);
    await chain.transact({ to: address });
    const ask = (signature) =>
      server.call("read_events", { address, eventSignature: signature, fromBlock: GENESIS });
    expect((await ask(undefined)).events[0].decoded).toBeUndefined();
    const declared = await ask("Ping(uint256 a, uint256 indexed b)");
    expect([declared.events[0].decoded.args, declared.notes]).toEqual([
      { a: "1", b: "2" },
      undefined,
    ]);
    expect((await ask("Ping(uint256,uint256)")).notes[0]).toContain("assumed");
  });
});

describe("set_state", () => {
  test("sets a token balance behind a proxy, and the supply if asked", async () => {
    const token = await chain.deploy("Proxy", await chain.deploy("Plain"));
    await server.call("set_state", { address: B, token, balance: "5e18", adjustTotalSupply: true });
    expect(await chain.read(token, "balanceOf(address)", B)).toBe(5n * 10n ** 18n);
    await server.call("set_state", { address: B, token, balance: 0 });
    expect(await chain.read(token, "balanceOf(address)", B)).toBe(0n);
    expect(await chain.read(token, "totalSupply()")).toBe(5n * 10n ** 18n);
    expect(await rpc(chain.url, "eth_getBalance", B, "latest")).toBe("0x0");
  });

  test("keeps the flags that share a balance's slot", async () => {
    const token = await chain.deploy("Flagged");
    await server.call("set_state", { address: B, token, balance: 9 });
    const account = cast(
      "call",
      token,
      "accounts(address)(bool,uint96,bool)",
      B,
      "--rpc-url",
      chain.url,
    );
    expect(account.split(/\s+/)).toEqual(["true", "9", "true"]);
    expect(
      (await server.fail("set_state", { address: B, token, balance: "1e30" })).message,
    ).toContain("96 bits");
  });

  test("refuses a balance that is computed, and an address that is no token", async () => {
    const token = await chain.deploy("Rebasing");
    expect((await server.fail("set_state", { address: B, token, balance: 9 })).code).toBe(
      "UNSUPPORTED",
    );
    expect(
      (await server.fail("set_state", { address: B, token: NOBODY, balance: 9 })).message,
    ).toContain("ERC-20");
  });

  test("moves time and blocks to exactly where it is told", async () => {
    const head = async () => [Number((await latest()).number), Number((await latest()).timestamp)];
    const [block, time] = await head();
    await server.call("set_state", { advanceTime: "7 days" });
    expect(await head()).toEqual([block + 1, time + 604_800]);
    await server.call("set_state", { timestamp: 1000, blockNumber: block + 5 });
    expect(await head()).toEqual([block + 5, 1000]);
    await server.call("set_state", { advanceBlocks: 3 });
    const [newBlock, newTime] = await head();
    expect(newBlock).toBe(block + 8);
    expect(newTime).toBeLessThan(time);
  });

  test("sets a time that the node's clock has passed since its last block", async () => {
    const time = Number((await latest()).timestamp);
    await rpc(chain.url, "anvil_setTime", time + 60);
    expect((await server.call("set_state", { advanceTime: 1 })).timestamp).toBe(`${time + 1}`);
  });

  test.each([
    [{}, "nothing to set"],
    [{ balance: 1 }, "needs address"],
    [{ address: B, code: "0xEF0101" }, "EIP-7702"],
    [{ blockNumber: 1 }, "revert_snapshot"],
    [{ advanceBlocks: "1e9" }, "at most"],
    [{ timestamp: 1, advanceTime: 1 }, "not both"],
  ])("refuses %j", async (args, words) => {
    expect((await server.fail("set_state", args)).message).toContain(words);
  });
});

test("a public node can be read but not set", async () => {
  const front = await startFront(likeRealNetwork(chain.url));
  try {
    const { decoded } = await server.call("read_storage", {
      address: packed,
      variable: "tick",
      rpc: front.url,
    });
    expect(decoded.value).toBe("-2");
    const failure = await server.fail("set_state", { address: B, balance: 1, rpc: front.url });
    expect(failure.code).toBe("NOT_A_DEVELOPMENT_NODE");
  } finally {
    await front.stop();
  }
});

test("a node's malformed answer is an error, never a value", async () => {
  const front = await startFront(({ method, result }) =>
    result(method === "eth_blockNumber" ? "0x1" : null),
  );
  try {
    for (const tool of ["read_storage", "read_bytecode", "read_events", "read_account"]) {
      const args = { address: packed, rpc: front.url, ...(tool === "read_storage" && { slot: 0 }) };
      expect((await server.fail(tool, args)).code).toBe("RPC_ERROR");
    }
  } finally {
    await front.stop();
  }
});

test("what is set on a fork is read back before any block is mined", async () => {
  const fork = await startAnvil({ fork: { url: chain.url } });
  try {
    const at = { address: packed, rpc: fork.url };
    const token = await addressFrom("coin()");
    await server.call("set_state", { ...at, balance: 3, nonce: 4, storage: { tick: 5 } });
    await server.call("set_state", { address: token, rpc: fork.url, code: "0x" });
    expect((await server.call("read_storage", { ...at, variable: "tick" })).decoded.value).toBe(
      "5",
    );
    expect(await server.call("read_account", at)).toMatchObject({ balance: "3", nonce: "4" });
    expect((await server.call("read_account", { ...at, address: token })).hasCode).toBe(false);
    expect((await server.call("read_events", { ...at, address: market })).count).toBe(1);
  } finally {
    await fork.stop();
  }
});
