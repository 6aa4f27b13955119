import { Kind } from "../../evm/enums.js";
import { type Address, bytesToHex, type Hex } from "../../primitives/bytes.js";
import { CheatcodeRevert, failure, revertWith } from "../cheatcode-revert.js";
import { without } from "../state.js";
import type { Cheatcode, CheatcodeTable, Vm } from "../vm.js";

function expecting(isSalted: boolean): Cheatcode {
  return (vm, code: Hex, deployer: Address) => {
    vm.change().expectedCreations = [...vm.state.expectedCreations, { code, deployer, isSalted }];
  };
}

/** As a creation ends. */
export function noteCreation(vm: Vm, frame: number): void {
  const { controls, state } = vm;
  const code = bytesToHex(vm.evm.account(controls.address(controls.account(frame))).code);
  const deployer = controls.address(controls.caller(frame));
  const isSalted = controls.kind(frame) === Kind.Create2;
  const met = state.expectedCreations.find(
    (it) => it.code === code && it.deployer === deployer && it.isSalted === isSalted,
  );
  if (met) vm.change().expectedCreations = without(state.expectedCreations, met);
}

/** At the end of a transaction. */
export function checkCreations({ state }: Vm): CheatcodeRevert | undefined {
  const [unmet] = state.expectedCreations;
  if (!unmet) return undefined;
  const { code, deployer, isSalted } = unmet;
  const instruction = isSalted ? "CREATE2" : "CREATE";
  return failure(
    `expected ${instruction} call by address ${deployer} for bytecode ${code} but not found`,
  );
}

/** The creation reverts with its own init code. */
export function interceptInitCode(vm: Vm, frame: number): CheatcodeRevert {
  vm.change().interceptsInitCode = false;
  return new CheatcodeRevert(vm.controls.input(frame));
}

export const EXPECTED_CREATIONS: CheatcodeTable = {
  "expectCreate(bytes,address)": expecting(false),
  "expectCreate2(bytes,address)": expecting(true),
  "interceptInitcode()": (vm) => {
    if (vm.state.interceptsInitCode)
      return revertWith("vm.interceptInitcode() has already been called");
    vm.change().interceptsInitCode = true;
    return undefined;
  },
};
