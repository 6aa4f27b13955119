import { expect, test } from "vitest";
import { isDependency } from "./paths.js";

test.each([
  ["lib/solmate/src/A.sol", true],
  ["../../lib/solmate/src/A.sol", true],
  ["../node_modules/@openzeppelin/contracts/A.sol", true],
  ["packages/core/node_modules/solmate/A.sol", true],
  ["@openzeppelin/contracts/A.sol", true],
  ["src/lib/Math.sol", false],
  ["../shared/Math.sol", false],
])("%s is a dependency: %s", (name, expected) => {
  expect(isDependency(name)).toBe(expected);
});
