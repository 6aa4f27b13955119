import { expect, test } from "vitest";
import { matchesGlob } from "./excludes.js";

test.each([
  ["lib/**/*.sol", "lib/A.sol", true],
  ["lib/**/*.sol", "lib/a/b/A.sol", true],
  ["lib/**/*.sol", "src/lib/A.sol", false],
  ["lib/*.sol", "lib/a/A.sol", false],
  ["./test/", "test/a/A.sol", true],
  ["**/*.?.sol", "a/A.t.sol", true],
  [`${"*a".repeat(40)}b`, "a".repeat(200), false],
])("the pattern %s and the path %s: %s", (glob, path, matches) => {
  expect(matchesGlob(glob, path)).toBe(matches);
});
