import { expect, test } from "vitest";
import { sampleMixes, writeMixes } from "../support/mixes.js";

const CHEATS = [
  "vm.prank(ALICE);",
  "vm.prank(ALICE, BOB);",
  "vm.startPrank(BOB);",
  "vm.startPrank(ALICE, BOB);",
  "vm.stopPrank();",
  "vm.warp(77);",
  "vm.store(address(a), 0, bytes32(uint256(9)));",
  "saved = vm.snapshotState();",
  "print(abi.encode(vm.revertToState(saved)));",
  "vm.expectRevert();",
  'vm.expectRevert(bytes("cracked"));',
  'vm.expectRevert(bytes("mocked"));',
  "vm.expectRevert(address(a));",
  "vm.expectRevert(address(b));",
  "vm.expectRevert(uint64(0));",
  "vm.expectRevert(uint64(2));",
  "vm.expectEmit(); emit Rang(1, 1);",
  "vm.expectEmit(); emit Rang(2, 1);",
  "vm.expectEmit(address(b)); emit Rang(1, 1);",
  "vm.expectEmit(uint64(0)); emit Rang(1, 1);",
  "vm.expectEmit(uint64(2)); emit Rang(1, 1);",
  "vm.expectEmit(false, false, false, true); emit Rang(3, 1);",
  "vm.expectCall(address(a), RING);",
  "vm.expectCall(address(b), RING);",
  "vm.expectCall(address(b), CRACK);",
  "vm.expectCall(address(a), RING, 0);",
  "vm.expectCall(address(a), RING, 2);",
  "vm.expectCall(address(a), 5, RING);",
  "vm.mockCall(address(a), RING, abi.encode(42));",
  'vm.mockCall(address(b), CRACK, "");',
  'vm.mockCallRevert(address(b), RING, "mocked");',
  'vm.mockCallRevert(address(a), WHO, "mocked");',
  "vm.clearMockedCalls();",
  "vm.mockCall(address(a), 5, RING, abi.encode(43));",
  "mockTwo();",
  "vm.prank(address(b), true);",
  "vm.startPrank(address(b), true);",
  "vm.expectPartialRevert(0x08c379a0);",
  "vm.deal(BOB, 4);",
  "vm.etch(BOB, address(a).code);",
  "vm.recordLogs();",
  "logs();",
  "vm.record();",
  "accesses();",
  'vm.expectCall(BOB, 3, "");',
];

const CALLS = [
  "ring(a, 1, 0);",
  "ring(a, 1, 5);",
  "ring(a, 2, 0);",
  "ring(b, 1, 0);",
  "who(a);",
  "a.crack();",
  "pass(RING, false);",
  "pass(WHO, false);",
  "pass(CRACK, false);",
  "pass(CRACK, true);",
  "lowLevel(a, RING);",
  "lowLevel(b, CRACK);",
  "create(false);",
  "create(true);",
  "tryCreate(false);",
  "tryCreate(true);",
  "print(abi.encode(a.spawn(false)));",
  "print(abi.encode(a.spawn(true)));",
  "borrow(RING);",
  "borrow(WHO);",
  "borrow(CRACK);",
  "pay(BOB);",
  "deployCode(false);",
  "deployCode(true);",
];

/** Mixes that the generator rarely makes. */
const RARE = [
  '(bool paid,) = 0x000000000000000000636F6e736F6c652e6c6f67.call(""); require(paid);',
  "vm.expectRevert(); lowLevel(a, RING); require(a.rung() == 0);",
  "vm.expectEmit(); emit Rang(2, 1); lowLevel(a, RING); ring(a, 2, 0);",
  'vm.expectRevert(bytes("mocked")); tryCreate(false); logs(); create(false);',
  "vm.expectEmit(uint64(2)); emit Rang(1, 1); lowLevel(a, RING); ring(b, 1, 0);",
  "vm.expectEmit(uint64(2)); emit Rang(1, 1); lowLevel(a, RING); ring(a, 1, 0);",
];

test("random mixes of cheatcodes and calls end and print as under forge", async () => {
  const bodies = [...RARE, ...sampleMixes(CHEATS, CALLS, 200)];
  const { ours, theirs } = await writeMixes({
    base: "Mixes",
    bodies,
    toml: 'evm_version = "cancun"',
  })();
  expect(ours).toEqual(theirs);
  expect(new Set(ours.map(({ status }) => status))).toEqual(new Set(["passed", "failed"]));
});
