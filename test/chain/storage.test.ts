import { keccak256, pad, toHex } from "viem";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { locateVariable } from "../../src/storage-layout/locate.js";
import { nameSlot } from "../../src/storage-layout/name-slot.js";
import { cast } from "../support/cast.js";
import { type Connection, connect } from "../support/client.js";
import { rpc } from "../support/node-front.js";
import { B, type ReadingChain, startReadingChain } from "../support/reading-chain.js";

const BEEF = "0x000000000000000000000000000000000000bEEF";
const POOL = { fee: "3000", tick: "-1", hook: B, marks: ["10", "20"], title: "main" };

/** What `Ledger.fill` assigns. */
const FILLED = {
  phase: "2",
  tick: "-887272",
  self: BEEF,
  debt: `${-(2n ** 255n)}`,
  shortText: "café",
  longText: "A string of more than thirty-two bytes, which takes three slots of its own.",
  blob: `0x${"00112233445566778899aabbccddeeff".repeat(2)}`,
  odd: ["1", "2", "3", "4", `${2n ** 80n - 1n}`],
  small: Array.from({ length: 18 }, (_, i) => `${i - 9}`),
  boxes: [
    ["2", "3"],
    ["4", "5"],
  ],
  pairs: [
    { left: "1", right: "-1" },
    { left: "2", right: "-2" },
  ],
  "couple.1": { left: "3", right: "-3" },
  words: ["oak", "thirty-one bytes fit in a slot."],
  pool: POOL,
  "pools[3]": POOL,
  "book.pages": "12",
  [`book.readers.${B}`]: true,
  [`allowance[${B}][${BEEF}]`]: "1500000000000000000",
  'byName["a.b c"]': "1",
  'byName[""]': "2",
  "byBytes.0xc0ffee": "3",
  "bySelector.0xa9059cbb": true,
  "byFlag.true": "4",
  "byTick.-60": "-5",
  "byPhase.Open": "6",
  [`byId.${pad("0x07")}`]: ["8"],
};

let chain: ReadingChain;
let server: Connection;
let ledger: string;
let fillHash: string;

beforeAll(async () => {
  chain = await startReadingChain(["--steps-tracing"]);
  ledger = await chain.deploy("Ledger");
  fillHash = (await chain.send(ledger, "fill()")).transactionHash;
  server = await connect(chain.server);
});
afterAll(async () => {
  await server?.close();
  await chain?.stop();
});

const read = (variable, address = ledger) => server.call("read_storage", { address, variable });

/** The node's own hash of all of an account's storage. */
async function storageHash(address) {
  await rpc(chain.url, "evm_mine");
  return (await rpc(chain.url, "eth_getProof", address, [], "latest")).storageHash;
}

describe("read_storage by variable", () => {
  test.each([
    ...Object.entries(FILLED),
    ["odd.3", "4"],
    ["small[17]", "8"],
    ["small.length", "18"],
    ["boxes.1.0", "4"],
    ["pools.0x3.marks[1]", "20"],
    ["pools.4.title", ""],
    ["byPhase.1", "6"],
    ["book", { pages: "12", readers: "(mapping)" }],
    ["twin#2", "2"],
  ])("gives %s as Solidity stored it", async (variable, value) => {
    expect((await read(variable)).decoded.value).toEqual(value);
  });

  test("gives the true type, an enum's member, and the slot that cast works out", async () => {
    expect(await read("phase")).toMatchObject({
      decoded: { type: "enum Ledger.Phase" },
      text: "2 (Closed)",
    });
    const { storage } = (await chain.build("Ledger")).contract.storageLayout;
    const base = storage.find((item) => item.label === "byName").slot;
    expect((await read("byName.oak")).slot).toBe(cast("index", "string", "oak", base));
  });

  test.each([
    ["alowance", "UNKNOWN_VARIABLE", "Did you mean allowance?"],
    ["pool.fees", "UNKNOWN_VARIABLE", "Did you mean fee?"],
    ["debt.0", "UNKNOWN_VARIABLE", "int256"],
    ["twin", "UNKNOWN_VARIABLE", "twin#1 (slot 0), twin#2 (slot 1)"],
    ["pools", "INVALID_ARGUMENT", "pools.KEY"],
    ["odd.5", "INVALID_ARGUMENT", "from 0 to 4"],
    ["pairs.2.left", "INVALID_ARGUMENT", "pairs has length 2"],
    [`allowance.${B.slice(0, -1)}`, "INVALID_ARGUMENT", "39 digits"],
    ["byPhase.3", "INVALID_ARGUMENT", "Idle (0), Open (1), Closed (2)"],
  ])("refuses %s", async (variable, code, words) => {
    expect(await server.fail("read_storage", { address: ledger, variable })).toMatchObject({
      code,
      message: expect.stringContaining(words),
    });
  });

  test("reads only the start of an array or string that claims to be endless, and says so", async () => {
    const address = await chain.deploy("Ledger");
    for (const variable of ["pairs", "longText"]) {
      const { slot } = await read(variable, address);
      await rpc(chain.url, "anvil_setStorageAt", address, slot, toHex(2n ** 256n - 1n));
      expect((await read(variable, address)).notes[0]).toMatch(/the first \d+ are shown/);
      const storage = { [variable]: variable === "pairs" ? [] : "" };
      expect((await server.fail("set_state", { address, storage })).code).toBe("LIMIT_EXCEEDED");
    }
  });

  test("uses the implementation's layout on a proxy's storage", async () => {
    const proxy = await chain.deploy("Proxy", await chain.deploy("Ledger"));
    await chain.send(proxy, "fill()");
    const result = await read("pools.3.fee", proxy);
    expect(result).toMatchObject({ decoded: { value: "3000" }, contract: "Ledger.sol:Ledger" });
  });

  test("takes the user's word for unknown code, and says that it does", async () => {
    const address = BEEF;
    await rpc(chain.url, "anvil_setCode", address, "0x6001");
    const failure = await server.fail("read_storage", { address, variable: "debt" });
    expect(failure.message).toContain("Give contract");
    const { notes } = await server.call("read_storage", {
      address,
      variable: "debt",
      contract: "Ledger",
    });
    expect(notes[0]).toContain("on your word");
  });
});

