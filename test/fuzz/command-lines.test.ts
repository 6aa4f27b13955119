// Command lines and configs that were written for Echidna or Medusa.
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { fuzzIn, getVerdicts } from "../support/fuzz-cli.js";
import { scratch } from "../support/scratch.js";

const BRIEF = ["--test-limit", "300"];

function copyCase(name: string) {
  const folder = scratch();
  cpSync(new URL(`../fixtures/cases/${name}`, import.meta.url), folder, { recursive: true });
  return folder;
}

const origin = (name: string, number: number) =>
  `contract ${name} { uint256 constant ${name}_ORIGIN = ${number}; }`;

test("a remapping's target starts at the working directory", async () => {
  const args = ["t/H.sol", "--config", "echidna.yaml", ...BRIEF];
  const { code, report } = await fuzzIn(copyCase("cwd-paths"), args);
  expect([code, getVerdicts(report)]).toEqual([0, { echidna_ok: "passed" }]);
});

test("so do imports, solcLibs and corpusDir, though the source's folder has files of those names", async () => {
  const folder = scratch({
    "vendor/D.sol": origin("D", 1),
    "t/vendor/D.sol": origin("D", 2),
    "common/E.sol": origin("E", 1),
    "t/H.sol": `import "dep/D.sol"; import "common/E.sol";
      library L { function one() public pure returns (uint256) { return 1; } }
      contract H is D, E { function step() public {}
        function echidna_ok() public pure returns (bool) { return D_ORIGIN + E_ORIGIN + L.one() == 3; } }`,
    "t/e.yaml": '{solcArgs: "dep/=vendor/", solcLibs: ["t/H.sol:L"], corpusDir: saved}',
  });
  const { report } = await fuzzIn(folder, ["t/H.sol", "--config", "t/e.yaml", ...BRIEF]);
  expect(getVerdicts(report)).toEqual({ echidna_ok: "passed" });
  expect(existsSync(join(folder, "saved"))).toBe(true);
});

test("a config cannot lead imports or writes out of its repository into the working directory", async () => {
  const folder = scratch({
    "private/D.sol": origin("D", 1),
    "repo/.git/HEAD": "",
    "repo/H.sol": 'import "private/D.sol"; contract H is D {}',
    "repo/Ok.sol": "contract Ok { function f() public { assert(true); } }",
    "repo/e.yaml": "{testMode: assertion, corpusDir: private}",
  });
  const config = ["--config", "repo/e.yaml", ...BRIEF];
  const { code, report } = await fuzzIn(folder, ["repo/H.sol", ...config]);
  expect([code, report.error]).toEqual([2, expect.stringContaining("was not found")]);
  await fuzzIn(folder, ["repo/Ok.sol", ...config]);
  const hasCorpus = (parent: string) => existsSync(join(folder, parent, "private/coverage"));
  expect([hasCorpus("repo"), hasCorpus(".")]).toEqual([true, false]);
});

test("in a Foundry project, --solc-remaps serves only imports that the project cannot find", async () => {
  const folder = scratch({
    "foundry.toml": '[profile.default]\nremappings = ["dep/=right/"]',
    "right/D.sol": origin("D", 1),
    "wrong/D.sol": origin("D", 2),
    "more/E.sol": origin("E", 1),
    "src/H.sol": `import "dep/D.sol"; import "extra/E.sol";
      contract H is D, E { function step() public {}
        function echidna_ok() public pure returns (bool) { return D_ORIGIN + E_ORIGIN == 2; } }`,
    "e.yaml": 'cryticArgs: ["--solc-remaps", "dep/=wrong/ extra/=more/"]',
  });
  const { report } = await fuzzIn(folder, ["--contract", "H", "--config", "e.yaml", ...BRIEF]);
  expect(getVerdicts(report)).toEqual({ echidna_ok: "passed" });
});

test("a config for Echidna's solver alone is fuzzed", async () => {
  const args = ["H.sol", "--config", "echidna.yaml"];
  const { code, report } = await fuzzIn(copyCase("solver-config"), args);
  expect([code, getVerdicts(report)]).toMatchObject([1, { f: "solved" }]);
});

const PAIR = `contract A { function check(uint8 x) public pure { assert(x != 7); } }
  contract B { bool foreign;
    function note() public { foreign = foreign || msg.sender != address(0xabc); }
    function property_known() public view returns (bool) { return !foreign; } }`;

test("Medusa's flags test assertions and properties together, without a file", async () => {
  const flags = ["--target-contracts", "A,B", "--senders", "0xabc", "--no-color", "-vv"];
  const { code, report } = await fuzzIn(scratch({ "Pair.sol": PAIR }), flags);
  expect([code, getVerdicts(report)]).toMatchObject([1, { check: "solved" }]);
  expect(getVerdicts(report).property_known).toMatch(/^(passed|fuzzing)$/);
});

test("--target-contracts reads medusa.json, whose target decides between two of one name", async () => {
  const folder = scratch({
    "new/Pair.sol": PAIR,
    "old/Pair.sol": PAIR,
    "medusa.json": JSON.stringify({
      fuzzing: { targetContracts: ["A"], senderAddresses: ["0xabc"], testLimit: 300 },
      compilation: { platformConfig: { target: "new/Pair.sol" } },
    }),
  });
  const { code, report } = await fuzzIn(folder, ["--target-contracts", "B"]);
  expect([code, getVerdicts(report)]).toMatchObject([0, { property_known: "passed" }]);
  expect(getVerdicts(report)).not.toHaveProperty("check");
});
