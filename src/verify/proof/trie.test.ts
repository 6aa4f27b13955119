import { MerklePatriciaTrie } from "@ethereumjs/mpt";
import fc from "fast-check";
import { keccak256, toBytes, toHex } from "viem";
import { expect, test } from "vitest";
import { hashDigits, hashPrefixes } from "../../primitives/hasher.js";
import { Tries } from "./trie.js";

const digits = (bytes: Uint8Array) => toHex(bytes).slice(2);

test("the hasher agrees with viem at every length, and on consecutive words", () => {
  for (let length = 0; length < 1200; length += length < 280 ? 1 : 17) {
    const bytes = Uint8Array.from({ length }, (_, i) => i + length);
    expect(`0x${hashDigits(digits(bytes))}`).toBe(keccak256(bytes));
  }
  const expected = keccak256(toHex(2 ** 33 + 5, { size: 32 })).slice(0, 10);
  expect(hashPrefixes(2 ** 33)[5]).toBe(Number(expected));
});

test("a built trie has the root that ethereumjs gives, and lists what it was built of", async () => {
  // Keys that differ only at their ends make extensions, and nodes short enough to be inlined.
  const key = fc.tuple(fc.nat(40), fc.nat(300)).map(([head, tail]) => {
    return digits(Uint8Array.of(head, ...new Uint8Array(29), tail >> 8, tail));
  });
  const value = fc.uint8Array({ minLength: 1, maxLength: 33 }).map(digits);
  const property = fc.asyncProperty(
    fc.array(fc.tuple(key, value), { maxLength: 30 }),
    async (pairs) => {
      const [values, reference, tries] = [new Map(pairs), new MerklePatriciaTrie(), new Tries()];
      for (const [one, other] of values)
        await reference.put(toBytes(`0x${one}`), toBytes(`0x${other}`));
      const root = tries.build(values);
      expect(root).toBe(digits(reference.root()));
      expect(tries.list(root, 100)).toEqual({ leaves: values, gaps: [], isCut: false });
      for (const [one, other] of values)
        expect(tries.find(root, one)).toMatchObject({ value: other });
      expect(tries.find(root, `${"0".repeat(31)}1${"0".repeat(32)}`)).toMatchObject({
        value: undefined,
      });
    },
  );
  await fc.assert(property, { seed: 8, numRuns: 25 });
});
