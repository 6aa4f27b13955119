import { ForkLevel, Op } from "./enums.js";

/** What is known of an instruction before it runs. `gas` is the part that never varies. */
export type Traits = {
  name: string;
  gas: number;
  pops: number;
  pushes: number;
  immediate: number;
  since: ForkLevel;
};

const TABLE: [op: Op, gas: number, pops: number, pushes: number, since?: ForkLevel][] = [
  [Op.STOP, 0, 0, 0],
  [Op.ADD, 3, 2, 1],
  [Op.MUL, 5, 2, 1],
  [Op.SUB, 3, 2, 1],
  [Op.DIV, 5, 2, 1],
  [Op.SDIV, 5, 2, 1],
  [Op.MOD, 5, 2, 1],
  [Op.SMOD, 5, 2, 1],
  [Op.ADDMOD, 8, 3, 1],
  [Op.MULMOD, 8, 3, 1],
  [Op.EXP, 10, 2, 1],
  [Op.SIGNEXTEND, 5, 2, 1],
  [Op.LT, 3, 2, 1],
  [Op.GT, 3, 2, 1],
  [Op.SLT, 3, 2, 1],
  [Op.SGT, 3, 2, 1],
  [Op.EQ, 3, 2, 1],
  [Op.ISZERO, 3, 1, 1],
  [Op.AND, 3, 2, 1],
  [Op.OR, 3, 2, 1],
  [Op.XOR, 3, 2, 1],
  [Op.NOT, 3, 1, 1],
  [Op.BYTE, 3, 2, 1],
  [Op.SHL, 3, 2, 1],
  [Op.SHR, 3, 2, 1],
  [Op.SAR, 3, 2, 1],
  [Op.CLZ, 5, 1, 1, ForkLevel.Osaka],
  [Op.KECCAK256, 30, 2, 1],
  [Op.ADDRESS, 2, 0, 1],
  [Op.BALANCE, 100, 1, 1],
  [Op.ORIGIN, 2, 0, 1],
  [Op.CALLER, 2, 0, 1],
  [Op.CALLVALUE, 2, 0, 1],
  [Op.CALLDATALOAD, 3, 1, 1],
  [Op.CALLDATASIZE, 2, 0, 1],
  [Op.CALLDATACOPY, 3, 3, 0],
  [Op.CODESIZE, 2, 0, 1],
  [Op.CODECOPY, 3, 3, 0],
  [Op.GASPRICE, 2, 0, 1],
  [Op.EXTCODESIZE, 100, 1, 1],
  [Op.EXTCODECOPY, 100, 4, 0],
  [Op.RETURNDATASIZE, 2, 0, 1],
  [Op.RETURNDATACOPY, 3, 3, 0],
  [Op.EXTCODEHASH, 100, 1, 1],
  [Op.BLOCKHASH, 20, 1, 1],
  [Op.COINBASE, 2, 0, 1],
  [Op.TIMESTAMP, 2, 0, 1],
  [Op.NUMBER, 2, 0, 1],
  [Op.PREVRANDAO, 2, 0, 1],
  [Op.GASLIMIT, 2, 0, 1],
  [Op.CHAINID, 2, 0, 1],
  [Op.SELFBALANCE, 5, 0, 1],
  [Op.BASEFEE, 2, 0, 1, ForkLevel.London],
  [Op.BLOBHASH, 3, 1, 1, ForkLevel.Cancun],
  [Op.BLOBBASEFEE, 2, 0, 1, ForkLevel.Cancun],
  [Op.POP, 2, 1, 0],
  [Op.MLOAD, 3, 1, 1],
  [Op.MSTORE, 3, 2, 0],
  [Op.MSTORE8, 3, 2, 0],
  [Op.SLOAD, 100, 1, 1],
  [Op.SSTORE, 0, 2, 0],
  [Op.JUMP, 8, 1, 0],
  [Op.JUMPI, 10, 2, 0],
  [Op.PC, 2, 0, 1],
  [Op.MSIZE, 2, 0, 1],
  [Op.GAS, 2, 0, 1],
  [Op.JUMPDEST, 1, 0, 0],
  [Op.TLOAD, 100, 1, 1, ForkLevel.Cancun],
  [Op.TSTORE, 100, 2, 0, ForkLevel.Cancun],
  [Op.MCOPY, 3, 3, 0, ForkLevel.Cancun],
  [Op.PUSH0, 2, 0, 1, ForkLevel.Shanghai],
  [Op.LOG0, 375, 2, 0],
  [Op.LOG1, 750, 3, 0],
  [Op.LOG2, 1125, 4, 0],
  [Op.LOG3, 1500, 5, 0],
  [Op.LOG4, 1875, 6, 0],
  [Op.CREATE, 32000, 3, 1],
  [Op.CALL, 100, 7, 1],
  [Op.CALLCODE, 100, 7, 1],
  [Op.RETURN, 0, 2, 0],
  [Op.DELEGATECALL, 100, 6, 1],
  [Op.CREATE2, 32000, 4, 1],
  [Op.STATICCALL, 100, 6, 1],
  [Op.REVERT, 0, 2, 0],
  [Op.INVALID, 0, 0, 0],
  [Op.SELFDESTRUCT, 5000, 1, 0],
];

function listOpcodes(): (Traits | undefined)[] {
  const opcodes = new Array<Traits | undefined>(256).fill(undefined);
  for (const [op, gas, pops, pushes, since = ForkLevel.Berlin] of TABLE) {
    opcodes[op] = { name: Op[op], gas, pops, pushes, immediate: 0, since };
  }
  const mover = { gas: 3, immediate: 0, since: ForkLevel.Berlin };
  for (let n = 1; n <= 32; n++) {
    opcodes[Op.PUSH0 + n] = { ...mover, name: `PUSH${n}`, pops: 0, pushes: 1, immediate: n };
  }
  for (let n = 1; n <= 16; n++) {
    opcodes[Op.DUP1 + n - 1] = { ...mover, name: `DUP${n}`, pops: n, pushes: n + 1 };
    opcodes[Op.SWAP1 + n - 1] = { ...mover, name: `SWAP${n}`, pops: n + 1, pushes: n + 1 };
  }
  return opcodes;
}

/** By opcode. Both tiers take every static fact from here. */
export const OPCODES: readonly (Traits | undefined)[] = listOpcodes();

export function getTraits(opcode: number, fork: ForkLevel): Traits | undefined {
  const traits = OPCODES[opcode];
  return traits && traits.since <= fork ? traits : undefined;
}

/** As coverage counts blocks: a call ends one too. */
export function endsBlock(op: number | undefined): boolean {
  return op === Op.STOP || op === Op.JUMP || op === Op.JUMPI || (op ?? 0) >= Op.CREATE;
}

/** Where the instruction after the one at `pc` starts. */
export function nextPc(code: Uint8Array, pc: number): number {
  return pc + 1 + (OPCODES[code[pc] ?? Op.STOP]?.immediate ?? 0);
}

/** What the PUSH at `pc` pushes. Code that ends within the immediate is read as zeros. */
export function immediateAt(code: Uint8Array, pc: number): bigint {
  let value = 0n;
  for (let at = pc + 1; at < nextPc(code, pc); at++) value = (value << 8n) | BigInt(code[at] ?? 0);
  return value;
}

/** Code of up to 256 bytes. `"name:"` is a jump's destination, and `"name"` its offset. */
export function assemble(program: (number | string)[]): Uint8Array {
  return Uint8Array.from(program, (item) => {
    if (typeof item === "number") return item;
    return item.endsWith(":") ? Op.JUMPDEST : program.indexOf(`${item}:`);
  });
}
