import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ForgeConfig } from "../../dist/fuzz/config/forge.js";
import { getForgeEnvironment } from "../../dist/fuzz/config/forge-world.js";
import { fuzz } from "../../dist/index.js";
import { runCli } from "../support/cli.js";
import { cupelTests, underForge as exportedUnderForge, forgeSuites } from "../support/forge-run.js";
import { scratch, setEnv } from "../support/scratch.js";

const SUITES = `pragma solidity ^0.8.0;
contract Door { function knock() public { revert(); } }
contract Strict {
  Door door = new Door();
  /// forge-config: default.invariant.fail-on-revert = true
  function invariant_holds() public {}
}
contract Lenient {
  Door door = new Door();
  /// forge-config: ci.invariant.fail-on-revert = true
  /// forge-config: default.invariant.depth = 3
  function invariant_holds() public {}
  function test_opens() public {}
}
contract World {
  Clock clock = new Clock();
  // With a gas price, forge changes the balance of a sender, so that must not be this contract.
  function targetSenders() public pure returns (address[] memory list) {
    list = new address[](1);
    list[0] = address(0xa11ce);
  }
  function invariant_is_forges() public view {
    require(block.chainid == 5 && block.basefee == 7 && block.gaslimit == 2 ** 30);
    require(tx.gasprice == 1 && address(this).balance == 9 && block.coinbase == address(0));
    require(0x4e59b44847b379578588920cA78FbF26c0B4956C.code.length > 0);
  }
}
contract Tally {
  uint public count;
  function add() public { count++; }
  function reset() public { if (count > 1000) count = 0; }
}
interface Vm { function assume(bool) external pure; function skip(bool) external; }
contract Ends {
  Tally tally = new Tally();
  function invariant_later() public view {
    Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D).assume(tally.count() > 0);
  }
  function afterInvariant() public view { require(tally.count() < 3, "three"); }
}
contract Exercised {
  Clock clock = new Clock();
  function invariant_holds() public {}
  function targetContracts() public view returns (address[] memory list) {
    list = new address[](1);
    list[0] = address(clock);
  }
  function afterInvariant() public view { require(clock.ticks() == 20); }
}
contract Skips {
  function testFuzz_skips(uint) public { Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D).skip(true); }
}
contract Clock { uint public ticks; function tick() public { ticks++; } }`;

function writeProject() {
  setEnv("CUPEL_HOME", scratch());
  const profile =
    '[profile.default]\nsrc = "."\nchain_id = 5\ngas_price = 1\n' +
    "block_base_fee_per_gas = 7\ninitial_balance = '0x9'\n[invariant]\ndepth = 20\nruns = 4\n[profile.ci]\n";
  return scratch({ "foundry.toml": profile, "Suites.t.sol": SUITES });
}

test("a campaign reads comments by contract and profile", async () => {
  const project = writeProject();
  const run = (contract) => fuzz({ project, contract, config: { workers: 1, testLimit: 100 } });
  const failures = ({ tests }) => tests.filter(({ status }) => status === "solved").length;
  expect(failures(await run("Strict"))).toBe(1);

  const lenient = await run("Lenient");
  expect(failures(lenient)).toBe(0);
});

test("a campaign has forge's world, and calls afterInvariant when forge does", async () => {
  const project = writeProject();
  const run = async (contract, config = {}) => {
    const settings = { workers: 1, seed: 1, testLimit: 2000, ...config };
    const { tests } = await fuzz({ project, contract, config: settings });
    return Object.fromEntries(tests.map((one) => [one.name, one]));
  };
  const forge = forgeSuites(project, ["--mc", "World|Ends|Exercised"]);
  const underForge = (name) => Object.values(forge[`Suites.t.sol:${name}`].test_results)[0].status;
  expect(["World", "Ends", "Exercised"].map(underForge)).toEqual(["Success", "Failure", "Success"]);

  expect((await run("World")).invariant_is_forges.status).toBe("passed");
  expect((await run("Exercised")).afterInvariant.status).toBe("passed");
  expect((await run("Exercised", { testLimit: 10 })).afterInvariant.status).toBe("error");

  const corpusDir = scratch();
  const ends = await run("Ends", { corpusDir });
  expect(ends.invariant_later.status).toBe("passed");
  expect(ends.afterInvariant.explanation).toContain("three");
  expect(ends.afterInvariant.transactions.map((step) => step.function)).toEqual([
    "add",
    "add",
    "add",
  ]);
  // Only the reproducer can break it when no sequence reaches its full length.
  rmSync(join(corpusDir, "coverage"), { recursive: true });
  expect((await run("Ends", { corpusDir, testLimit: 1 })).afterInvariant.status).toBe("solved");
}, 60_000);

