import { expect, test } from "vitest";
import { blockParameter, parseBlock } from "./blocks.js";

const HASH = `0x${"ab".repeat(32)}`;

test.each([
  [undefined, "latest"],
  [" Finalized ", "finalized"],
  [0, "0x0"],
  ["1000000", "0xf4240"],
  ["0xf4240", "0xf4240"],
  [HASH, { blockHash: HASH }],
])("%j reaches the node as %j", (input, parameter) => {
  expect(blockParameter(parseBlock(input, "block"))).toEqual(parameter);
});

test.each([
  ["lastest", /Did you mean latest/],
  [HASH.slice(0, -1), /63 hex digits/],
  [-1, /negative/],
  [1.5, /not a whole number/],
])("%j is refused", (input, message) => {
  expect(() => parseBlock(input, "block")).toThrow(message);
});
