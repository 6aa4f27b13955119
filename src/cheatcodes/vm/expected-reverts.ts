import { Flow, Kind } from "../../evm/enums.js";
import {
  type Address,
  bytesToHex,
  checksumAddress,
  type Hex,
  wordToAddress,
  ZERO_ADDRESS,
} from "../../primitives/bytes.js";
import { CheatcodeRevert, failure, revertWith } from "../cheatcode-revert.js";
import type { ExpectedRevert } from "../state.js";
import type { CheatcodeTable, Vm } from "../vm.js";
import { findRevertMismatch, isRevert, toPlainText, unwrapMessage } from "./revert-patterns.js";

/** What the caller gets in place of an expected revert: enough for Solidity to decode anything. */
const ZEROS = new Uint8Array(8192);
const UNMADE_CONTRACT = wordToAddress(1n);

type Terms = Partial<
  Pick<ExpectedRevert, "data" | "reverter" | "count" | "partial" | "isOfCheatcode">
>;

const NO_REVERT = "next call did not revert as expected";

function expectRevert(vm: Vm, terms: Terms): CheatcodeRevert | undefined {
  if (vm.state.expectedRevert)
    return revertWith("you must call another function prior to expecting a second revert");
  const { data, reverter, count = 1n, partial = false, isOfCheatcode = false } = terms;
  vm.change().expectedRevert = {
    depth: vm.depth,
    data,
    partial,
    isOfCheatcode,
    reverter,
    count,
    seen: 0n,
    firstToRevert: undefined,
    hasCalled: false,
  };
  return undefined;
}

/** With a count of zero any revert fails, and the terms only choose the words. */
function wordUnwanted({ data, reverter, firstToRevert }: ExpectedRevert, output: Hex): string {
  if (data === undefined && !reverter) return "call reverted when it was expected not to revert";
  const actual = unwrapMessage(output);
  const [got, reason] = [actual, data ?? "0x"].map((it) => toPlainText(it) ?? it);
  const [by, from] = [firstToRevert, reverter].map((it) => checksumAddress(it ?? ZERO_ADDRESS));
  if ((data ?? actual) === actual && (reverter ?? firstToRevert) === firstToRevert) {
    const terms = [data && `with reason: ${reason}`, reverter && `from address: ${from}`];
    return `expected 0 reverts ${terms.filter(Boolean).join(", ")}, but got one`;
  }
  if (!reverter) return `call reverted with '${got}' when it was expected not to revert`;
  const terms = data ? `with reason '${reason}' from ${from}` : `from ${from}`;
  return `call reverted with '${got}' from ${by}, but expected 0 reverts ${terms}`;
}

function findFailure(vm: Vm, expected: ExpectedRevert, status: Flow): CheatcodeRevert | undefined {
  if (!expected.hasCalled && !vm.options.allowInternalExpectRevert) {
    const hint =
      "no external call followed vm.expectRevert, and allow_internal_expect_revert is off";
    return failure("call didn't revert at a lower depth than cheatcode call depth", hint);
  }
  if (status === Flow.Success) return expected.count === 0n ? undefined : failure(NO_REVERT);
  const data = bytesToHex(vm.controls.output());
  if (expected.count === 0n) return failure(wordUnwanted(expected, data));
  const mismatch = findRevertMismatch(vm, expected, { data, reverter: expected.firstToRevert });
  const isSelector = expected.data?.length === 10 && data.startsWith(expected.data);
  const hint = isSelector ? "to ignore the error's arguments, use expectPartialRevert" : undefined;
  return mismatch === undefined ? undefined : failure(mismatch, hint);
}

/** Gives what the cheatcode's caller is to get. */
export function judgeCheatcodeRevert(
  vm: Vm,
  expected: ExpectedRevert,
  result: Uint8Array | CheatcodeRevert,
): Uint8Array | CheatcodeRevert {
  if (vm.depth > expected.depth) return result;
  vm.change().expectedRevert = undefined;
  if (!(result instanceof CheatcodeRevert)) return failure(NO_REVERT);
  const actual = { data: bytesToHex(result.data), reverter: undefined, isOfCheatcode: true };
  const mismatch = findRevertMismatch(vm, expected, actual);
  return mismatch === undefined ? ZEROS : failure(mismatch);
}

export function noteCall(vm: Vm, expected: ExpectedRevert, frame: number): void {
  if (expected.hasCalled || vm.controls.depth(frame) < expected.depth) return;
  vm.change().expectedRevert = { ...expected, hasCalled: true };
}

/**
 * Judges the end of a frame. Gives nothing if that is not the call which was to revert, and
 * `Success` if it did as expected.
 */
export function judgeRevert(
  vm: Vm,
  frame: number,
  status: Flow,
): CheatcodeRevert | Flow | undefined {
  const { controls } = vm;
  let expected = vm.state.expectedRevert as ExpectedRevert;
  if (expected.isOfCheatcode) return undefined;
  const creates = controls.kind(frame) >= Kind.Create;
  const isJudged = controls.depth(frame) <= expected.depth;
  const isFirst = expected.firstToRevert === undefined || expected.count > 1n;
  if (isRevert(status) && expected.reverter && isFirst && (isJudged || !creates)) {
    expected = { ...expected, firstToRevert: controls.address(controls.account(frame)) };
    vm.change().expectedRevert = expected;
  }
  if (!isJudged) return undefined;

  vm.change().expectedRevert = undefined;
  const problem = findFailure(vm, expected, status);
  if (problem) return problem;
  const seen = expected.seen + 1n;
  if (seen < expected.count) vm.change().expectedRevert = { ...expected, seen };
  if (creates) controls.setAccount(frame, vm.evm.world.find(UNMADE_CONTRACT));
  else controls.setOutput(ZEROS);
  return Flow.Success;
}

function overloads(type: "bytes" | "bytes4"): CheatcodeTable {
  return {
    [`expectRevert(${type})`]: (vm, data: Hex) => expectRevert(vm, { data }),
    [`_expectCheatcodeRevert(${type})`]: (vm, data: Hex) =>
      expectRevert(vm, { data, isOfCheatcode: true }),
    [`expectRevert(${type},address)`]: (vm, data: Hex, reverter: Address) =>
      expectRevert(vm, { data, reverter }),
    [`expectRevert(${type},uint64)`]: (vm, data: Hex, count: bigint) =>
      expectRevert(vm, { data, count }),
    [`expectRevert(${type},address,uint64)`]: (vm, data: Hex, reverter: Address, count: bigint) =>
      expectRevert(vm, { data, reverter, count }),
  };
}

export const EXPECTED_REVERTS: CheatcodeTable = {
  "expectRevert()": (vm) => expectRevert(vm, {}),
  "expectRevert(address)": (vm, reverter: Address) => expectRevert(vm, { reverter }),
  "expectRevert(uint64)": (vm, count: bigint) => expectRevert(vm, { count }),
  "expectRevert(address,uint64)": (vm, reverter: Address, count: bigint) =>
    expectRevert(vm, { reverter, count }),
  ...overloads("bytes"),
  ...overloads("bytes4"),
  "_expectCheatcodeRevert()": (vm) => expectRevert(vm, { isOfCheatcode: true }),
  "expectPartialRevert(bytes4)": (vm, data: Hex) => expectRevert(vm, { data, partial: true }),
  "expectPartialRevert(bytes4,address)": (vm, data: Hex, reverter: Address) =>
    expectRevert(vm, { data, reverter, partial: true }),
};
