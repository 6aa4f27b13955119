import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { keccak256, toHex } from "viem/utils";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { tokensInAll } from "../../src/report/tokens.js";
import { type Connection, connect } from "../support/client.js";
import { scratch } from "../support/scratch.js";

const project = new URL("../fixtures/live/Gates.sol", import.meta.url);
const source = readFileSync(project, "utf8");
const lineWith = (text: string) => source.split("\n").findIndex((line) => line.includes(text)) + 1;

let cupel: Connection;
beforeAll(async () => {
  cupel = await connect({ project: fileURLToPath(project) });
});
afterAll(() => cupel.close());

async function blockersAfter(start: object, config: object) {
  await cupel.call("fuzz_start", {
    ...start,
    config: { workers: 1, seed: 1, testLimit: 10_000, ...config },
  });
  await cupel.call("fuzz_status", { waitSeconds: 100 });
  return cupel.call("show_blockers");
}

test.each(["", "--optimize", "--via-ir --optimize"])(
  "only written conditions block, each with what feeds it and a way there (%s)",
  async (solcArgs) => {
    const { blockers, total } = await blockersAfter(
      { contract: "Gates" },
      { solcArgs, testMode: "assertion" },
    );
    const at = (text: string) => blockers.find(({ line }) => line === lineWith(text));
    // Overflow checks, decoding, the guards against ether and the checks of a call are not among them.
    expect(total).toBe(5);
    expect(blockers.at(-1)).toMatchObject({
      condition: 'require(stage < 200, "never")',
      never: "false",
      leadsTo: "revert",
      operands: [{ value: "3", storage: ["stage"] }, { value: "200" }],
      relation: "<",
    });
    expect(blockers[0]).toMatchObject({
      line: lineWith('"locked"'),
      never: "true",
      operands: [
        { arguments: ["key"], hashed: true },
        { value: `0xabcdef${"0".repeat(50)}`, storage: ["lock"] },
      ],
      sequence: expect.stringMatching(/^advance\(\), 3 times; wide\(0, 0x\w{64}\)$/),
    });
    expect(at('"shut"')).toMatchObject({
      function: "whenOpen",
      operands: [{ value: "0", storage: ["open"] }],
      sequence: "guarded((0x0, 0))",
    });
    expect(at("registry.admits")).toMatchObject({
      never: "true",
      behind: { lines: 2 },
      operands: [
        { arguments: ["word"], hashed: true },
        {
          value: "0",
          storage: [expect.stringMatching(/^Registry\.seals\.0x\d0000$/)],
          context: ["msg.sender"],
        },
      ],
    });
    expect(at("assert(false)")).toMatchObject({ leadsTo: "assert", never: "true" });

    const run = await cupel.call("execute_sequence", { transactions: blockers[0].sequence });
    expect(run.transactions.at(-1).logs).toEqual([expect.stringContaining("locked")]);
  },
);

test.each(["", "--via-ir --optimize"])(
  "a check that others pass blocks the one caller that never does (%s)",
  async (solcArgs) => {
    const { blockers } = await blockersAfter(
      { contract: "Shared" },
      { solcArgs, testMode: "assertion" },
    );
    const by = Object.fromEntries(blockers.map((one) => [one.sequence.split("(")[0], one]));
    // Through Yul, the optimizer leaves `require(isPaused())` no place in the source map.
    const mapped = ["asAdmin", "claim", "drop", "payWrong", ...(solcArgs ? [] : ["resume"])];
    expect(Object.keys(by).sort()).toEqual(mapped);
    expect(by.asAdmin).toMatchObject({
      function: "checkRole",
      never: "false",
      operands: [{ storage: [expect.stringMatching(/^roles\.2\./)] }],
    });
    expect(by.payWrong).toMatchObject({ contract: "Till", never: "true", leadsTo: "code" });
    // These three variables share a slot.
    if (!solcArgs) expect(by.resume.operands).toEqual([{ value: "0", storage: ["paused"] }]);
    expect(by.claim.operands).toContainEqual({ value: "0x1234567", storage: ["owner"] });
    expect(by.drop.operands).toEqual([{ value: "0", storage: ["tick"] }, { value: "-1" }]);
  },
);

test("the project's blockers come before a dependency's, and an unsigned word is never negative", async () => {
  const folder = scratch({
    "lib/Dep.sol": `contract Dep {
      uint allowed = type(uint).max; uint a; uint b;
      function spend() external {
        if (allowed != type(uint).max) {
          a += 1;
          b += 2;
        }
      }
    }`,
    "Own.sol": `import "./lib/Dep.sol";
      contract Own is Dep { function open() external { if (a == 77) b = 1; } }`,
  });
  const server = await connect({ project: folder });
  onTestFinished(() => server.close());
  const config = { workers: 1, seed: 1, testLimit: 200, testMode: "assertion" };
  await server.call("fuzz_start", { contract: "Own", config });
  await server.call("fuzz_status", { waitSeconds: 100 });
  const { blockers } = await server.call("show_blockers");
  expect(blockers.map(({ path }) => path)).toEqual(["Own.sol", "lib/Dep.sol"]);
  expect(blockers[1].operands[0].value).toBe(`0x${"f".repeat(64)}`);
});

test("a proxy's slot goes by its name", async () => {
  const slot = BigInt(keccak256(toHex("eip1967.proxy.admin"))) - 1n;
  const guarded = `contract Guarded { uint x;
    function upgrade() external {
      address admin;
      assembly { admin := sload(${slot}) }
      require(msg.sender == admin);
      x = 1;
    }
  }`;
  const { blockers } = await blockersAfter({ source: guarded }, { testMode: "assertion" });
  expect(blockers[0].operands).toContainEqual({ value: "0x0", storage: ["eip1967.admin"] });
});

