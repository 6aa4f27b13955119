import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { resolveExport } from "../../src/project/sources/manifest.js";
import { type Files, open, scratch } from "../support/scratch.js";

/** A package that imports its sibling through the link that a package manager makes. */
function openApp(files: Files, path = "@acme/lib/src/Base.sol") {
  const top = scratch({
    "packages/app/package.json": "{}",
    "packages/app/App.sol": `import "${path}"; contract App is Base {}`,
    "packages/lib/package.json": '{ "name": "@acme/lib", "exports": { "./*.sol": "./src/*.sol" } }',
    "packages/lib/src/Base.sol": 'import "../Root.sol"; contract Base is Root {}',
    "packages/lib/Root.sol": "contract Root {}",
    ...files,
  });
  mkdirSync(join(top, "packages/app/node_modules/@acme"), { recursive: true });
  symlinkSync(
    join(top, "packages/lib"),
    join(top, "packages/app/node_modules/@acme/lib"),
    "junction",
  );
  return open(join(top, "packages/app"));
}

const PNPM = { "pnpm-workspace.yaml": "packages:\n  - packages/*" };
const PATHS = ["@acme/lib/Root.sol", "@acme/lib/src/Base.sol", "App.sol"];

test.each([
  PNPM,
  { "package.json": '{ "workspaces": ["./packages/*/"] }' },
  { "package.json": '{ "workspaces": { "packages": ["packages/**"] } }' },
])("a package of the workspace %j imports its siblings", async (files) => {
  const { contracts } = await (await openApp(files)).build("App", {});
  expect(contracts.map(({ path }) => path)).toEqual(PATHS);
});

test.each([
  {},
  { "package.json": '{ "workspaces": ["apps/*"] }' },
  { "pnpm-workspace.yaml": 'packages: ["packages/*", "!packages/app"]' },
])("a package that %j does not list stays in its own folder", async (files) => {
  await expect((await openApp(files)).build("App", {})).rejects.toMatchObject({
    code: "PATH_TRAVERSAL",
  });
});

test("Hardhat 3 follows a package's exports", async () => {
  const files = {
    ...PNPM,
    "packages/app/package.json": '{ "devDependencies": { "hardhat": "^3.0.0" } }',
    "packages/app/hardhat.config.ts": "",
  };
  const { contracts } = await (await openApp(files, "@acme/lib/Base.sol")).build("App", {});
  expect(contracts.map(({ path }) => path)).toEqual(PATHS);
});

test.each([
  [{ "./*": "./a/*", "./x/*.sol": "./b/*.sol" }, "./b/A.sol"],
  [{ "./x/*": "./a/*", "./x/A.sol": { import: "./no", default: ["./yes.sol"] } }, "./yes.sol"],
  [{ "./x/": "./c/" }, "./c/A.sol"],
  [{ "./*": "./*", "./x/*": null }, undefined],
])("the exports %j lead ./x/A.sol to %s", (exports, target) => {
  expect(resolveExport(exports, "./x/A.sol")).toBe(target);
});
