// The settings of foundry.toml that bear on a build, with forge as the judge.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCli } from "../support/cli.js";
import { copyFixtures } from "../support/fixtures.js";
import { forge, nativeSolc, open, scratch, setEnv } from "../support/scratch.js";

const COMPILED = { bytecode: true, fromSource: true };
const contract = (name: string, imports = "") => `pragma solidity ^0.8.0; ${imports}
  contract ${name} { function f(uint a) external pure returns (uint) { return a * 3; } }`;

test.each(["toml-skip", "per-file-via-ir"])("the one test of %s passes", async (name) => {
  const { code, stdout } = await runCli(["test", copyFixtures(scratch(), `cases/${name}`)]);
  expect([code, stdout]).toEqual([0, expect.stringContaining("1 passed, 0 failed")]);
});

test("skip hides no contract from a listing", async () => {
  const project = await open(copyFixtures(scratch(), "cases/toml-skip"));
  expect((await project.declarations()).map(({ name }) => name)).toContain("OldJarTest");
});

test.skipIf(process.platform === "win32")(
  "restrictions and libraries give forge's bytes",
  async () => {
    const root = scratch({
      "foundry.toml": `[profile.default]
      libraries = ["sums/Sums.sol:Sums:0x${"Ab".repeat(20)}"]
      remappings = ["sums/=src/math/"]
      additional_compiler_profiles = [
        { name = "b", optimizer_runs = 900, evm_version = "paris" },
        { name = "a", optimizer_runs = 5000 }]
      compilation_restrictions = [
        { paths = "src/Hot.sol", min_optimizer_runs = 800 },
        { paths = "src/Hot.sol", max_optimizer_runs = 10 },
        { paths = "**/Old.sol", max_evm_version = "shanghai" }]`,
      "src/Plain.sol": contract("Plain"),
      "src/Hot.sol": contract("Hot"),
      "src/Old.sol": contract("Old"),
      "src/Both.sol": contract("Both", 'import "./Hot.sol"; import "./Old.sol";'),
      "src/math/Sums.sol":
        "library Sums { function one() public pure returns (uint) { return 1; } }",
      "src/User.sol":
        'import "sums/Sums.sol"; contract User { function f() external pure { Sums.one(); } }',
    });
    forge(root, "build", "--offline", "--use", nativeSolc(scratch()));
    const project = await open(root);
    for (const name of ["Plain", "Hot", "Old", "Both", "User"]) {
      const { bytecode } = JSON.parse(
        readFileSync(join(root, `out/${name}.sol/${name}.json`), "utf8"),
      );
      const found = await project.build(name, { bytecode: true });
      const compiled = await project.build(name, COMPILED);
      expect(found.contract).toMatchObject({
        origin: "artifact",
        creation: { object: bytecode.object },
      });
      expect(compiled.contract.creation.object).toBe(bytecode.object);
    }
    const { notes } = await project.build("User", COMPILED);
    expect(notes).toEqual([expect.stringContaining(`Sums is linked at 0x${"ab".repeat(20)}`)]);
  },
);

test("a restriction chooses the solc, and one that no profile meets is named", async () => {
  const project = await open(
    scratch({
      "foundry.toml": `[profile.default]
        compilation_restrictions = [
          { paths = "A.sol", version = ">0.8.25, <0.8.27" }, { paths = "C.sol", via_ir = true }]`,
      "A.sol": contract("A"),
      "B.sol": contract("B", 'import "./A.sol";'),
      "C.sol": contract("C"),
    }),
  );
  expect((await project.build("B", {})).contract.compiler.version).toBe("0.8.26");
  await expect(project.build("C", {})).rejects.toThrow("compilation_restrictions of C.sol");
});

test("allow_paths opens no folder until the user does", async () => {
  const top = scratch({
    "app/foundry.toml": '[profile.default]\nallow_paths = ["../shared"]',
    "app/A.sol": contract("A", 'import "../shared/B.sol";'),
    "shared/B.sol": contract("B"),
    "app/.env": "CUPEL_ALLOW_PATHS=/",
  });
  const project = await open(join(top, "app"));
  await expect(project.build("A", {})).rejects.toThrow(`asks for ${join(top, "shared")}, but`);
  setEnv("CUPEL_ALLOW_PATHS", join(top, "shared"));
  expect((await project.build("A", {})).contracts).toHaveLength(2);
});
