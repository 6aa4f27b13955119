// `expectSafeMemory`: the frames of one depth may change only the ranges that were named.
import { Op } from "../../evm/enums.js";
import type { Machine } from "../../evm/types.js";
import { bytesToHex, keccakText } from "../../primitives/bytes.js";
import { type CheatcodeRevert, failure, revertWith } from "../cheatcode-revert.js";
import { VM } from "../foundry.js";
import { NONE } from "../state.js";
import type { Cheatcode, CheatcodeTable, Vm } from "../vm.js";
import { getMemoryRead, getMemoryWrite } from "./memory-operands.js";

/** The scratch space and the free memory pointer are always allowed. */
const RESERVED_END = 0x60n;

/** To call the cheatcode that ends the check is allowed too. */
function isStopping(machine: Machine, opcode: number): boolean {
  const selector = keccakText("stopExpectSafeMemory()").slice(0, 10);
  if (opcode === Op.MSTORE) return machine.peek(1) >> 224n === BigInt(selector);
  if (opcode !== Op.CALL || machine.peek(1) !== BigInt(VM)) return false;
  return bytesToHex(machine.memory(Number(machine.peek(3)), 4)) === selector;
}

function toHex(value: bigint): string {
  const most = 2n ** 64n - 1n;
  return `0x${(value < most ? value : most).toString(16).toUpperCase().padStart(2, "0")}`;
}

export function checkMemory(vm: Vm, frame: number, opcode: number): CheatcodeRevert | undefined {
  const { controls } = vm;
  const machine = controls.machine(frame);
  const write = getMemoryWrite(machine, opcode);
  const operand = write ?? (opcode === Op.MCOPY ? undefined : getMemoryRead(machine, opcode));
  if (!operand) return undefined;
  const ranges = vm.state.safeMemory.filter(({ depth }) => depth === controls.depth(frame));
  const { start, size } = operand;
  const last = size > 0n ? start + size - 1n : start;
  if (ranges.length === 0 || ranges.some((it) => it.start <= start && last < it.end))
    return undefined;
  // A read changes memory only if it makes it grow.
  const reach = opcode === Op.MLOAD ? start : last;
  if (write ? isStopping(machine, opcode) : reach < controls.memorySize(frame)) return undefined;

  const safe = ranges.map((it) => `[${toHex(it.start)}, ${toHex(it.end)})`).join(" U ");
  const reason = `memory write at offset ${toHex(start)} of size ${toHex(size)} not allowed; safe range: ${safe}`;
  return failure(reason);
}

/** `below` is how much deeper than the cheatcode's caller the frames are. */
function expecting(below: number): Cheatcode {
  return (vm, start: bigint, end: bigint) => {
    if (start >= end)
      return revertWith(`memory range start (${start}) is greater than end (${end})`);
    const { safeMemory } = vm.state;
    const depth = vm.depth - 1 + below;
    const isFirst = !safeMemory.some((it) => it.depth === depth);
    const reserved = isFirst ? [{ depth, start: 0n, end: RESERVED_END }] : [];
    vm.change().safeMemory = [...safeMemory, ...reserved, { depth, start, end }];
    return undefined;
  };
}

export const SAFE_MEMORY: CheatcodeTable = {
  "expectSafeMemory(uint64,uint64)": expecting(0),
  "expectSafeMemoryCall(uint64,uint64)": expecting(1),
  "stopExpectSafeMemory()": (vm) => {
    const others = vm.state.safeMemory.filter(({ depth }) => depth !== vm.depth - 1);
    vm.change().safeMemory = others.length > 0 ? others : NONE;
  },
};
