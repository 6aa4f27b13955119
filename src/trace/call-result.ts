import { Op } from "../evm/enums.js";
import { OPCODES } from "../evm/opcodes.js";
import type { Machine } from "../evm/types.js";
import type { FailureTrail } from "./trace.js";

const [SUCCESS, SIZE] = [1, 2];
/** Where Solidity keeps the end of its memory, which the size of an answer moves. */
const FREE_MEMORY_POINTER = 0x40n;
const CALLS = [Op.CALL, Op.CALLCODE, Op.DELEGATECALL, Op.STATICCALL, Op.CREATE, Op.CREATE2];

/**
 * Follows the result of a frame's last call through its stack and memory, to tell a revert that
 * the call caused from one that merely came after it.
 */
export class CallResult {
  /** By height, what each word of the stack derives from. Nothing until the frame makes a call. */
  #stack: number[] | undefined;
  readonly #memory = new Map<bigint, number>();
  #condition = 0;

  /** What the frame's last conditional jump tested. */
  get tested(): FailureTrail["tested"] {
    if (this.#condition & SUCCESS) return "success";
    return this.#condition & SIZE ? "size" : undefined;
  }

  /** Before an instruction runs. */
  step(opcode: number, machine: Machine): void {
    const isCall = CALLS.includes(opcode);
    if (isCall) {
      this.#stack = [];
      this.#memory.clear();
      // With no jump at all, a revert can only be passing the result on.
      this.#condition = SUCCESS;
    }
    const [stack, traits] = [this.#stack, OPCODES[opcode]];
    if (!stack || !traits) return;
    const height = machine.stackHeight();
    const lowest = height - traits.pops;
    if (lowest < 0) return;
    const [top, deepest] = [stack[height - 1] ?? 0, stack[lowest] ?? 0];

    if (isCall) stack[lowest] = SUCCESS;
    else if (opcode === Op.RETURNDATASIZE) stack[height] = SIZE;
    else if (opcode === Op.JUMPI) this.#condition = deepest;
    else if (traits.name.startsWith("DUP")) stack[height] = deepest;
    else if (traits.name.startsWith("SWAP")) [stack[lowest], stack[height - 1]] = [top, deepest];
    else if (opcode === Op.MSTORE) this.#store(machine.peek(0), deepest);
    else if (opcode === Op.MLOAD) stack[lowest] = this.#memory.get(machine.peek(0)) ?? 0;
    else if (traits.pushes > 0) {
      stack[lowest] = stack.slice(lowest, height).reduce((all, one) => all | one, 0);
    }
  }

  #store(offset: bigint, source: number): void {
    if (source === 0 || offset === FREE_MEMORY_POINTER) this.#memory.delete(offset);
    else this.#memory.set(offset, source);
  }
}
