// Cheatcodes that mean one thing to hevm and another to Medusa. The values are from their sources.
import { expect, test } from "vitest";
import { fuzz } from "../../src/index.js";
import { CUPEL_HOME, scratch, setEnv } from "../support/scratch.js";

/** Each function is to succeed under the dialects in its name, and under no other. */
const SOURCE = `interface Vm {
  function prank(address) external;
  function startPrank(address) external;
  function deal(address, uint256) external;
  function warp(uint256) external;
  function fee(uint256) external;
  function difficulty(uint256) external;
  function prevrandao(bytes32) external;
  function setNonce(address, uint64) external;
  function getCode(string calldata) external returns (bytes memory);
  function parseBytes(string calldata) external returns (bytes memory);
  function parseBytes32(string calldata) external returns (bytes32);
  function parseAddress(string calldata) external returns (address);
  function parseUint(string calldata) external returns (uint256);
  function parseBool(string calldata) external returns (bool);
}
Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
address constant ALICE = address(0xa11ce);

contract Till {
  function pay(bool accepts) external payable returns (address) { require(accepts); return msg.sender; }
}
contract Mask {
  function wear() external { vm.startPrank(ALICE); }
  function ask(Till till) external returns (address) { return till.pay(true); }
}
contract Shared {
  Till till = new Till();
  Mask mask = new Mask();
  function fund() internal { vm.deal(address(this), 10); vm.deal(ALICE, 10); }
  function both_prankEndsWithItsCall() public { mask.wear(); require(mask.ask(till) == address(mask)); }
  function both_refusedValueComesBack() public {
    fund();
    vm.startPrank(ALICE);
    try till.pay{value: 3}(false) { revert(); } catch {}
    try till.pay(false) { revert(); } catch {}
    require(address(this).balance == 10 && ALICE.balance == 10);
  }
  function medusa_pranksterPays() public {
    fund();
    vm.prank(ALICE);
    require(till.pay{value: 3}(true) == ALICE && address(this).balance == 7 && ALICE.balance == 10);
  }
  function echidna_prankedPays() public {
    fund();
    vm.deal(address(this), 0);
    vm.prank(ALICE);
    require(till.pay{value: 3}(true) == ALICE && ALICE.balance == 7);
  }
  function echidna_warpsPast64Bits() public { vm.warp(2 ** 64); vm.warp(1); }
}
contract Medusas {
  uint256 random = block.prevrandao;
  function randomnessLastsOneCall() public {
    assert(block.prevrandao == random);
    vm.prevrandao(bytes32(random ^ 1));
    assert(block.prevrandao == random ^ 1);
  }
  function difficultyDoesNothing() public { vm.difficulty(random ^ 2); assert(block.prevrandao == random); }
  function feeHasAWord() public { vm.fee(2 ** 200); assert(block.basefee == 2 ** 200); }
  function nonceGoesDown() public { vm.setNonce(ALICE, 9); vm.setNonce(ALICE, 2); }
  function codeIsFoundByName() public {
    assert(keccak256(vm.getCode("Elsewhere.sol:Till")) == keccak256(type(Till).creationCode));
    try vm.getCode("Nobody") { assert(false); } catch {}
  }
  function textIsReadAsInGo() public {
    assert(keccak256(vm.parseBytes("0x12")) == keccak256("0x12") && vm.parseBytes32("till") == "till");
    assert(vm.parseAddress("0xa11ce") == ALICE && vm.parseBool("T") && vm.parseUint("010") == 10);
    try vm.parseUint("0x10") { assert(false); } catch {}
  }
}`;

async function run(contract: string, dialect: string) {
  setEnv("CUPEL_HOME", CUPEL_HOME);
  const config = {
    dialect,
    testMode: "assertion",
    prefix: "none_",
    workers: 1,
    seed: 1,
    testLimit: 500,
  };
  return fuzz({ project: scratch({ "H.sol": SOURCE }), contract, config });
}

test.each(["echidna", "medusa"])("pranks and time follow %s", async (dialect) => {
  const { functions } = await run("Shared", dialect);
  expect(functions).toHaveLength(5);
  for (const { signature, calls, reverts } of functions) {
    const succeeds = new RegExp(`\\b(both|${dialect})_`).test(signature);
    expect(calls).toBeGreaterThan(0);
    expect(reverts, signature).toBe(succeeds ? 0 : calls);
  }
});

test("Medusa's cheatcodes have Medusa's meaning", async () => {
  const { tests, stats } = await run("Medusas", "medusa");
  expect(tests).toHaveLength(6);
  expect(tests.filter(({ status }) => status !== "passed")).toEqual([]);
  expect(stats.reverts).toBe(0);
});
