// The ranges of memory that an instruction names.
import { Op } from "../../evm/enums.js";
import type { Machine } from "../../evm/types.js";

/** The places on the stack of an offset and of a size. A size that is fixed is a bigint. */
type Operands = readonly [offset: number, size: number | bigint];

export type MemoryOperand = { start: bigint; size: bigint };

const READS: Partial<Record<number, Operands>> = {
  [Op.MLOAD]: [0, 32n],
  [Op.MCOPY]: [1, 2],
  [Op.CREATE]: [1, 2],
  [Op.CREATE2]: [1, 2],
  [Op.CALL]: [3, 4],
  [Op.CALLCODE]: [3, 4],
  [Op.DELEGATECALL]: [2, 3],
  [Op.STATICCALL]: [2, 3],
  ...Object.fromEntries(
    [Op.KECCAK256, Op.RETURN, Op.REVERT, Op.LOG0, Op.LOG1, Op.LOG2, Op.LOG3, Op.LOG4].map((op) => [
      op,
      [0, 1],
    ]),
  ),
};

/** forge does not watch MCOPY. */
const WRITES: Partial<Record<number, Operands>> = {
  [Op.MSTORE]: [0, 32n],
  [Op.MSTORE8]: [0, 1n],
  [Op.CALLDATACOPY]: [0, 2],
  [Op.CODECOPY]: [0, 2],
  [Op.RETURNDATACOPY]: [0, 2],
  [Op.EXTCODECOPY]: [1, 3],
  [Op.CALL]: [5, 6],
  [Op.CALLCODE]: [5, 6],
  [Op.DELEGATECALL]: [4, 5],
  [Op.STATICCALL]: [4, 5],
};

function resolve(machine: Machine, operands: Operands | undefined): MemoryOperand | undefined {
  if (!operands) return undefined;
  const [offset, size] = operands;
  return {
    start: machine.peek(offset),
    size: typeof size === "bigint" ? size : machine.peek(size),
  };
}

export function getMemoryRead(machine: Machine, opcode: number): MemoryOperand | undefined {
  return resolve(machine, READS[opcode]);
}

export function getMemoryWrite(machine: Machine, opcode: number): MemoryOperand | undefined {
  return resolve(machine, WRITES[opcode]);
}
