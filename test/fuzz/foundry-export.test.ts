import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { foundryTest } from "../../src/fuzz/export/foundry-test.js";
import { openProject, type Project } from "../../src/project/project.js";
import { runCampaign } from "../support/campaign.js";
import { runCli } from "../support/cli.js";
import { copyFixtures } from "../support/fixtures.js";
import { underForge } from "../support/forge-run.js";
import { open, scratch, write } from "../support/scratch.js";

const folder = scratch();

const INLINE = `// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;
import "./src/Types.sol";
contract Inline {
  Counter counter = new Counter();
  function poke(Side side) public { if (side == Side.Sell) counter.bump(); }
  function echidna_idle() public view returns (bool) { return counter.count() == 0; }
}`;

const CAMPAIGNS = [
  [
    { contract: "Properties" },
    {
      allContracts: true,
      balanceContract: 1000,
      constructorArgs: { Properties: [7, 'a"é'] },
      deployContracts: [["0xc0", "Peak"]],
    },
  ],
  [{ contract: "Asserts" }, { testMode: "assertion" }],
  [{ contract: "Asserts" }, { testMode: "overflow" }],
  [{ contract: "Peak" }, { testMode: "optimization" }],
  [{ contract: "Bank" }, { callbackActors: true, testLimit: 200_000 }],
  [{ contract: "Mortal" }, { testDestruction: true }],
  [{ contract: "Suite" }, {}],
  [{ contract: "Stateless" }, {}],
  [{ source: INLINE }, {}],
];

const REASONS = {
  Properties_echidna_types: "echidna_types returned false",
  Properties_echidna_narrow: "echidna_narrow returned false",
  Properties_echidna_late: "echidna_late returned false",
  Properties_echidna_bare: "echidna_bare returned false",
  Properties_echidna_child: "echidna_child returned false",
  Properties_echidna_world: "echidna_world returned false",
  Properties_echidna_linked: '"big"\n*/ SPDX-License-Identifier: x \u202e',
  Properties_echidna_revert_closed: "echidna_revert_closed did not revert",
  Properties_echidna_gas: "EvmError: Revert",
  Asserts_panics: "panic: assertion failed (0x01)",
  Asserts_emits: 'AssertionFailed(why: "over nine")',
  Asserts_AssertionFailed: 'AssertionFailed(why: "over nine")',
  Asserts_halts: "invalid opcode",
  Asserts_cheats: "assertion failed: 5 >= 5",
  Asserts_flags: "an assertion failed",
  Asserts_Integer_over_under_flow: "panic: arithmetic underflow or overflow (0x11)",
  Peak_echidna_height: "echidna_height reached 255",
  Bank_echidna_solvent: "echidna_solvent returned false",
  Mortal_Target_contract_is_not_self_destructed: "ran SELFDESTRUCT",
  Mortal_No_contract_can_be_self_destructed: "ran SELFDESTRUCT",
  Suite_invariant_no_bob: "bob bumped",
  Suite_invariant_no_second: "invariant_no_second returned false",
  Suite_afterInvariant: "bumped twice",
  Stateless_testFuzz_small: "large",
  Inline_echidna_idle: "echidna_idle returned false",
};

let project: Project;
const tests = [];

function getSource(name) {
  return tests.find(({ fileName }) => fileName === `${name}.t.sol`).source;
}

beforeAll(async () => {
  vi.stubEnv("CUPEL_HOME", join(folder, ".home"));
  copyFixtures(folder, "findings");
  project = await openProject(folder);
  for (const [choice, config] of CAMPAIGNS)
    tests.push(...(await runCampaign(project, choice, config)).findings().map(foundryTest));
}, 240_000);
afterAll(() => project.close());

