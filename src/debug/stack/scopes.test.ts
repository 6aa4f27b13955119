import { expect, test } from "vitest";
import { scopeAt } from "./scopes.js";

const content = `
import {A} from "./A.sol"; // «é» function decoy() {
function free() pure { inFree; }
abstract contract Base is Other("{") {
  struct S { function(uint) external callback; }
  function(uint) internal pointer;
  uint public total = inInitialiser;
  function declaredOnly() external virtual;
  /* } */ modifier guard { inModifier; _; }
  constructor() { inConstructor; }
  function work() external guard { assembly { function yul() { inYul } } call{value: 1}(afterBlocks); }
  receive() external payable { inReceive; }
}
library Old { function () external { inOldFallback; } }`;

test.each([
  ["inFree", "undefined.free"],
  ["inModifier", "Base.guard"],
  ["inConstructor", "Base.constructor"],
  ["function work", "Base.work"],
  ["inYul", "Base.work"],
  ["afterBlocks", "Base.work"],
  ["inReceive", "Base.receive"],
  ["inOldFallback", "Old.fallback"],
  ["inInitialiser", undefined],
  ["callback", undefined],
])("%s is in %s", (marker, expected) => {
  const scope = scopeAt({ content }, Buffer.from(content).indexOf(marker));
  expect(scope && `${scope.contract}.${scope.name}`).toBe(expected);
});