test("what a callback passes is an argument, and not the storage of the sender", async () => {
  const inner = `contract Inner { bool busy; uint x;
    function go() external { busy = true; (bool ok,) = msg.sender.call(""); busy = !ok && ok; }
    function open(bytes32 key) external {
      if (!busy) return;
      require(keccak256(abi.encode(key)) == bytes32(uint(1)), "locked");
      x = 1;
    }
  }`;
  const config = { testMode: "assertion", callbackActors: true, testLimit: 2000 };
  const { blockers } = await blockersAfter({ source: inner }, config);
  const { operands } = blockers.find(({ condition }) => condition.includes("locked"));
  expect(operands[0]).toEqual({
    value: expect.any(String),
    arguments: ["key of the callback"],
    hashed: true,
  });
});

test.each(["", "--optimize", "--via-ir --optimize"])(
  "a failure to decode a reply is not taken for the require around the call (%s)",
  async (solcArgs) => {
    const mute = `contract Mute { fallback() external {} }
    contract Caller { Caller mute = Caller(address(new Mute())); uint x; error No();
      function answer() external pure returns (bytes4) { return 0; }
      function worded(bool skip) external { require(skip || mute.answer() == 0, "no"); x = 1; }
      function custom(bool skip) external { require(skip || mute.answer() == 0, No()); x = 2; }
    }`;
    const config = { solcArgs, testMode: "assertion", testLimit: 500 };
    const { blockers } = await blockersAfter({ source: mute, contract: "Caller" }, config);
    // Both hold whenever they get to be tested.
    expect(blockers.filter(({ never }) => never === "true")).toEqual([]);
  },
);

test("a blocker's sequence is not made so plain that it gets past", async () => {
  const capped = `contract Capped { uint x;
    function set(uint fee) external { require(fee <= uint(keccak256("cap")) >> 8, "high"); x = 1; }
  }`;
  // With one call, some seeds meet the check only from above.
  const stuck = [];
  for (let seed = 1; stuck.length === 0 && seed < 30; seed++) {
    const config = { testMode: "assertion", testLimit: 1, seed };
    const { blockers } = await blockersAfter({ source: capped }, config);
    stuck.push(...blockers.filter(({ never }) => never === "true"));
  }
  const run = await cupel.call("execute_sequence", { transactions: stuck[0].sequence });
  expect(run.transactions.at(-1).logs).toEqual([expect.stringContaining("high")]);
});

test("an operand is fed by its own argument of a copied call, and by storage that a library reads", async () => {
  const relayed = `library Book { struct Data { uint total; }
    function check(Data storage data) external view { require(data.total == 77, "total"); }
  }
  contract Payee { uint x; function pay(address to, uint) external { if (to == address(0)) x = 1; } }
  contract Payer { Payee payee = new Payee(); uint fee = 5; Book.Data book; uint y;
    function pay() external { (bool ok,) = address(payee).call(abi.encodeCall(payee.pay, (msg.sender, fee))); ok; }
    function check() external { Book.check(book); y = 1; }
  }`;
  const config = { testMode: "assertion", testLimit: 200, solcArgs: "--evm-version paris" };
  const { blockers } = await blockersAfter({ source: relayed, contract: "Payer" }, config);
  const first = (text) => blockers.find(({ condition }) => condition.includes(text)).operands[0];
  expect(first("to ==")).toEqual({ value: expect.any(String), context: ["msg.sender"] });
  expect(first("total").storage).toEqual(["Payer.book.total"]);
});

test.each([1, 2, 3])("behind a proxy, a blocker shows the proxy's values: %i", async (seed) => {
  const proxied = `contract Safe {
    uint256 code; uint256 opened;
    function lock(uint256 to) external { require(code == 0 && msg.sender.code.length > 0); code = to; }
    function open(uint256 key) external { require(uint256(keccak256(abi.encode(key))) == code); opened++; }
  }
  contract Front {
    address immutable behind;
    constructor(address to) { behind = to; }
    fallback() external { (bool ok,) = behind.delegatecall(msg.data); require(ok); }
  }
  contract Locker { function lock(Safe safe) external { safe.lock(77); } }
  contract Harness {
    constructor() { new Locker().lock(Safe(address(new Front(address(new Safe()))))); }
    function echidna_true() external pure returns (bool) { return true; }
  }`;
  const config = {
    seed,
    allContracts: true,
    testLimit: 2000,
    filterFunctions: ["Locker.lock(address)"],
  };
  const { blockers } = await blockersAfter({ source: proxied, contract: "Harness" }, config);
  expect(blockers.find(({ condition }) => condition.includes("keccak256"))).toMatchObject({
    operands: [{ hashed: true }, { value: "77" }],
    sequence: expect.stringMatching(/^Safe\.open/),
  });
});

test("many blockers come in pages of about 2,000 tokens, none of them twice", async () => {
  const gate = (n: number) =>
    `function f${n}(bytes32 key) external { require(keccak256(abi.encode(key)) == bytes32(uint256(${n}))); x = ${n}; }`;
  const gates = Array.from({ length: 30 }, (_, n) => gate(n));
  const many = `contract Many { uint x;\n${gates.join("\n")}\nfunction echidna_true() external pure returns (bool) { return true; } }`;
  const first = await blockersAfter({ source: many }, {});
  expect(first.total).toBe(30);
  const text = await cupel.text("show_blockers");
  expect(tokensInAll(text.split("\n"))).toBeLessThan(2100);
  expect(text).toContain(`call again with skip ${first.blockers.length}.`);

  const lines: number[] = [];
  while (lines.length < 30)
    lines.push(
      ...(await cupel.call("show_blockers", { skip: lines.length })).blockers.map(
        ({ line }) => line,
      ),
    );
  expect(new Set(lines).size).toBe(30);
});
