// Random contracts. Each keeps some words on the stack throughout, and every statement leaves the
// stack as high as it found it, so most programs run to their end instead of failing at once.
import fc from "fast-check";
import { HARDFORKS, type Hardfork } from "../../src/evm/types.js";
import { SECOND, THIRD } from "./addresses.js";
import { assemble, type Code, op, toHex } from "./assembler.js";
import {
  account,
  allocation,
  branch,
  call,
  checkedArithmetic,
  creation,
  externalCall,
  FINAL_STACK,
  INIT_CODE,
  KEPT_WORDS,
  keeping,
  kept,
  loop,
  masked,
  offset,
  type Piece,
  prologue,
  size,
  slot,
  subroutine,
  swap,
  weighted,
  writing,
} from "./pieces.js";
import { count, OPERATIONS, word } from "./words.js";

const INTRODUCED: Record<string, Hardfork> = {
  BASEFEE: "london",
  PUSH0: "shanghai",
  TLOAD: "cancun",
  TSTORE: "cancun",
  MCOPY: "cancun",
  BLOBHASH: "cancun",
  CLZ: "osaka",
};

const ENVIRONMENT =
  `ADDRESS ORIGIN CALLER CALLVALUE CALLDATASIZE CODESIZE GASPRICE RETURNDATASIZE COINBASE
  TIMESTAMP NUMBER GASLIMIT CHAINID SELFBALANCE BASEFEE PC MSIZE GAS PUSH0`.split(/\s+/);

class Grammar {
  readonly expression: Piece;
  readonly #hardfork: Hardfork;

