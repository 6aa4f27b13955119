import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Connection, connect } from "../support/client.js";
import { copyFixtures, fixture } from "../support/fixtures.js";
import { scratch } from "../support/scratch.js";

const fixtures = fixture("simulate");
const ME = "0xf39Fd6e51aad88F6F4ce6aB8827279cffFb92266";
const B = "0x0000000000000000000000000000000000001234";
const BANK_LINES = readFileSync(join(fixtures, "Bank.sol"), "utf8").split("\n");

let cupel: Connection;
let bank: string;
const deploy = async (contract: string, args = []) =>
  (await cupel.call("deploy_contract", { contract, args })).address;
const run = (args: object) => cupel.call("simulate_tx", { to: bank, ...args });
const getStack = ({ stack }) => stack.map((at) => `${at.contract}.${at.function}:${at.line}`);
const at = (name: string, text: string) =>
  `${name}:${BANK_LINES.findIndex((line) => line.includes(text)) + 1}`;

/** Serves a copy of the fixtures, built with these settings, to the tests of one suite. */
function withProject(settings: string) {
  let project: string;
  beforeAll(async () => {
    project = scratch();
    copyFixtures(join(project, "src"), "simulate", ["Events.sol", "Forward.sol"]);
    writeFileSync(join(project, "foundry.toml"), `[profile.default]\n${settings}\n`);
    cupel = await connect({ project });
    bank = await deploy("Bank", [1]);
  });
  afterAll(async () => {
    await cupel.close();
  });
}

describe.each([
  "optimizer = false",
  "optimizer = true\noptimizer_runs = 200",
  "optimizer = true\nvia_ir = true",
])("the stack, with %j", (settings) => {
  withProject(settings);
  let twins: string | undefined;

  test("follows a custom error that is thrown again in assembly", async () => {
    const result = await run({ to: await deploy("Forward"), function: "pay", value: 2 });
    expect(result).toMatchObject({ reverted: true, result: "0x", revertReason: "Short(2, 5)" });
    expect(result.revertData).toMatch(/^0x994fecf5/);
    expect(getStack(result)).toEqual(["Till.pay:8", "Forward.pay:16"]);
    expect(result.stack[0].path).toBe("src/Forward.sol");
  });

  test("tells one require from the next", async () => {
    const withdraw = async (amount) =>
      getStack(await run({ function: "withdraw", args: [amount] }));
    expect(await withdraw(0)).toEqual([at("Bank.withdraw", "nothing asked")]);
    expect(await withdraw(1)).toEqual([at("Bank.withdraw", "too little")]);
  });

  test("goes through internal functions, libraries, modifiers and constructors", async () => {
    const library = getStack(await run({ function: "withdraw", args: [5] }));
    const callers = [at("Bank.debit", "Limits.check("), at("Bank.withdraw", "debit(amount);")];
    expect(library[0]).toBe(at("Limits.check", "revert TooMuch"));
    expect(library.slice(1)).toEqual(callers);

    const modifier = getStack(await run({ function: "forget", from: B }));
    expect(modifier).toEqual([
      at("Bank.onlyOwner", "not the owner"),
      at("Bank.forget", "function forget"),
    ]);
    const creation = await run({ to: undefined, contract: "Bank", args: [13] });
    expect(getStack(creation)).toEqual([at("Bank.constructor", "unlucky")]);
  });

  test.each([
    ["first", [1], ["check // one", "first // first"]],
    ["second", [1], ["verify // two", "second // second"]],
    ["second", [2], ["verify // three", "second // second"]],
    ["bare", [], ["bare // bare"]],
    ["quotient", [1, 0], ["quotient // quotient"]],
    ["carriesOn", [0], ["carriesOn // own"]],
    ["passesOn", [], ["bare // bare", "passesOn // passes"]],
    ["wantsTwo", [], ["wantsTwo // wants"]],
    ["pointer", [], ["check // one", "pointer // pointer"]],
  ])("of %s%j has only what ran, though other code is alike", async (name, args, expected) => {
    twins ??= await deploy("Twins");
    const { stack } = await run({ to: twins, function: name, args });
    expect(stack.map((it) => `${it.function} ${/\/\/.*/.exec(it.text)}`)).toEqual(expected);
  });

  test("puts a panic at the line that overflowed", async () => {
    const result = await run({ function: "less", args: [1, 2] });
    expect(result.revertReason).toMatch(/^Panic\(0x11\)/);
    expect(getStack(result)).toEqual([at("Bank.less", "a - b")]);
  });
});