test("a test that always skips has not passed", async () => {
  const config = { workers: 1, testLimit: 50 };
  const { tests } = await fuzz({ project: writeProject(), contract: "Skips", config });
  expect(tests).toMatchObject([{ status: "error", error: expect.stringContaining("vm.skip") }]);
});

test("amounts that must keep their proportions are shrunk together", async () => {
  const source = `contract Near {
    bool hit;
    function pair(uint a, uint b) public { if (b > a && b - a < a / 1000 && b - a > a / 2000) hit = true; }
    function echidna_apart() public view returns (bool) { return !hit; }
  }`;
  const step = {
    tag: "SolCall",
    contents: [
      "pair",
      [10000n, 10007n].map((n) => ({ tag: "AbiUInt", contents: [256, `${n * 7n ** 80n}`] })),
    ],
  };
  const sent = { call: step, src: "0x10000", dst: "0xc0", value: "0x0", delay: ["0x0", "0x0"] };
  const corpusDir = scratch({ "reproducers/1.txt": JSON.stringify([sent]) });
  const config = { workers: 1, testLimit: 1, contractAddr: "0xc0", corpusDir, coverageFormats: [] };
  const { tests } = await fuzz({ project: writeProject(), source, contract: "Near", config });
  expect(Number(tests[0].transactions[0].arguments[1])).toBeLessThan(100_000);
});

const SMALL = `pragma solidity ^0.8.0;
contract Counter { uint public count; function add() public { count++; } }
contract Suite {
  Counter counter = new Counter();
  bool public failed;
  function testFuzz_chain(uint) public { failed = block.chainid != 42170; }
  function invariant_chain() public { failed = counter.count() > 1 && block.chainid != 42170; }
}`;

function writeSmall(settings: string) {
  const toml = `[profile.default]\n${settings}\n[invariant]\nruns = 2\ndepth = 5\n`;
  return scratch({ "foundry.toml": toml, "test/Suite.t.sol": SMALL });
}

test("where a setting is not applied, neither test nor fuzz gives a verdict", async () => {
  const project = writeSmall('network = "optimism"');
  const tests = await cupelTests(project);
  const refusal = { status: "error", reason: expect.stringContaining("network is not supported") };
  expect(tests).toMatchObject([refusal, refusal]);
  const { code, stderr } = await runCli(["fuzz", project, "--test-limit", "100"]);
  expect(stderr).toContain("setting network is not supported");
  expect(code).toBe(2);
});

test("a campaign asks failed(), and so do the tests that it exports", async () => {
  const project = writeSmall("legacy_assertions = true");
  const corpusDir = scratch();
  await fuzz({ project, contract: "Suite", config: { workers: 1, testLimit: 100, corpusDir } });
  const folder = join(corpusDir, "reproducers");
  const exported = readdirSync(folder)
    .filter((name) => name.endsWith(".t.sol"))
    .map((fileName) => ({ fileName, source: readFileSync(join(folder, fileName), "utf8") }));
  const failure = "an assertion failed";
  expect(Object.values(exportedUnderForge(project, exported))).toEqual([failure, failure]);
}, 60_000);

test.each([
  ['chain = "arbitrum-nova"', 42170n],
  ['chain_id = "Arbitrum_Nova"', 42170n],
  ['chain = "mainnet"\nchain_id = 1', 1n],
  ["chain = 5", 5n],
  ['chain = "nowhere"', "no chain that Foundry knows"],
  ["chain = 5\nchain_id = 6", "keep one of them"],
])("the chain of %j is %s", async (settings, expected) => {
  const root = writeSmall(settings);
  const forge = await ForgeConfig.read({ root, reach: root });
  const read = () => getForgeEnvironment(forge, undefined).chainId;
  if (typeof expected === "string") expect(read).toThrow(expected);
  else expect(read()).toBe(expected);
});

test("a comment that asks for no runs leaves the other tests their verdicts", async () => {
  const source = `contract Suite {
    /// forge-config: default.fuzz.runs = 0
    function test_never(uint) public {}
    function test_other() public {}
  }`;
  const tests = await cupelTests(scratch({ "foundry.toml": "", "test/Suite.t.sol": source }));
  expect(tests).toMatchObject([
    { status: "error", reason: expect.stringContaining("fuzz.runs is 0") },
    { status: "passed" },
  ]);
});
