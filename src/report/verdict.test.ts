import { expect, test } from "vitest";
import type { Verdict } from "../verify/verdict.js";
import { renderVerdict } from "./verdict.js";

const VERIFIED: Verdict = {
  verified: true,
  status: "verified",
  partial: false,
  address: "0x1111111111111111111111111111111111111111",
  contract: "Vault",
  chainId: "1",
  blockNumber: "100",
  blockHash: "0xb10c",
  blocksBehind: "0",
  mismatches: [],
  unasserted: [],
  checked: ["The runtime code.", "All 3 slots of storage."],
  unchecked: [],
  notes: [],
};

test("a verified deployment names its block and what was checked", () => {
  expect(renderVerdict(VERIFIED)).toMatchInlineSnapshot(`
    "VERIFIED: Vault at 0x1111111111111111111111111111111111111111, as of block 100 (the latest)
    Chain 1, block hash 0xb10c
    Checked:
      The runtime code.
      All 3 slots of storage."
  `);
});

test("a mismatch marks the characters that differ, but not the case of an address", () => {
  const verdict: Verdict = {
    ...VERIFIED,
    verified: false,
    status: "mismatch",
    blocksBehind: "22",
    mismatches: [
      { kind: "storage", variable: "owner", slot: "0x0", expected: "0xAbCd01", actual: "0xabcd02" },
      { kind: "storage", hashedSlot: "0x290d", expected: "0", actual: "17" },
      { kind: "code", variable: "runtime code", offset: 64, expected: "0x60", actual: "0x61" },
    ],
    unasserted: [{ variable: "paused", slot: "0x1", hashedSlot: "0xb10e", text: "true" }],
    checked: [],
  };
  expect(renderVerdict(verdict)).toMatchInlineSnapshot(`
    "NOT VERIFIED (mismatch): Vault at 0x1111111111111111111111111111111111111111, as of block 100 (22 behind the latest)
    Chain 1, block hash 0xb10c
    Mismatches:
      owner, slot 0x0
        expected 0xAbCd01
        actual   0xabcd02
                        ^
      slot with hash 0x290d
        expected 0
        actual   17
                 ^^
      runtime code, at byte 64
        expected 0x60
        actual   0x61
                    ^
    In storage but not asserted:
      paused = true"
  `);
});

test("a partial check does not say verified, and lists what it left out", () => {
  const verdict: Verdict = {
    ...VERIFIED,
    verified: false,
    status: "partial",
    partial: true,
    blocksBehind: undefined,
    reason: "Nothing differs, but an immutable was left out.",
    unchecked: ["Immutable cap, which is 5: not asserted."],
    notes: ["The metadata hash differs."],
  };
  expect(renderVerdict(verdict)).toMatchInlineSnapshot(`
    "PARTIAL CHECK: Vault at 0x1111111111111111111111111111111111111111, as of block 100 (there may be later ones)
    Chain 1, block hash 0xb10c
    Nothing differs, but an immutable was left out.
    Checked:
      The runtime code.
      All 3 slots of storage.
    Not checked:
      Immutable cap, which is 5: not asserted.
    Note: The metadata hash differs."
  `);
});
