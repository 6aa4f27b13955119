import fc from "fast-check";
import { expect, test } from "vitest";
import { argumentKeys, itemNames, prefixed, snakeCase } from "./names.js";

const VALID = /^[a-z][a-z0-9_]{0,63}$/;
const pieces = ["a", "A", "_", "$", "2", "value", "arg", "0", "bool", "x".repeat(40)];
const name = fc.array(fc.constantFrom(...pieces), { maxLength: 4 }).map((parts) => parts.join(""));

test.each([
  ["balanceOf", "balance_of"],
  ["tokenURI", "token_uri"],
  ["DOMAIN_SEPARATOR", "domain_separator"],
  ["onERC721Received", "on_erc721_received"],
  ["updateDynamicLPFee", "update_dynamic_lp_fee"],
  ["tokenIDs", "token_ids"],
  ["_to", "to"],
])("%s is %s", (declared, expected) => {
  expect(snakeCase(declared)).toBe(expected);
});

test("tool names are valid, distinct, and the same in any order", () => {
  const types = fc.array(fc.constantFrom("bool", "bool[]", "uint8[2]"), { maxLength: 2 });
  const items = fc.uniqueArray(fc.tuple(name, types), { selector: (it) => JSON.stringify(it) });
  const property = fc.property(items, (declared) => {
    const all = declared.map(([name, types]) => ({
      name,
      inputs: types.map((type) => ({ type })),
    }));
    const names = itemNames(all).map((it) => prefixed("token", it));
    expect(new Set(names).size).toBe(all.length);
    for (const it of names) expect(it).toMatch(VALID);
    expect(itemNames(all.toReversed()).toReversed()).toEqual(itemNames(all));
  });
  fc.assert(property, { seed: 7, numRuns: 300 });
});

test("argument keys are valid, distinct, not reserved, and never another's declared name", () => {
  const property = fc.property(fc.array(name), (names) => {
    const keys = argumentKeys(
      names.map((name) => ({ name })),
      ["value"],
    );
    expect(new Set([...keys, "value"]).size).toBe(names.length + 1);
    for (const [i, key] of keys.entries()) {
      expect(key).toMatch(VALID);
      expect([-1, i]).toContain(names.indexOf(key));
    }
  });
  fc.assert(property, { seed: 7, numRuns: 500 });
});
