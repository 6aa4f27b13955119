import { join } from "node:path";
import { expect, test } from "vitest";
import { locateProject } from "../../src/project/sources/location.js";
import { open, scratch } from "../support/scratch.js";

test.each([
  ["foundry.toml", "lib/dep", "package.json", "."],
  ["foundry.toml", "lib/dep", ".git", "."],
  ["foundry.toml", "lib/dep", "remappings.txt", "."],
  ["hardhat.config.ts", "node_modules/dep", "package.json", "."],
  ["foundry.toml", "lib/dep", "foundry.toml", "lib/dep"],
  ["foundry.toml", "lib/dep", "hardhat.config.js", "lib/dep"],
  ["foundry.toml", "apps/dep", "package.json", "apps/dep"],
])("under a %s, a file in %s with a %s has the root %s", async (outer, folder, inner, root) => {
  const top = scratch({ [outer]: "", [`${folder}/${inner}`]: "", [`${folder}/D.sol`]: "" });
  expect((await locateProject(join(top, folder, "D.sol"))).root).toBe(join(top, root));
});

test("a missing import's error names the folder that was taken for the project", async () => {
  const root = scratch({ "A.sol": 'import "b/B.sol"; contract A {}' });
  await expect((await open(root)).build("A", {})).rejects.toThrow(`taken to be ${root}.`);
});
