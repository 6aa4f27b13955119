import { expect, test } from "vitest";
import type { DumpOutput } from "../schemas/verify/dump-storage.js";
import { renderStorage } from "./storage.js";

const LISTING: DumpOutput = {
  address: "0x1111111111111111111111111111111111111111",
  contract: "Vault",
  implementation: "0x2222222222222222222222222222222222222222",
  blockNumber: "100",
  entries: [
    { variable: "total", slot: "0x0", hashedSlot: "0x290d", text: "5" },
    { slot: "0x9", hashedSlot: "0x6e15", text: "0x01" },
    { hashedSlot: "0xb10e", text: "0x07" },
  ],
  slots: 3,
  complete: true,
  unchecked: [],
  notes: [],
};

test("a slot goes by its variable, else by its number, else by its hash", () => {
  expect(renderStorage(LISTING)).toMatchInlineSnapshot(`
    "Storage of 0x1111111111111111111111111111111111111111 at block 100 (Vault behind a proxy, at 0x2222222222222222222222222222222222222222)
      total = 5
      slot 0x9 = 0x01
      slot with hash 0xb10e = 0x07
    Complete: 3 slots in use, and every other is zero."
  `);
});

test("a listing says when it is cut, and when it is not complete", () => {
  const listing = {
    ...LISTING,
    complete: false,
    reason: "The node gives no proofs.",
    unchecked: ["The state under the fork."],
    notes: ["The layout is the implementation's."],
  };
  expect(renderStorage(listing, 1)).toMatchInlineSnapshot(`
    "Storage of 0x1111111111111111111111111111111111111111 at block 100 (Vault behind a proxy, at 0x2222222222222222222222222222222222222222)
      total = 5
      … 2 more in the structured result; cupel storage prints all.
    NOT COMPLETE: 3 slots listed. The node gives no proofs.
    Unchecked: The state under the fork.
    Note: The layout is the implementation's."
  `);
});
