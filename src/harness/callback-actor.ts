// A callback actor is a sender with code. When it is called with gas to spare, as by a transfer of
// ether or a token's hook, it makes the one call that its storage holds. It answers any call with
// that call's selector, which is what the hooks of ERC-721 and ERC-1155 expect.

import { Op } from "../evm/enums.js";
import type { Evm } from "../evm/evm.js";
import { assemble } from "../evm/opcodes.js";
import type { Address } from "../primitives/bytes.js";

/** Its slots: whom to call, the size of the calldata, and from here on the calldata. */
const [TARGET, SIZE, DATA] = [0, 1, 2];

const { PUSH1, DUP1, JUMPI, SLOAD } = Op;
const [DUP2, DUP7] = [DUP1 + 1, DUP1 + 6];

// biome-ignore format: a line for each statement
const PROGRAM = [
  Op.GAS, Op.PUSH2, 0x80, 0x00, Op.GT, PUSH1, "answer", JUMPI,
  PUSH1, TARGET, SLOAD, DUP1, Op.ISZERO, PUSH1, "answer", JUMPI,
  PUSH1, 0, DUP1, PUSH1, TARGET, Op.SSTORE,
  // The stack is the target, then the offset of the next word.
  "copy:", DUP1, PUSH1, 5, Op.SHR, PUSH1, DATA, Op.ADD, SLOAD, DUP2, Op.MSTORE,
  PUSH1, 32, Op.ADD, PUSH1, SIZE, SLOAD, DUP2, Op.LT, PUSH1, "copy", JUMPI,
  PUSH1, 0, DUP1, PUSH1, SIZE, SLOAD, DUP2, DUP1, DUP7, Op.GAS, Op.CALL,
  "answer:", PUSH1, 0, DUP1, Op.MSTORE, PUSH1, 4, PUSH1, 0, DUP1, Op.CALLDATACOPY,
  PUSH1, 32, PUSH1, 0, Op.RETURN,
];

export const ACTOR_CODE = assemble(PROGRAM);

/** Sets the call that the actor makes when it is next called. */
export function arm(evm: Pick<Evm, "setStorage">, actor: Address, to: Address, data: Buffer): void {
  evm.setStorage(actor, BigInt(TARGET), BigInt(to));
  evm.setStorage(actor, BigInt(SIZE), BigInt(data.length));
  for (let at = 0; at < data.length; at += 32) {
    const word = data.toString("hex", at, at + 32).padEnd(64, "0");
    evm.setStorage(actor, BigInt(DATA + at / 32), BigInt(`0x${word}`));
  }
}

export function disarm(evm: Pick<Evm, "setStorage">, actor: Address): void {
  evm.setStorage(actor, BigInt(TARGET), 0n);
}
