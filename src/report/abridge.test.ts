import { expect, test } from "vitest";
import { DEFAULT_CONTROLS, type Simulation } from "../debug/simulation.js";
import { abridge, abridgeAll, estimateCost } from "./abridge.js";

const address = `0x${"a1".repeat(20)}` as const;
const word = `0x${"b2".repeat(32)}` as const;
const text = "𒐫龘".repeat(40);
const many = <Item>(length: number, item: Item) => Array.from({ length }, () => item);

const plain: Simulation = {
  ...{ reverted: false, call: "Vault.sweep()", from: address, result: word, decoded: "7" },
  ...{ gasUsed: "0x5208", blockNumber: "1", stack: [], transfers: [], contracts: {} },
  logs: many(3, { address, topics: [word], data: word }),
};
const hostile: Simulation = {
  ...plain,
  ...{ call: text, revertReason: text, explanation: text, decoded: many(500, "𒐫龘".repeat(9)) },
  ...{ result: `0x${"c3".repeat(19_999)}`, revertData: `0x${"c3".repeat(19_999)}` },
  logs: many(60, { address, topics: [word], data: word }),
  stack: many(8, { contract: text, function: text, address }),
  callTrace: many(33, { depth: 1, kind: "call", text, to: address, status: "revert" }),
};

test.each([1, 2, 20])("%i hostile results take 18,000 tokens at most in all", (length) => {
  const results = abridgeAll(many(length, hostile), DEFAULT_CONTROLS);
  expect(estimateCost(results)).toBeLessThanOrEqual(18_000);
  for (const { warnings, logs, decoded, result } of results) {
    expect(warnings?.[0]).toContain(`logs has the first ${logs.length} of 60`);
    expect(warnings?.[0]).toContain("decoded is left out");
    expect([decoded, result]).toEqual([undefined, expect.stringMatching(/of 40000 characters/)]);
  }
});

test("a small step stays whole beside a large one", () => {
  expect(abridgeAll([hostile, plain], DEFAULT_CONTROLS)[1]).toEqual(plain);
});

test("a control above its default gives the whole result", () => {
  expect(abridge(hostile, { ...DEFAULT_CONTROLS, maxTraceNodes: 201 })).toBe(hostile);
});