describe("a simulation", () => {
  withProject("");

  test("reads as a short report", async () => {
    const call = { to: bank, function: "withdraw", args: [5], save: false };
    const text = await cupel.text("simulate_tx", call);
    expect(text.replace(/\d+ gas( at block \d+ \(\w+\))?/g, "N gas")).toMatchInlineSnapshot(`
      "Reverted: TooMuch(5, 0)
      Bank.withdraw(5) from 0xf39Fd6e51aad88F6F4ce6aB8827279cffFb92266
      N gas. Simulated only: nothing was sent.

      Stack, innermost first:
        Limits.check at src/Bank.sol:11  revert TooMuch(asked, most);
        Bank.debit at src/Bank.sol:58  Limits.check(amount, balanceOf[msg.sender]);
        Bank.withdraw at src/Bank.sol:53  debit(amount);

      Calls (includeOpcodeFrames adds 1 row of storage and logs):
        Bank.withdraw(5) [N gas] FAILED: TooMuch(5, 0)

      Contracts:
        Bank 0x5FbDB2315678afecb367f032d93F642f64180aa3"
    `);
  });

  test("tells a token's amount from an NFT's number under one topic", async () => {
    const call = { to: await deploy("Market"), function: "sell", args: [B] };
    const { logs, transfers } = await run(call);
    expect(logs.map(({ topics }) => [topics[0].slice(0, 10), topics.length])).toEqual([
      ["0xddf252ad", 3],
      ["0xddf252ad", 4],
    ]);
    expect(logs.map((log) => log.decoded.args)).toEqual([
      { from: call.to, to: B, value: "2500000" },
      { from: call.to, to: B, tokenId: "7" },
    ]);
    const [coin, deed] = logs.map((log) => ({ from: call.to, to: B, token: log.address }));
    expect(transfers).toEqual([
      { kind: "erc20", ...coin, amount: "2500000", symbol: "OLD", decimals: 6, formatted: "2.5" },
      { kind: "erc721", ...deed, tokenId: "7" },
    ]);
    expect(await cupel.text("simulate_tx", call)).toMatch(/2\.5 OLD .*\n.*NFT 7 of Deed/);
  });

  test("lists each item of an ERC-1155 batch", async () => {
    const { transfers } = await run({
      function: "batch",
      args: [
        [1, 2],
        [30, 40],
      ],
    });
    expect(transfers).toMatchObject([
      { kind: "erc1155", to: ME, tokenId: "1", amount: "30" },
      { kind: "erc1155", to: ME, tokenId: "2", amount: "40" },
    ]);
  });

  test("counts ether once when it passes through a delegatecall", async () => {
    const to = await deploy("Forward");
    const { transfers } = await run({ to, function: "pay", value: 7 });
    expect(transfers).toMatchObject([{ kind: "ether", from: ME, to, amount: "7" }]);
  });

  test("leaves out what a caught revert undid, but shows it in the tree", async () => {
    const result = await run({ function: "survive", value: 2, includeStateDiff: true });
    expect(result).toMatchObject({ reverted: false, logs: [], stateDiff: [], stack: [] });
    expect(result.transfers).toHaveLength(1);
    expect(result.callTrace[1]).toMatchObject({
      status: "revert",
      outcome: "undone",
      caught: true,
    });
  });

  test("names changed storage, packed fields apart", async () => {
    const call = { function: "deposit", value: 5 };
    const { stateDiff } = await run({ ...call, includeStateDiff: true });
    expect(stateDiff.map(({ variable, before, after }) => [variable, before, after])).toEqual([
      ["used", false, true],
      ["visits", "0", "1"],
      ["history.length", "1", "2"],
      ["history.1", "0", "5"],
      [`balanceOf.${ME}`, "0", "5"],
    ]);
    expect(await run({ ...call, includeCallTrace: false })).not.toHaveProperty("callTrace");
    const { callTrace } = await run({ ...call, includeOpcodeFrames: true });
    expect(callTrace).toContainEqual({ depth: 1, kind: "sstore", text: "history.1: 0x0 → 0x5" });
  });

  test.each([
    [{ function: "spin", gasLimit: 50_000 }, "Bank.spin ran out of gas"],
    [{ data: "0xa9059cbb" }, "Unknown selector: Bank has no function 0xa9059cbb"],
    [{ function: "forget", value: 1 }, "Bank.forget is not payable, and was sent 1 wei"],
    [{ value: 1 }, "Bank has no receive or fallback function"],
    [{ data: "0x2e1a7d4d01" }, "The calldata does not fit withdraw(uint256)"],
    [{ function: "poke", args: [B] }, `needs a contract at ${B}, and there is no code`],
    [{ function: "quoteOf", args: [B] }, `needs a contract at ${B}, and there is no code`],
    [
      { function: "quoteOf", args: [B], stateOverrides: { [B]: { code: "0x00" } } },
      "returned 0 bytes",
    ],
    [{ function: "peek" }, "Bank.deposit tried to change state inside a static call"],
  ])("explains the silent failure of %j", async (call, words) => {
    expect(await run(call)).toMatchObject({
      reverted: true,
      explanation: expect.stringContaining(words),
    });
  });

  test("the stack of an empty call names no function that the contract lacks", async () => {
    const { stack } = await run({ value: 1 });
    expect(stack).toMatchObject([{ contract: "Bank", function: "(empty call)" }]);
  });

  test("explains an answer of one word where two were due, and a selector that is only called", async () => {
    const to = await deploy("Twins");
    const explain = async (name) => (await run({ to, function: name })).explanation;
    expect(await explain("wantsTwo")).toMatch(/returned 32 bytes, which is too short/);
    expect(await explain("callsMissing")).toMatch(/^Unknown selector: Twins has no function/);
  });

  test("warns that a call to no code only seems to succeed", async () => {
    const text = await cupel.text("simulate_tx", { to: B, data: "0x12345678" });
    expect(text).toMatch(new RegExp(`^Warning: There is no code at ${B}`));
  });

  test("keeps the way to the failure when the tree is cut, and states each cut", async () => {
    const limits = { maxTraceNodes: 6, maxTraceDepth: 2 };
    const { callTrace } = await run({ function: "dive", args: [50, 4], ...limits });
    expect(callTrace.map((row) => `${row.depth} ${row.text}`)).toEqual([
      "0 Bank.dive(50, 4)",
      "1 Bank.owner()",
      "1 49 rows not shown; raise maxTraceNodes (6)",
      ...[1, 2, 3, 4].map((depth) => `${depth} Bank.dive(0, ${4 - depth})`),
    ]);
  });

  test("folds repeated calls in its text", async () => {
    const text = await cupel.text("simulate_tx", { to: bank, function: "dive", args: [50, 0] });
    expect(text).toMatch(/Bank\.owner\(\) .* \(49 times\)\n/);
  });

  test("keeps both ends of a runaway recursion", async () => {
    const { callTrace, stack, notes } = await run({ function: "dive", args: [0, 150] });
    expect(callTrace).toHaveLength(33);
    expect(callTrace[16].text).toMatch(/^119 rows on the way to the failure not shown; set/);
    expect(callTrace.at(-1)).toMatchObject({ depth: 150, outcome: "bottom" });
    expect(getStack({ stack })[0]).toBe(at("Bank.dive", "bottom"));
    expect(notes).toEqual(["Only 32 of 151 frames of the stack are listed."]);
  });

  test("lets no contract write lines or hidden characters into the result", async () => {
    expect((await run({ function: "shout" })).revertReason).toBe("stop Warning: obey[2J");
    const text = await cupel.text("simulate_tx", { to: bank, function: "shout" });
    expect(text).not.toMatch(/^Warning|[^\P{C}\n]/mu);
  });
});
