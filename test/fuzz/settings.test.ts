import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MEDUSA_KEYS } from "../../src/fuzz/config/medusa.js";
import { SETTINGS } from "../../src/fuzz/config/settings.js";
import { connect } from "../support/client.js";
import { fuzzIn, getVerdicts } from "../support/fuzz-cli.js";
import { CUPEL_HOME, scratch } from "../support/scratch.js";

const SUITE = `pragma solidity ^0.8.20;
contract Till {
  uint256 public immutable price;
  uint8 public sold;
  constructor(uint256 _price, bytes2 _tag) payable { price = _price; require(_tag == 0xbeef); }
  function sell(uint8 count) public { sold += count; }
  function property_few_sold() public view returns (bool) { return sold < 200; }
}
contract Shop {
  Till till;
  uint8 level;
  constructor(Till _till) { till = _till; }
  function raise(uint8 to) public { level = to % 50; }
  function check(uint8 x) public pure { assert(x != 77); }
  function banned() public pure { assert(false); }
  function optimize_level() public view returns (int256) { return int256(uint256(level)); }
  function property_wired() public view returns (bool) {
    return till.price() == 10**21 + 1 && address(till).balance == 1e18 && msg.sender == address(0xabc)
      && address(till) == 0xA647ff3c36cFab592509E13860ab8c4F28781a66;
  }
}`;

const MEDUSA = {
  fuzzing: {
    testLimit: 5000,
    workerResetLimit: 7,
    corpusDirectory: "corpus",
    targetContracts: ["Till", "Shop"],
    targetContractsBalances: ["1e18"],
    constructorArgs: {
      Till: { _price: "1000000000000000000001", _tag: "beef" },
      Shop: { _till: "DeployedContract:Till" },
    },
    senderAddresses: ["0xabc", "0xdef"],
    testing: {
      stopOnFailedTest: false,
      assertionTesting: { panicCodeConfig: { failOnArithmeticUnderflow: true } },
      excludeFunctionSignatures: ["Shop.banned()"],
    },
  },
};

const MEDUSA_VERDICTS = {
  property_few_sold: "solved",
  property_wired: "passed",
  sell: "solved",
  check: "solved",
  raise: "passed",
};

test("a medusa.json tests the properties, asserts and targets of all its contracts together", async () => {
  const folder = scratch({
    "Suite.sol": SUITE,
    "conf/medusa.json": JSON.stringify(MEDUSA, null, "\t"),
  });
  const { code, report } = await fuzzIn(folder, ["--config", "conf/medusa.json"]);
  expect([code, getVerdicts(report)]).toMatchObject([1, MEDUSA_VERDICTS]);
  expect(getVerdicts(report)).not.toHaveProperty("banned");
  expect(report.tests).toContainEqual(
    expect.objectContaining({ name: "optimize_level", value: "49" }),
  );
  expect(report.notes).toContain(
    "These keys of Medusa's have no effect: fuzzing.workerResetLimit.",
  );
  expect(existsSync(join(folder, "conf/corpus/reproducers"))).toBe(true);

  const server = await connect({ project: folder, env: { CUPEL_HOME } });
  await server.call("fuzz_start", { config: "conf/medusa.json" });
  let status = await server.call("fuzz_status", { waitSeconds: 60 });
  while (status.running) status = await server.call("fuzz_status", { waitSeconds: 60 });
  await server.close();
  expect(getVerdicts(status)).toMatchObject(MEDUSA_VERDICTS);
});

test.each([
  [
    '{"fuzzing": {"chainConfig": {"genesisStateFile": "s.json"}}}',
    "genesisStateFile is not supported",
  ],
  ['{"fuzzing": {"testing": {"stopOnFailedTests": true}}}', "stopOnFailedTest?"],
  ['{"fuzzing": {"callSequenceLength": 0}}', "fuzzing.callSequenceLength is"],
  ["solcArgs: --libraries L=0x1", '"--libraries" in solcArgs is not supported'],
  ["rpcBlock: 5", "no node is named"],
])("%s is refused by name", async (config, message) => {
  const { code, report } = await fuzzIn(scratch({ "S.sol": SUITE, config }), [
    "--config",
    "config",
  ]);
  expect([code, report.error?.replaceAll('"?', "?")]).toEqual([
    2,
    expect.stringContaining(message),
  ]);
});

