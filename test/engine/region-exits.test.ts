// Compiled code writes only part of the stack as it leaves a region, and some of it ahead of time.
import { keccak_256 } from "@noble/hashes/sha3.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Evm } from "../../src/evm/evm.js";
import { MAIN } from "./addresses.js";
import { assemble, type Code, fromWords, Label, op, toHex } from "./assembler.js";
import { callMain, TIERS } from "./engine.js";
import { word } from "./words.js";

const evm = new Evm({ hardfork: "osaka" });
const HEIGHT = 8;

const depth = fc.integer({ min: 1, max: HEIGHT - 1 });
const input = fc.nat(3).map((index) => op("CALLDATALOAD", 32 * index));

/** None changes the height of the stack. */
const move: fc.Arbitrary<Code> = fc.oneof(
  depth.map((n) => `SWAP${n}`),
  depth.map((n) => [`DUP${n}`, "ADD"]),
  fc.tuple(fc.oneof(input, word), depth).map(([value, n]) => [value, `SWAP${n}`, "POP"]),
  // A call ends the region, so that the next one finds these words on the stack.
  fc.constant([op("STATICCALL", 0, 0, 0, 0, 0, 0), "POP"]),
);
const moves = fc.array(move, { maxLength: 4 });

function halt(name: string, words: number): Code {
  const stores = Array.from({ length: words }, (_, index) => [32 * index, "MSTORE"]);
  return [stores, op(name, 0, 32 * words)];
}

/** A rare side, which reverts with a few words or joins the other. It returns to a pushed address. */
const branch = fc
  .tuple(fc.nat(15), moves, fc.option(fc.nat(3), { freq: 2 }))
  .map(([bit, side, words]) => {
    const [skip, back, routine] = [new Label(), new Label(), new Label()];
    const detour = [back, op("JUMP", routine), routine.here, "JUMP", back.here];
    const isClear = op("ISZERO", op("AND", op("CALLDATALOAD", 128), 1 << bit));
    return [
      op("JUMPI", skip, isClear),
      detour,
      side,
      words === null ? [] : halt("REVERT", words),
      skip.here,
    ];
  });

test("the stack is the same in both tiers, whichever way a region is left", () => {
  const programs = fc.array(fc.tuple(moves, branch), { minLength: 4, maxLength: 10 });
  const words = fc.array(word, { minLength: 4, maxLength: 4 });
  const property = fc.property(fc.noBias(programs), fc.noBias(words), (steps, words) => {
    const start = Array.from({ length: HEIGHT }, (_, index) => op("CALLDATALOAD", 8 * index));
    const code = assemble(start, steps, halt("RETURN", HEIGHT));
    const [interpreted, compiled] = TIERS.map((tier) => {
      evm.reset({ hardfork: "osaka", tier });
      evm.setAccount(MAIN, { code });
      const run = (bits: bigint, tracer?: { step(): void }) => {
        const { status, gasUsed, output } = callMain(
          evm,
          { data: fromWords(...words, bits) },
          tracer,
        );
        return [status, gasUsed, toHex(output)];
      };
      // A traced run is interpreted, and teaches the JIT which sides are rare.
      run(0n, { step() {} });
      return Array.from({ length: 17 }, (_, bit) => run((1n << BigInt(bit)) >> 1n));
    });
    expect(compiled).toEqual(interpreted);
  });
  fc.assert(property, { seed: 1, numRuns: 40, endOnFailure: true });
});

test("preimages that differ in one byte or in length have their own hashes", () => {
  evm.reset({ hardfork: "osaka" });
  const hash = op("KECCAK256", 0, "CALLDATASIZE");
  const code = assemble(
    op("CALLDATACOPY", 0, 0, "CALLDATASIZE"),
    op("MSTORE", 0, hash),
    op("RETURN", 0, 32),
  );
  evm.setAccount(MAIN, { code });
  for (let size = 0; size <= 200; size++) {
    for (const place of [-1, 0, size >> 1, size - 1, -1]) {
      const data = new Uint8Array(size).map((_, index) => Number(index === place));
      expect(toHex(callMain(evm, { data }).output)).toBe(toHex(keccak_256(data)));
    }
  }
});
