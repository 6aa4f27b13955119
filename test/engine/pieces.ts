// The building blocks of random programs.
import fc from "fast-check";
import { MAIN, NOBODY, SECOND, SENDER, THIRD } from "./addresses.js";
import { assemble, type Code, Label, op, toHex } from "./assembler.js";

export type Piece = fc.Arbitrary<Code>;

export const KEPT_WORDS = 16;

const FREE_POINTER = 0x40;

// Random accesses stay below these, in memory.
const LOOP_COUNTERS = 0x200;
export const FINAL_STACK = 0x280;
export const INIT_CODE = 0x500;

export function call(name: string, ...operands: Piece[]): Piece {
  return fc.tuple(...operands).map((codes) => op(name, ...codes));
}

export function weighted(...choices: [weight: number, Piece][]): Piece {
  return fc.oneof(...choices.map(([weight, arbitrary]) => ({ weight, arbitrary })));
}

const position = fc.integer({ min: 1, max: KEPT_WORDS });
export const kept: Piece = position.map((depth) => `DUP${depth}`);
export const swap: Piece = fc
  .integer({ min: 1, max: KEPT_WORDS - 1 })
  .map((depth) => `SWAP${depth}`);
export const masked = (mask: number): Piece => call("AND", fc.constant(mask), kept);
export const offset = weighted(
  [3, fc.nat(7).map((index) => 32 * index)],
  [3, fc.nat(0xff)],
  [2, masked(0xff)],
);
export const size = weighted(
  [2, fc.constantFrom(0, 1, 31, 32, 33, 64, 135, 136, 137)],
  [1, masked(0x7f)],
);
export const slot = weighted([5, fc.nat(3)], [2, masked(3)], [1, kept]);
export const account = fc.constantFrom<Code>(MAIN, SECOND, THIRD, NOBODY, SENDER, "ADDRESS", 2, 4);
const amount = fc.constantFrom<Code>(0, 0, 0, 1, 7, "SELFBALANCE", 10n ** 30n);

/** Takes the word on top of the stack in place of one of the kept words. */
export function keeping(value: Piece): Piece {
  return fc.tuple(value, position).map(([code, depth]) => [code, `SWAP${depth}`, "POP"]);
}

export function branch([condition, taken, otherwise]: [Code, Code, Code]): Code {
  const [then, after] = [new Label(), new Label()];
  return [op("JUMPI", then, condition), otherwise, op("JUMP", after), then.here, taken, after.here];
}

export function loop(turns: number, body: Code, depth: number): Code {
  const top = new Label();
  const counter = LOOP_COUNTERS + 32 * depth;
  const countDown = [op("SUB", op("MLOAD", counter), 1), "DUP1", counter, "MSTORE"];
  return [op("MSTORE", counter, turns), top.here, body, op("JUMPI", top, countDown)];
}

/** An internal function as Solidity calls one: the way back is a word on the stack. */
export function subroutine(body: Piece): Piece {
  return body.map((code) => {
    const [entry, back] = [new Label(), new Label()];
    // The skipped bytes hold a JUMPDEST inside a push, which must not upset the analysis.
    const skipped = Uint8Array.of(0x61, 0x5b, 0x7f);
    return [back, op("JUMP", entry), skipped, entry.here, code, "SWAP1", "JUMP", back.here];
  });
}

export function externalCall(callees: Code[]): Piece {
  const others = fc.tuple(fc.constantFrom(0, 2300, 9000, 40_000), account);
  const known = fc.tuple(
    fc.constantFrom<Code>(30_000, 200_000, "GAS"),
    fc.constantFrom(NOBODY, ...callees, ...callees),
  );
  const kind = fc.constantFrom("CALL", "CALLCODE", "DELEGATECALL", "STATICCALL");
  return fc
    .tuple(kind, fc.oneof(others, known, known), amount, fc.tuple(offset, size, offset, size))
    .map(([name, [gas, target], value, areas]) => {
      return op(name, gas, target, ...(name.startsWith("CALL") ? [value] : []), ...areas);
    });
}

/** Creates a contract and calls it. Gives its address plus the call's verdict. */
export function creation(initCode: Piece): Piece {
  return fc
    .tuple(initCode, amount, fc.option(fc.nat(1), { freq: 2 }))
    .map(([code, value, salt]) => {
      const bytes = assemble(code);
      const operands = [value, INIT_CODE, bytes.length];
      const created = salt === null ? op("CREATE", ...operands) : op("CREATE2", ...operands, salt);
      return [writing(bytes, INIT_CODE), created, op("CALL", 50_000, "DUP6", 0, 0, 0, 0, 0), "ADD"];
    });
}

export function writing(bytes: Uint8Array, start: number): Code {
  const words =
    toHex(bytes)
      .slice(2)
      .match(/.{1,64}/g) ?? [];
  return words.map((digits, index) =>
    op("MSTORE", start + 32 * index, `0x${digits.padEnd(64, "0")}`),
  );
}

/** The overflow checks that solc writes, which the JIT recognises. */
export function checkedArithmetic(operand: Piece): Piece {
  const check = fc.constantFrom(
    "DUP2 DUP2 ADD LT",
    "DUP2 DUP2 ADD DUP3 GT ADD",
    "DUP2 DUP2 SUB GT",
    "DUP2 DUP2 SUB DUP3 LT ADD",
    "DUP2 DUP2 MUL DIV",
    "DUP2 DUP2 MUL DUP3 SWAP1 DIV EQ",
  );
  return fc.tuple(operand, operand, check).map(([a, b, text]) => [a, b, text.split(" "), "XOR"]);
}

/** Solidity's first instructions and a dispatcher's branches, after which a new region starts. */
export const prologue: Piece = fc.nat(5).map((branches) => {
  const tests = Array.from({ length: branches }, (_, bit) =>
    op("AND", 1 << bit, op("CALLDATALOAD", 0)),
  );
  return [op("MSTORE", FREE_POINTER, 0x80), tests.map((test) => branch([test, [], []]))];
});

/** Moves the free memory pointer and uses memory around it, as compiled code does. */
export function allocation(value: Piece): Piece {
  const pointer = fc
    .constantFrom(0, 1, 32, 64)
    .map((step) => op("ADD", step, op("MLOAD", FREE_POINTER)));
  const start = fc.oneof(fc.constantFrom(0, 0x30, 0x80, 0xa0), masked(0xff));
  const use = fc.oneof(
    call("MSTORE", pointer, value),
    call("CALLDATACOPY", pointer, offset, size),
    call("MSTORE", offset, call("MLOAD", pointer)),
    call("MSTORE", pointer, call("KECCAK256", fc.oneof(pointer, offset), size)),
  );
  return fc.tuple(
    call("MSTORE", fc.constant(FREE_POINTER), start),
    fc.array(use, { minLength: 1, maxLength: 2 }),
  );
}