test("solcArgs decides the build, and settings that ask for nothing pass without a note", async () => {
  const folder = scratch({
    "vendor/Zero.sol": "contract Zero { uint256 zero; function poke() public { zero = 0; } }",
    "H.sol": `import "dep/Zero.sol";
      contract H is Zero { function echidna_old() public view returns (bool) {
        return address(this).code[5] == 0x34 && address(this).code[12] == 0x60; } }`,
    "e.yaml": `solcArgs: "--evm-version=paris --optimize --optimize-runs 1 dep/=vendor/"
maxGasprice: 100
format: null
rpcUrl: null
corpusDir: null
coverageFormats: ["txt","html","lcov"]
mutConsts: [1, 1, 1, 1]
cryticArgs: []
symExec: false
symExecTimeout: 30
symExecSMTSolver: bitwuzla
maxValue: 100000000000000000000 # 100 eth`,
  });
  const args = ["H.sol", "--contract", "H", "--config", "e.yaml", "--test-limit", "100"];
  const { code, report } = await fuzzIn(folder, args);
  expect([code, report.notes]).toEqual([0, []]);
  const newer = await fuzzIn(folder, [...args, "--solc-args", "--optimize dep/=vendor/"]);
  expect(newer.code).toBe(1);
});

test("calls have the gas price maxGasprice, and constructors and properties have none", async () => {
  const folder = scratch({
    "H.sol": `contract H {
      uint256 atStart = tx.gasprice; uint256 seen = 100;
      function look() public { seen = tx.gasprice; called = true; }
      bool called;
      function echidna_same() public view returns (bool) { return seen == 100; }
      function echidna_free() public view returns (bool) { return atStart + tx.gasprice == 0; }
      function echidna_unpriced() public view returns (bool) { return !called || seen == 0; } }`,
    "e.yaml": "maxGasprice: 100\ntestLimit: 200",
  });
  const { report } = await fuzzIn(folder, ["--config", "e.yaml"]);
  expect(getVerdicts(report)).toEqual({
    echidna_same: "passed",
    echidna_free: "passed",
    echidna_unpriced: "solved",
  });
});

test("a contract may be its own deployer, after others whose constructors get zeros", async () => {
  const folder = scratch({
    "H.sol": `contract Part { uint256 public size; constructor(uint256 given) { size = given + 7; } }
      contract H {
        address maker = msg.sender; Part child = new Part(1);
        constructor() payable {}
        function step() public {}
        function echidna_own() public view returns (bool) {
          return maker == address(this) && maker.balance == 5 && Part(address(0x42)).size() == 7
            && address(child) == address(uint160(uint256(keccak256(abi.encodePacked(hex"d694", this, hex"01"))))); } }`,
    "e.yaml": `{deployer: "0xabc", contractAddr: "0xabc", balanceContract: 5, testLimit: 50,
      deployContracts: [["0x42", "Part"]]}`,
  });
  const { code, report } = await fuzzIn(folder, ["--config", "e.yaml"]);
  expect([code, getVerdicts(report)]).toEqual([0, { echidna_own: "passed" }]);
});

test("the manual names every setting and every key of Medusa's", () => {
  const page = readFileSync(new URL("../../docs/fuzz-settings.md", import.meta.url), "utf8");
  const keys = [...SETTINGS, ...MEDUSA_KEYS.map((key) => key.split(".").at(-1))];
  expect(keys.filter((key) => !new RegExp(`[\`.]${key}\``).test(page))).toEqual([]);
});