test("every kind of finding fails under forge for its own reason, and passes once repaired", () => {
  expect(underForge(folder, tests)).toEqual(REASONS);

  const types = readFileSync(join(folder, "src/Types.sol"), "utf8");
  write(folder, { "src/Types.sol": types.replace("FIXED = false", "FIXED = true") });
  const repaired = underForge(folder, tests);
  write(folder, { "src/Types.sol": types });
  expect(repaired).toEqual(
    Object.fromEntries(Object.keys(REASONS).map((name) => [name, "passed"])),
  );
}, 240_000);

test("a test has the campaign's gas price, and a contract that deployed itself", async () => {
  const source = `contract Priced {
    address maker = msg.sender; uint256 seen;
    function look() public { seen = tx.gasprice; }
    function echidna_priced() public view returns (bool) {
      return seen != 9 || tx.gasprice != 0 || maker != address(this) || maker.balance != 0; } }`;
  const config = { maxGasprice: 9, deployer: "0xabc", contractAddr: "0xabc" };
  const campaign = await runCampaign(project, { source }, config);
  expect(underForge(folder, campaign.findings().map(foundryTest))).toMatchObject({
    Priced_echidna_priced: "echidna_priced returned false",
  });
}, 240_000);

test("arguments are written in the source's own types", () => {
  const source = getSource("Properties.echidna_types");
  expect(source).toContain("Properties.Order({side: Side.Sell, price: Price.wrap(");
  expect(source).toContain("try PROPERTIES.place(list1, ");
  expect(getSource("Properties.echidna_narrow")).toContain('"set(uint8)", uint8(1)');
});

test("a test is printable ASCII, whatever a contract says", () => {
  for (const { source } of tests) expect(source).toMatch(/^[ -~\n]*$/);
});

test("a corpus gets the test beside the reproducer, and is none the worse for it", async () => {
  const corpusDir = join(folder, "corpus");
  await runCampaign(project, { source: INLINE }, { corpusDir });
  const [exported, reproducer] = readdirSync(join(corpusDir, "reproducers")).sort();
  expect(exported).toBe(reproducer.replace("txt", "Inline.echidna_idle.t.sol"));
  expect(readFileSync(join(corpusDir, "reproducers", exported), "utf8")).toBe(
    getSource("Inline.echidna_idle"),
  );
  const again = await runCampaign(project, { source: INLINE }, { corpusDir });
  expect(again.report().notes.join()).toMatch(/Replaying \d+ saved sequences?\.(?! Skipped)/);
  expect((await project.declarations()).filter(({ path }) => path.startsWith("corpus"))).toEqual(
    [],
  );
});

test.each([
  ["a remapping", 'remappings = ["dep/=../node_modules/dep/"]', "dep/Dial.sol"],
  ["a relative import", 'allow_paths = [".."]', "../../node_modules/dep/Dial.sol"],
])("a dependency above the project, reached by %s, can be imported", async (_, setting, path) => {
  const top = scratch({
    ".git/HEAD": "",
    "node_modules/dep/Dial.sol": `pragma solidity ^0.8.24;
      contract Dial { bool public on; function turn() public { on = true; } }`,
    "p/foundry.toml": `[profile.default]\nlibs = ["../node_modules"]\n${setting}`,
    "p/src/Panel.sol": `pragma solidity ^0.8.24; import "${path}";
      contract Panel {
        Dial dial = new Dial();
        function echidna_off() public view returns (bool) { return !dial.on(); }
      }`,
  });
  const root = join(top, "p");
  const campaign = await runCampaign(
    await open(root),
    { contract: "Panel" },
    { allContracts: true },
  );
  const exported = campaign.findings().map(foundryTest);
  expect(exported[0].source).toContain(`import {Dial} from "${path}";`);
  write(root, { "test/Panel.t.sol": exported[0].source });
  const { stdout } = await runCli(["test"], { cwd: root });
  expect(stdout).toMatch(/FAIL .*echidna_off returned false/);
  // The solc that forge is given here cannot follow a relative import out of the project.
  if (!path.startsWith(".")) {
    rmSync(join(root, "test/Panel.t.sol"));
    expect(underForge(root, exported)).toEqual({ Panel_echidna_off: "echidna_off returned false" });
  }
});
