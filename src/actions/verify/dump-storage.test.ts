import { expect, test } from "vitest";
import { fitInResult } from "./dump-storage.js";

test("a listing that a client could not take is cut, and is no longer complete", () => {
  const text = "a".repeat(2 ** 20);
  const entries = Array.from({ length: 11 }, (_, i) => {
    return { hashedSlot: `0x${i}`, value: "", text, word: "0x" };
  });
  const place = { address: "0x", blockNumber: "1", unchecked: [], notes: [] };
  const result = fitInResult({ ...place, entries, slots: 11, complete: true });
  expect(JSON.stringify(result).length).toBeLessThan(10 * 2 ** 20);
  expect(result).toMatchObject({ complete: false, slots: result.entries.length });
  expect(result.reason).toContain("of 11 entries");
});
