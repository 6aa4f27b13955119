// The coverage of all workers together.

import { CallOutcome } from "../../evm/enums.js";
import type { CodeCoverage } from "../../evm/fuzz-loop/coverage.js";
import { nextPc } from "../../evm/opcodes.js";
import { type Hex, hexToBytes, keccak } from "../../primitives/bytes.js";

/** By code hash, for each byte: its instruction's index (-1 if it never ran), depths and results. */
export type EchidnaCoverage = Record<Hex, [index: number, depths: number, results: number][]>;

/** The places of Echidna's `Stop`, `ErrorRevert`, `ErrorOutOfGas` and `ErrorUnrecognizedOpcode`. */
const RESULT_BITS: [CallOutcome, number][] = [
  [CallOutcome.Success, 2],
  [CallOutcome.Revert, 8],
  [CallOutcome.OutOfGas, 9],
  [CallOutcome.Error, 4],
];

export function mergeCoverage(parts: CodeCoverage[][]): CodeCoverage[] {
  const merged = new Map<
    Hex,
    { blocks: Map<number, CodeCoverage["blocks"][number]>; branches: Map<number, [number, number]> }
  >();
  for (const { code, blocks, branches } of parts.flat()) {
    const known = merged.get(code) ?? { blocks: new Map(), branches: new Map() };
    merged.set(code, known);
    for (const block of blocks) {
      const { hits = 0, outcomes = 0, end = 0 } = known.blocks.get(block.start) ?? {};
      known.blocks.set(block.start, {
        start: block.start,
        end: Math.max(end, block.end),
        hits: hits + block.hits,
        outcomes: outcomes | block.outcomes,
      });
    }
    for (const { pc, hits } of branches) {
      const [fell, jumped] = known.branches.get(pc) ?? [0, 0];
      known.branches.set(pc, [fell + hits[0], jumped + hits[1]]);
    }
  }
  return [...merged].map(([code, { blocks, branches }]) => ({
    code,
    blocks: [...blocks.values()],
    branches: [...branches].map(([pc, hits]) => ({ pc, hits })),
  }));
}

/** Each instruction that ran, with its block's count. */
export function* listCoveredInstructions({
  code,
  blocks,
}: CodeCoverage): Generator<{ pc: number; hits: number; outcomes: number }> {
  const bytes = hexToBytes(code);
  for (const { start, end, hits, outcomes } of blocks) {
    for (let pc = start; pc <= end; pc = nextPc(bytes, pc)) yield { pc, hits, outcomes };
  }
}

export function coveragePoints(coverage: CodeCoverage[]): number {
  let points = 0;
  for (const covered of coverage) for (const _ of listCoveredInstructions(covered)) points++;
  return points;
}

/** Call depths are not recorded, so each instruction that ran has the first. */
export function toEchidna(coverage: CodeCoverage[]): EchidnaCoverage {
  const entries = coverage.map((covered) => {
    const bytes = hexToBytes(covered.code);
    const outcomesAt = new Map(
      [...listCoveredInstructions(covered)].map(({ pc, outcomes }) => [pc, outcomes]),
    );
    const rows = new Array(bytes.length).fill([-1, 0, 0]);
    for (let pc = 0, index = 0; pc < bytes.length; pc = nextPc(bytes, pc), index++) {
      const outcomes = outcomesAt.get(pc) ?? 0;
      const results = RESULT_BITS.reduce(
        (bits, [outcome, bit]) => (outcomes & outcome ? bits | (1 << bit) : bits),
        0,
      );
      if (results) rows[pc] = [index, 1, results];
    }
    return [keccak(covered.code), rows];
  });
  return Object.fromEntries(entries);
}