  constructor(hardfork: Hardfork) {
    this.#hardfork = hardfork;
    const leaf = this.#leaf();
    const shallow = weighted([2, leaf], [1, this.#operation(leaf)]);
    const deep = this.#operation(weighted([1, shallow], [1, this.#operation(shallow)]));
    this.expression = weighted(
      [2, shallow],
      [3, deep],
      [1, subroutine(shallow)],
      [1, checkedArithmetic(shallow)],
    );
  }

  program(callees: Code[], depth: number): Piece {
    const seed = fc.oneof(word, count, call("CALLDATALOAD", fc.nat(100)));
    const start = fc.array(seed, { minLength: KEPT_WORDS, maxLength: KEPT_WORDS });
    const saving = Array.from({ length: KEPT_WORDS }, (_, index) => [
      FINAL_STACK + 32 * index,
      "MSTORE",
    ]);
    const end = weighted([8, fc.constant([saving, op("RETURN", 0, INIT_CODE)])], [1, this.#exit()]);
    const body = fc.array(this.#statement(callees, depth), {
      minLength: 2,
      maxLength: 12,
      size: "max",
    });
    return fc.tuple(fc.oneof(prologue, fc.constant([])), start, body, end);
  }

  #has(name: string): boolean {
    return HARDFORKS.indexOf(INTRODUCED[name] ?? "berlin") <= HARDFORKS.indexOf(this.#hardfork);
  }

  /** Any one of the instructions that the fork has, with these operands. */
  #anyOf(names: string[], ...operands: Piece[]): Piece {
    return fc.oneof(
      ...names.filter((name) => this.#has(name)).map((name) => call(name, ...operands)),
    );
  }

  #leaf(): Piece {
    return weighted(
      [10, kept],
      [5, fc.oneof(word, count)],
      [2, this.#anyOf(ENVIRONMENT)],
      [3, this.#anyOf(["MLOAD", "CALLDATALOAD"], offset)],
      [1, this.#anyOf(["CALLDATALOAD", "BLOBHASH"], kept)],
      [2, this.#anyOf(["SLOAD", "TLOAD"], slot)],
      [1, call("KECCAK256", offset, size)],
      [1, this.#anyOf(["BALANCE", "EXTCODESIZE", "EXTCODEHASH"], account)],
    );
  }

  #operation(operand: Piece): Piece {
    const choices = OPERATIONS.filter(({ name }) => this.#has(name)).map(
      ({ name, arity, takesCount }) =>
        call(
          name,
          takesCount ? fc.oneof(count, masked(0xff)) : operand,
          ...Array(arity - 1).fill(operand),
        ),
    );
    return fc.oneof(...choices);
  }

  #statement(callees: Code[], depth: number): Piece {
    const value = this.expression;
    const source = weighted([4, offset], [1, kept]);
    const topics = [0, 1, 2, 3, 4].map((n) =>
      call(`LOG${n}`, offset, size, ...Array(n).fill(kept)),
    );
    const plain = weighted(
      [12, keeping(value)],
      [4, fc.array(swap, { maxLength: 4 })],
      [6, this.#anyOf(["MSTORE", "MSTORE8"], offset, value)],
      [6, this.#anyOf(["SSTORE", "TSTORE"], slot, fc.oneof(value, fc.nat(2)))],
      [2, this.#anyOf(["MCOPY", "CODECOPY"], offset, offset, size)],
      [2, this.#anyOf(["CALLDATACOPY", "CODECOPY"], offset, source, size)],
      [1, call("EXTCODECOPY", account, offset, source, size)],
      [
        1,
        call(
          "RETURNDATACOPY",
          offset,
          fc.constant(0),
          call("AND", masked(0xff), fc.constant("RETURNDATASIZE")),
        ),
      ],
      [2, fc.oneof(...topics)],
      [3, allocation(value)],
      [4, keeping(externalCall(callees))],
    );
    if (depth === 0) return plain;

    const block = fc.array(this.#statement(callees, depth - 1), { minLength: 1, maxLength: 4 });
    const rarely = call("ISZERO", masked(7));
    const condition = fc.oneof(
      value,
      this.#anyOf(["LT", "GT", "SLT", "EQ"], value, kept),
      masked(1),
    );
    return weighted(
      [24, plain],
      [4, fc.tuple(condition, block, block).map(branch)],
      [
        3,
        fc
          .tuple(fc.integer({ min: 1, max: 4 }), block)
          .map(([turns, body]) => loop(turns, body, depth)),
      ],
      [1, fc.tuple(rarely, this.#exit(), fc.constant([])).map(branch)],
      [1, keeping(creation(this.#initCode()))],
    );
  }

  #initCode(): Piece {
    const deployed = fc.constantFrom<Code>(
      [],
      op("SSTORE", 1, "CALLER"),
      op("SELFDESTRUCT", "CALLER"),
      op("SELFDESTRUCT", "ADDRESS"),
      Uint8Array.of(0xef),
    );
    const deploying = deployed.map((code) => [writing(assemble(code), 0), op("RETURN", 0, 8)]);
    const start = fc.constant(["CALLVALUE", Array(KEPT_WORDS - 1).fill("DUP1")]);
    return fc.tuple(
      start,
      this.#statement([THIRD], 0),
      weighted([3, deploying], [1, this.#exit()]),
    );
  }

  #exit(): Piece {
    return weighted(
      [6, this.#anyOf(["RETURN", "REVERT"], offset, size)],
      [2, call("SELFDESTRUCT", account)],
      [2, this.#anyOf(["STOP", "INVALID"])],
      // The rest mostly fail: by a wild jump or offset, or on whatever the bytes happen to mean.
      [1, this.#anyOf(["JUMP", "MLOAD"], kept)],
      [1, this.#anyOf(["RETURN", "KECCAK256", "LOG0"], kept, fc.oneof(kept, fc.constant(0)))],
      [1, call("RETURNDATACOPY", offset, fc.oneof(kept, offset), size)],
      [1, fc.constant(Array(KEPT_WORDS + 1).fill("POP"))],
    );
  }
}

/** Code for MAIN, SECOND and THIRD. Each calls those after it freely, and any other on little gas. */
export function collectContracts(hardfork: Hardfork): fc.Arbitrary<`0x${string}`[]> {
  const grammar = new Grammar(hardfork);
  return fc
    .tuple(grammar.program([SECOND, THIRD], 2), grammar.program([THIRD], 1), grammar.program([], 0))
    .map((programs) => programs.map((code) => toHex(assemble(code))));
}