describe("set_state by variable", () => {
  test("leaves the very storage that Solidity's assignments leave", async () => {
    const [ours, theirs] = [await chain.deploy("Ledger"), await chain.deploy("Ledger")];
    await chain.send(theirs, "fill()");
    expect(await storageHash(ours)).not.toBe(await storageHash(theirs));
    await server.call("set_state", { address: ours, storage: { ...FILLED, phase: "Closed" } });
    expect(await storageHash(ours)).toBe(await storageHash(theirs));

    await chain.send(theirs, "shrink()");
    const storage = { longText: "short now", blob: "0x", small: [7], pairs: [[1, -1]], words: [] };
    await server.call("set_state", { address: ours, storage });
    expect(await storageHash(ours)).toBe(await storageHash(theirs));
  });

  test("changes nothing if one value is wrong", async () => {
    const before = await storageHash(ledger);
    const request = { address: ledger, balance: 1, storage: { debt: 1, tick: 2 ** 23 } };
    expect((await server.fail("set_state", request)).message).toContain("does not fit int24");
    expect(await storageHash(ledger)).toBe(before);
    expect(await rpc(chain.url, "eth_getBalance", ledger, "latest")).toBe("0x0");
  });
});

test("every slot that a run writes is named from the hashes in its trace", async () => {
  const layout = (await chain.build("Ledger")).contract.storageLayout;
  const trace = await rpc(chain.url, "debug_traceTransaction", fillHash, {
    enableMemory: true,
    disableStorage: true,
  });
  const preimages = new Map();
  const written = new Set<bigint>();
  for (const { op, stack, memory } of trace.structLogs) {
    if (op === "SSTORE") written.add(BigInt(stack.at(-1)));
    if (op !== "KECCAK256") continue;
    const [start, size] = [Number(stack.at(-1)), Number(stack.at(-2))];
    const bytes = `0x${memory
      .join("")
      .replaceAll("0x", "")
      .slice(2 * start, 2 * (start + size))}`;
    preimages.set(BigInt(keccak256(bytes)), bytes);
  }

  const names = [...written].map((slot) => {
    const paths = nameSlot(layout, slot, preimages).map((location) => location.path);
    for (const path of paths.filter((name) => !name.includes("from byte"))) {
      expect(locateVariable(layout, path).slot).toBe(slot);
    }
    return paths.join(", ");
  });
  expect(names).not.toContain("");
  expect(names).toEqual(
    expect.arrayContaining([
      "phase, tick, self",
      "longText (from byte 64)",
      "odd.3, odd.4",
      "pairs.length",
      "pairs.1.right",
      "pools.3.fee, pools.3.tick, pools.3.hook",
      "pools.3.marks.1",
      `book.readers.${B}`,
      `allowance.${B}.${BEEF}`,
      'byName.""',
      "byTick.-60",
    ]),
  );
  expect(nameSlot(layout, BigInt(keccak256("0xdead")), preimages)).toEqual([]);
});
