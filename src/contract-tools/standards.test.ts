import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { detectStandards } from "./standards.js";

const require = createRequire(import.meta.url);

test.each([
  ["ERC20", ["ERC-20"]],
  ["ERC721", ["ERC-721"]],
  ["ERC1155", ["ERC-1155"]],
  ["ERC4626", ["ERC-20", "ERC-4626"]],
  ["VestingWallet", []],
])("OpenZeppelin's %s is recognised as %j", (name, standards) => {
  const { abi } = require(`@openzeppelin/contracts/build/contracts/${name}.json`);
  expect(detectStandards(abi)).toEqual(standards);
});
