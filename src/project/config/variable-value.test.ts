import fc from "fast-check";
import { expect, it } from "vitest";
import { parseVariableValue } from "./variable-value.js";

it.each([
  ["[a, b c,]", ["a", "b c"]],
  ['{ a = [1, true], "b c" = {} }', { a: [1, true], "b c": {} }],
  ["test_[ab]", "test_[ab]"],
  ["9007199254740993", "9007199254740993"],
  ["[".repeat(10_000), "[".repeat(10_000)],
])("reads value %#", (text, value) => expect(parseVariableValue(text)).toEqual(value));

it("reads any JSON list of strings", () => {
  const property = fc.property(fc.array(fc.string()), (list) => {
    expect(parseVariableValue(JSON.stringify(list))).toEqual(list);
  });
  fc.assert(property, { seed: 1 });
});
