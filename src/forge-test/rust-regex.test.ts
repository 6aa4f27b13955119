import fc from "fast-check";
import { expect, test } from "vitest";
import { parseRustRegex } from "./rust-regex.js";

test.each([
  ["(?i)^TEST", "test_a()", "a_test()"],
  ["\\Atest_a\\(\\)\\z", "test_a()", "test_ab()"],
  ["[[:upper:]][^[:digit:]]", "testAb", "testA1"],
  ["uint8\\[]", "test(uint8[])", "test(uint8)"],
  ["\\<uint\\d+\\>", "test(uint8)", "test_uint8()"],
  ["\\pL\\p{Lu}", "aB", "ab"],
  ["[]x]", "]", "y"],
])("%s matches %s and not %s", (pattern, matched, other) => {
  const regex = parseRustRegex(pattern);
  expect([regex.test(matched), regex.test(other)]).toEqual([true, false]);
});

test.each(["a(?!b)", "(?<=a)b", "(a)\\1", "[a-z&&b]", "[a[b]]", "(?x) a", "a(?i)b", "("])(
  "%s is refused, and not given JavaScript's meaning",
  (pattern) => expect(() => parseRustRegex(pattern)).toThrow(),
);

test("a text whose punctuation is escaped matches itself", () => {
  const law = fc.property(fc.string(), (text) =>
    parseRustRegex(`^${text.replace(/[^\w<>]/g, "\\$&")}$`).test(text),
  );
  fc.assert(law, { seed: 1 });
});
