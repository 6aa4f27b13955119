import { isUtf8 } from "node:buffer";
import { decodeValues } from "../../abi/decode.js";
import { Flow, Kind } from "../../evm/enums.js";
import {
  type Address,
  bytesToHex,
  checksumAddress,
  type Hex,
  hexToBuffer,
  wordToAddress,
} from "../../primitives/bytes.js";
import { CHEATCODE_ERROR, type CheatcodeRevert, failure, revertWith } from "../cheatcode-revert.js";
import type { ExpectedRevert } from "../state.js";
import type { CheatcodeTable, Vm } from "../vm.js";

const ERROR = "0x08c379a0";
/** What the caller gets in place of an expected revert: enough for Solidity to decode anything. */
const ZEROS = new Uint8Array(8192);
const STAND_IN = wordToAddress(1n);

type Terms = { data?: Hex; reverter?: Address; count?: bigint; partial?: boolean };

function expectRevert(vm: Vm, terms: Terms): CheatcodeRevert | undefined {
  if (vm.state.expectedRevert) return revertWith("a revert is already expected of the next call");
  const { data, reverter, count = 1n, partial = false } = terms;
  vm.change().expectedRevert = {
    depth: vm.depth,
    data,
    partial,
    reverter,
    count,
    seen: 0n,
    firstToRevert: undefined,
    hasCalled: false,
  };
  return undefined;
}

/** A message stands for the error that carries it. */
function unwrapped(data: Hex): Hex {
  if (!data.startsWith(ERROR) && !data.startsWith(CHEATCODE_ERROR)) return data;
  return (decodeValues([{ type: "bytes" }], `0x${data.slice(10)}`)?.values[0] as Hex) ?? data;
}

function describe(vm: Vm, data: Hex): string {
  const { kind, reason } = vm.abiRegistry.decodeRevert(data);
  const bytes = hexToBuffer(data);
  const isText = kind === "unknown" && isUtf8(bytes) && !/\p{Cc}/u.test(bytes.toString());
  return isText ? bytes.toString() : reason;
}

function mismatch(vm: Vm, expected: ExpectedRevert, status: Flow): string | undefined {
  const { data, reverter, firstToRevert } = expected;
  if (!expected.hasCalled && !vm.options.allowInternalExpectRevert) {
    return "vm.expectRevert was followed by no external call (allow_internal_expect_revert is off)";
  }
  const actual = bytesToHex(vm.controls.output());
  if (expected.count === 0n) {
    if (status === Flow.Success) return undefined;
    return `the call was expected not to revert, but did: ${describe(vm, actual)}`;
  }
  if (status === Flow.Success) return "next call did not revert as expected";
  if (reverter && firstToRevert && reverter !== firstToRevert) {
    const [by, not] = [firstToRevert, reverter].map(checksumAddress);
    return `expected a revert by ${not}, but it was by ${by}`;
  }
  if (data === undefined || unwrapped(actual) === unwrapped(data)) return undefined;
  if (expected.partial && actual.startsWith(data)) return undefined;
  if (data.length === 10 && actual.startsWith(data))
    return `expected a revert with only the selector of ${describe(vm, actual)}. To ignore its arguments, use expectPartialRevert`;
  return `expected a revert with ${describe(vm, data)}, but got ${describe(vm, actual)}`;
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
  const creates = controls.kind(frame) >= Kind.Create;
  const isJudged = controls.depth(frame) <= expected.depth;
  const isFirst = expected.firstToRevert === undefined || expected.count > 1n;
  if (status !== Flow.Success && expected.reverter && isFirst && (isJudged || !creates)) {
    expected = { ...expected, firstToRevert: controls.address(controls.account(frame)) };
    vm.change().expectedRevert = expected;
  }
  if (!isJudged) return undefined;

  vm.change().expectedRevert = undefined;
  const problem = mismatch(vm, expected, status);
  if (problem) return failure(problem);
  const seen = expected.seen + 1n;
  if (seen < expected.count) vm.change().expectedRevert = { ...expected, seen };
  if (creates) controls.setAccount(frame, vm.evm.world.find(STAND_IN));
  else controls.setOutput(ZEROS);
  return Flow.Success;
}

function overloads(type: "bytes" | "bytes4"): CheatcodeTable {
  return {
    [`expectRevert(${type})`]: (vm, data: Hex) => expectRevert(vm, { data }),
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
  "expectPartialRevert(bytes4)": (vm, data: Hex) => expectRevert(vm, { data, partial: true }),
  "expectPartialRevert(bytes4,address)": (vm, data: Hex, reverter: Address) =>
    expectRevert(vm, { data, reverter, partial: true }),
};
