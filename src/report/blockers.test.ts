import { expect, test } from "vitest";
import type { Blocker } from "../fuzz/blockers/blocker.js";
import { renderBlockers } from "./blockers.js";

const BLOCKERS: Blocker[] = [
  {
    contract: "Gate",
    function: "open",
    path: "src/Gate.sol",
    line: 12,
    condition: "keccak256(abi.encode(word)) == lock",
    never: "true",
    leadsTo: "code",
    behind: { lines: 3, instructions: 41 },
    operands: [
      { value: "0x290d", arguments: ["word"], hashed: true },
      { value: "0xb10e", storage: ["lock"] },
    ],
    relation: "==",
    sequence: "open(0)",
  },
  {
    contract: "Gate",
    function: "isLate",
    path: "src/Gate.sol",
    line: 20,
    condition: "armed && block.timestamp > 4e9",
    leadsTo: "assert",
    behind: { lines: 0, instructions: 0 },
    comparison: "block.timestamp > 4e9",
    operands: [{ value: "1524785992", context: ["block.timestamp"] }, { value: "4000000000" }],
    relation: ">",
    sequence: "arm()",
    inProperty: "echidna_early",
  },
];

test("a page of blockers says what feeds each, how it is reached, and what is left", () => {
  expect(renderBlockers({ blockers: BLOCKERS, total: 5, unexamined: 4 }, 1)).toMatchInlineSnapshot(`
    "5 conditions went only one way. Those that keep code from running come first, the project's before its dependencies'.
    2. src/Gate.sol:12 in Gate.open: keccak256(abi.encode(word)) == lock
       Never true. Behind it: 3 new lines, 41 instructions.
       Closest: 0x290d (a hash of argument word) == 0xb10e (from storage lock)
       Reached by: open(0)
    3. src/Gate.sol:20 in Gate.isLate: armed && block.timestamp > 4e9
       Only one side ran. Behind it: a failing assert.
       One part of it, block.timestamp > 4e9, saw: 1524785992 (from block.timestamp) > 4000000000
       Reached by: arm() (then the property echidna_early)
    2 more: call again with skip 3.
    There was no time for 4 sequences of the corpus. Call again to go on."
  `);
});

test("without blockers, the report says where else to look", () => {
  expect(renderBlockers({ blockers: [], total: 0, unexamined: 0 }, 0)).toMatchInlineSnapshot(
    `"No condition of the source keeps code from running. show_coverage shows what never ran, and the status why calls revert."`,
  );
});
