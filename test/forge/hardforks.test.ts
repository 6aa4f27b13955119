import { expect, test } from "vitest";
import { cupelTests, forgeSuites } from "../support/forge-run.js";
import { scratch } from "../support/scratch.js";

const SUITE = `interface Vm {
  function difficulty(uint256) external;
  function prevrandao(bytes32) external;
  function fee(uint256) external;
  function etch(address, bytes calldata) external;
}
contract RulesTest {
  Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
  function test_difficulty() public { vm.difficulty(7); require(block.difficulty == 7); }
  function test_prevrandao() public { vm.prevrandao(bytes32(uint(7))); require(block.difficulty == 7); }
  function test_set_difficulty() public view { require(block.difficulty == 3); }
  function test_set_prevrandao() public view { require(block.difficulty == 4); }
  function seven() public pure returns (uint) { return 7; }
  function test_delegation() public {
    vm.etch(address(0xbeef), abi.encodePacked(hex"ef0100", this));
    require(RulesTest(address(0xbeef)).seven() == 7);
  }
  function test_fee() public { vm.fee(1); }
}`;

test.each(["berlin", "london", "paris", "cancun"])(
  "the block's fields and cheatcodes are forge's under %s",
  async (version) => {
    const folder = scratch({
      "foundry.toml": `[profile.default]\nevm_version = "${version}"\nblock_difficulty = 3\nblock_prevrandao = "0x${"4".padStart(64, "0")}"\n`,
      "test/Rules.t.sol": SUITE,
    });
    const [{ test_results }] = Object.values(forgeSuites(folder, []));
    const theirs = Object.entries(test_results).map(([id, { status }]) => [
      id,
      status === "Success",
    ]);
    const ours = (await cupelTests(folder)).map(({ signature, status }) => [
      signature,
      status === "passed",
    ]);
    expect(Object.fromEntries(ours)).toEqual(Object.fromEntries(theirs));
  },
);
