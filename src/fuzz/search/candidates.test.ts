import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeArgumentTree, WAIT, waiting, withTree } from "../generation/call.js";
import { Random } from "../generation/random.js";
import { branch, bytesTree, getTreeBytes } from "../generation/tree.js";
import { toTupleType } from "../generation/value-type.js";
import { substitutions } from "./candidates.js";

const MAX = 2n ** 256n - 1n;
const word = fc.oneof(
  fc.constantFrom(0n, 1n, 255n, MAX, MAX - 1n, MAX - 255n, 0xffn << 248n),
  fc.bigInt(0n, MAX),
);

test("whatever is compared, there are few guesses at bytes, and each keeps their length", () => {
  const valueType = toTupleType([{ kind: "bytes" }]);
  const blank = { ...waiting(0, 0), targetFunction: { ...WAIT, valueType } };
  const check = (operands: bigint[], isEquality: boolean, content: Uint8Array) => {
    const call = withTree(blank, branch(valueType, [bytesTree(valueType.parts[0], content)]));
    const comparisons = { operand: (_, which) => operands[which], isEquality: () => isEquality };
    const sensitivity = { inputs: [], base: { call, comparisons } };
    const guesses = substitutions(sensitivity, 0, [], new Random(1));
    expect(guesses.length).toBeLessThanOrEqual(32);
    for (const guess of guesses) {
      expect(getTreeBytes(decodeArgumentTree(guess).children[0])).toHaveLength(content.length);
    }
  };
  const content = fc.uint8Array({ max: 1, maxLength: 80, size: "max" });
  fc.assert(fc.property(fc.tuple(word, word), fc.boolean(), content, check), {
    seed: 1,
    numRuns: 500,
    examples: [[[0n, MAX], false, Uint8Array.of(1)]],
  });
});
