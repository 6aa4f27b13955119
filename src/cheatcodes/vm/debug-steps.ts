import type { AbiValue } from "../../abi/abi-type.js";
import { ForkLevel } from "../../evm/enums.js";
import { getTraits } from "../../evm/opcodes.js";
import { bytesToHex } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { grouped } from "../../primitives/wording.js";
import { type CheatcodeRevert, revertWith } from "../cheatcode-revert.js";
import { append, toArray } from "../list.js";
import type { CheatcodeTable, Vm } from "../vm.js";
import { getMemoryRead } from "./memory-operands.js";

/** A frame's memory could not hold many more. */
const MAX_STEPS = 150_000;
const MAX_MEMORY_INPUT = 1n << 17n;

export function recordStep(vm: Vm, frame: number, opcode: number): void {
  const { controls } = vm;
  const earlier = vm.state.debugSteps ?? null;
  const machine = controls.machine(frame);
  const { start = 0n, size = 0n } = getMemoryRead(machine, opcode) ?? {};
  if (earlier?.length === MAX_STEPS || size > MAX_MEMORY_INPUT) {
    const message = `vm.startDebugTraceRecording keeps ${grouped(MAX_STEPS)} steps at most, each with up to 128 KiB of memory. Record less.`;
    throw new CupelError("LIMIT_EXCEEDED", message);
  }
  const length = getTraits(opcode, ForkLevel.Osaka)?.pops ?? 0;
  vm.change().debugSteps = append(earlier, {
    stack: Array.from({ length }, (_, depth) => machine.peek(depth)),
    memoryInput: bytesToHex(machine.memory(Number(start), Number(size))),
    opcode,
    depth: controls.depth(frame) + 1,
    isOutOfGas: false,
    address: controls.address(controls.account(frame)),
  });
}

/** As a frame ends so. */
export function recordOutOfGas(vm: Vm): void {
  const steps = vm.state.debugSteps;
  if (steps) vm.change().debugSteps = { ...steps, item: { ...steps.item, isOutOfGas: true } };
}

function stop(vm: Vm): AbiValue | CheatcodeRevert {
  const steps = vm.state.debugSteps;
  if (steps === undefined) return revertWith("nothing recorded");
  vm.change().debugSteps = undefined;
  return toArray(steps).map(({ stack, memoryInput, opcode, depth, isOutOfGas, address }) => {
    return [stack, memoryInput, BigInt(opcode), BigInt(depth), isOutOfGas, address];
  });
}

export const DEBUG_STEPS: CheatcodeTable = {
  "startDebugTraceRecording()": (vm) => {
    if (vm.state.debugSteps !== undefined)
      return revertWith("debug trace recording was already started");
    vm.change().debugSteps = null;
    return undefined;
  },
  "stopAndReturnDebugTraceRecording()((uint256[],bytes,uint8,uint64,bool,address)[])": stop,
};
