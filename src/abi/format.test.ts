import { expect, test } from "vitest";
import { formatReturned } from "./format.js";

test("a decoded value has quotes only around text, at any depth", () => {
  expect(formatReturned("0")).toBe("0");
  expect(formatReturned(["-1", { to: "0xab", ok: true, memo: "hi" }])).toBe(
    '[-1, {to: 0xab, ok: true, memo: "hi"}]',
  );
});
