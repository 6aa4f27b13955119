import { Flow, Kind } from "../../evm/enums.js";
import {
  type Address,
  byteLength,
  bytesToHex,
  type Hex,
  hexToBuffer,
} from "../../primitives/bytes.js";
import { type CallPattern, type Mock, NONE, replaced } from "../state.js";
import type { Cheatcode, CheatcodeTable, Vm } from "../vm.js";
import { visitAccount } from "./accounts.js";

/** Whether the frame is a call to that account whose data starts so. */
export function matchesCall({ controls }: Vm, frame: number, pattern: CallPattern): boolean {
  const { callee, data, value } = pattern;
  if (controls.callee(frame) !== callee || controls.kind(frame) >= Kind.Create) return false;
  if (bytesToHex(controls.input(frame, byteLength(data))) !== data) return false;
  if (value === undefined) return true;
  return controls.kind(frame) !== Kind.DelegateCall && controls.value(frame) === value;
}

/** The most specific mock that the call matches. */
export function mockFor(vm: Vm, frame: number): Mock | undefined {
  return vm.state.mocks.find((mock) => matchesCall(vm, frame, mock));
}

export function answerMock(vm: Vm, mock: Mock): Flow {
  const [answer, ...later] = mock.answers;
  if (later.length > 0) {
    vm.change().mocks = replaced(vm.state.mocks, mock, { ...mock, answers: later });
  }
  vm.controls.setOutput(hexToBuffer(answer as Hex));
  return mock.reverts ? Flow.Revert : Flow.Success;
}

/** A mock of the whole data comes before one of the selector. */
export function applyFunctionMock(vm: Vm, frame: number): void {
  const { controls } = vm;
  const own = vm.state.functionMocks.filter(({ callee }) => callee === controls.callee(frame));
  if (own.length === 0) return;
  const input = bytesToHex(controls.input(frame));
  const selector = input.length >= 10 ? input.slice(0, 10) : undefined;
  const mock = own.find(({ data }) => data === input) ?? own.find(({ data }) => data === selector);
  if (mock) controls.setCallee(frame, controls.accountAt(mock.target));
}

function mockFunction(vm: Vm, address: Address, code: Address, data: Hex): void {
  const [callee, target] = [vm.evm.world.find(address), vm.evm.world.find(code)];
  const others = vm.state.functionMocks.filter((it) => it.callee !== callee || it.data !== data);
  vm.change().functionMocks = [...others, { callee, data, target }];
}

function specificity({ data, value }: Mock): number {
  return data.length + (value === undefined ? 0 : 1);
}

function mocking(reverts: boolean): Cheatcode {
  return (vm, address: Address, ...rest: (bigint | Hex | Hex[])[]) => {
    const value = typeof rest[0] === "bigint" ? rest[0] : undefined;
    const [data, answer] = rest.slice(-2) as [Hex, Hex | Hex[]];
    const { world } = vm.evm;
    // Solidity refuses to call an account without code.
    if (visitAccount(vm, address).code.length === 0)
      world.change(address, { code: Uint8Array.of(0) });
    const callee = world.find(address);
    const mocks = vm.state.mocks.filter(
      (mock) => mock.callee !== callee || mock.data !== data || mock.value !== value,
    );
    const answers = [answer].flat();
    if (answers.length > 0) mocks.push({ callee, data, value, reverts, answers });
    vm.change().mocks = mocks.sort((a, b) => specificity(b) - specificity(a));
  };
}

export const MOCKS: CheatcodeTable = {
  "mockCall(address,bytes,bytes)": mocking(false),
  "mockCall(address,bytes4,bytes)": mocking(false),
  "mockCall(address,uint256,bytes,bytes)": mocking(false),
  "mockCall(address,uint256,bytes4,bytes)": mocking(false),
  "mockCalls(address,bytes,bytes[])": mocking(false),
  "mockCalls(address,uint256,bytes,bytes[])": mocking(false),
  "mockCallRevert(address,bytes,bytes)": mocking(true),
  "mockCallRevert(address,bytes4,bytes)": mocking(true),
  "mockCallRevert(address,uint256,bytes,bytes)": mocking(true),
  "mockCallRevert(address,uint256,bytes4,bytes)": mocking(true),
  "mockFunction(address,address,bytes)": mockFunction,
  "clearMockedCalls()": (vm) => {
    vm.change().mocks = NONE;
  },
};
