import { describe, expect, test } from "vitest";
import type { Simulation } from "../debug/simulation.js";
import { renderBundle } from "./bundle.js";
import { MAX_TOKENS, renderSimulation } from "./simulation.js";

const ALICE = "0x00000000000000000000000000000000000A11cE";
const SHOP = "0x1111111111111111111111111111111111111111";
const TOKEN = "0x2222222222222222222222222222222222222222";
const GOLD = { kind: "erc20", token: TOKEN, symbol: "GLD" } as const;

const COMMON = {
  from: ALICE,
  blockNumber: "12",
  hardfork: "osaka",
  contracts: { [SHOP]: "Shop", [TOKEN]: "Token" },
  stack: [],
  logs: [],
  transfers: [],
} satisfies Partial<Simulation>;

const PURCHASE: Simulation = {
  ...COMMON,
  reverted: false,
  simulationId: "sim-1",
  call: "Shop.buy(2)",
  result: "0x02",
  decoded: "2",
  gasUsed: "0xc350",
  logs: [{ address: SHOP, topics: ["0xabcd"], data: "0x02" }],
  transfers: [
    { kind: "ether", from: ALICE, to: SHOP, amount: "1000000000000000000", formatted: "1" },
    { ...GOLD, from: SHOP, to: ALICE, amount: "200", formatted: "2" },
  ],
  netChanges: [
    { kind: "ether", address: ALICE, amount: "-1000000000000000000", formatted: "-1" },
    { ...GOLD, address: ALICE, amount: "200", formatted: "2" },
    { kind: "ether", address: SHOP, amount: "1000000000000000000", formatted: "1" },
    { ...GOLD, address: SHOP, amount: "-200", formatted: "-2" },
  ],
  stateDiff: [
    { address: SHOP, slot: "0x00", variable: "sold", before: "0", after: "2" },
    { address: TOKEN, slot: "0x05", before: "0x00", after: "0xc8" },
  ],
  callTrace: [
    { depth: 0, kind: "call", text: "Shop.buy(2)", status: "success", outcome: "2" },
    {
      depth: 1,
      kind: "call",
      text: `Token.transfer(${ALICE}, 200)`,
      gasUsed: "21000",
      status: "success",
    },
  ],
};

const REFUSAL: Simulation = {
  ...COMMON,
  reverted: true,
  call: "Shop.buy(9)",
  result: "0x",
  revertReason: "too poor",
  gasUsed: "0x7530",
  stack: [
    {
      contract: "Token",
      function: "transfer",
      address: TOKEN,
      path: "src/Token.sol",
      line: 18,
      text: 'require(amount <= held, "too poor");',
    },
    { contract: "Shop", function: "buy", address: SHOP },
  ],
  callTrace: [
    { depth: 0, kind: "call", text: "Shop.buy(9)", status: "revert", outcome: "too poor" },
    { depth: 1, kind: "call", text: "Token.permit()", status: "revert", caught: true },
    { depth: 1, kind: "call", text: "Token.transfer(900)", status: "revert", outcome: "too poor" },
  ],
};

describe("a simulation", () => {
  test("that succeeds has its events, transfers, storage changes and calls", () => {
    expect(renderSimulation(PURCHASE, MAX_TOKENS)).toMatchInlineSnapshot(`
      "Success: returns 2
      Shop.buy(2) from 0x00000000000000000000000000000000000A11cE
      50000 gas at block 12 (osaka). Simulated only: nothing was sent. Saved as sim-1.

      Events:
        Shop: topics [0xabcd], data 0x02

      Transfers:
        1 ether from 0x00000000000000000000000000000000000A11cE to Shop
        2 GLD (Token) from Shop to 0x00000000000000000000000000000000000A11cE

      Net changes, without gas:
        0x00000000000000000000000000000000000A11cE: -1 ether, +2 GLD (Token)
        Shop: +1 ether, -2 GLD (Token)

      Storage changes:
        Shop sold: 0 → 2
        Token slot 0x5: 0x0 → 0xc8

      Calls:
        Shop.buy(2) → 2
          Token.transfer(tx.origin, 200) [21000 gas]

      Contracts:
        Shop 0x1111111111111111111111111111111111111111
        Token 0x2222222222222222222222222222222222222222"
    `);
  });

  test("that reverts has its warnings first, and its reason where the revert began", () => {
    const remarks = {
      warnings: ["The gas differs from the receipt's."],
      notes: ["Shop has no source."],
    };
    const replay: Simulation = { ...REFUSAL, txHash: "0x1234", ...remarks };
    expect(renderSimulation(replay, MAX_TOKENS)).toMatchInlineSnapshot(`
      "Warning: The gas differs from the receipt's.

      Reverted: too poor
      Shop.buy(9) from 0x00000000000000000000000000000000000A11cE
      30000 gas at block 12 (osaka). Replay of 0x1234.

      Stack, innermost first:
        Token.transfer at src/Token.sol:18  require(amount <= held, "too poor");
        Shop.buy (no source line)

      Calls:
        Shop.buy(9) FAILED
          Token.permit() failed (caught)
          Token.transfer(900) FAILED: too poor

      Contracts:
        Shop 0x1111111111111111111111111111111111111111
        Token 0x2222222222222222222222222222222222222222

      Note: Shop has no source."
    `);
  });
});

describe("a bundle", () => {
  const QUIET: Simulation = { ...PURCHASE, ...COMMON, stateDiff: [], callTrace: undefined };

  test("that succeeds says so before its steps", () => {
    expect(renderBundle([QUIET], MAX_TOKENS)).toMatchInlineSnapshot(`
      "The bundle succeeded: 1 step.

      ── Step 1 ──
      Success: returns 2
      Shop.buy(2) from 0x00000000000000000000000000000000000A11cE
      50000 gas at block 12 (osaka). Simulated only: nothing was sent. Saved as sim-1.

      No storage changed.

      Contracts:
        Shop 0x1111111111111111111111111111111111111111
        Token 0x2222222222222222222222222222222222222222"
    `);
  });

  test("that breaks names the step, and says that later ones ran without it", () => {
    expect(renderBundle([QUIET, REFUSAL, QUIET], MAX_TOKENS)).toMatchInlineSnapshot(`
      "Step 2 of 3 (index 1) broke the bundle. Later steps ran without its effects.

      ── Step 1 ──
      Success: returns 2
      Shop.buy(2) from 0x00000000000000000000000000000000000A11cE
      50000 gas at block 12 (osaka). Simulated only: nothing was sent. Saved as sim-1.

      No storage changed.

      Contracts:
        Shop 0x1111111111111111111111111111111111111111
        Token 0x2222222222222222222222222222222222222222

      ── Step 2 ──
      Reverted: too poor
      Shop.buy(9) from 0x00000000000000000000000000000000000A11cE
      30000 gas at block 12 (osaka). Simulated only: nothing was sent.

      Stack, innermost first:
        Token.transfer at src/Token.sol:18  require(amount <= held, "too poor");
        Shop.buy (no source line)

      Calls:
        Shop.buy(9) FAILED
          Token.permit() failed (caught)
          Token.transfer(900) FAILED: too poor

      Contracts:
        Shop 0x1111111111111111111111111111111111111111
        Token 0x2222222222222222222222222222222222222222

      ── Step 3 ──
      Success: returns 2
      Shop.buy(2) from 0x00000000000000000000000000000000000A11cE
      50000 gas at block 12 (osaka). Simulated only: nothing was sent. Saved as sim-1.

      No storage changed.

      Contracts:
        Shop 0x1111111111111111111111111111111111111111
        Token 0x2222222222222222222222222222222222222222"
    `);
  });
});
