// Which instructions show that a line ran. Not all that the source map gives to a line do: the
// optimizer keeps one copy of equal code, such as a revert or the end of an assignment, under the
// name of one line, and it moves constants and stack shuffles far from where they were written.

import { Op } from "../../evm/enums.js";
import { endsBlock, immediateAt } from "../../evm/opcodes.js";
import { hexToBytes } from "../../primitives/bytes.js";
import { decodeSourceMap, type SourceRange } from "../../project/bytecode/source-map.js";
import type { Bytecode } from "../../project/types.js";

/** A line of a source, by the file's index in source maps and the line's number. */
export type LineMarkers = { file: number; line: number; pcs: number[] };

type Instruction = { pc: number; op: number; range: SourceRange; place: string | undefined };

/** 2 for an instruction that computes or calls, 1 for one that only moves words, 0 for a label. */
function getWeight({ op, range }: Instruction): number {
  if (op === Op.JUMPDEST) return 0;
  const isShuffle = op === Op.POP || (op >= Op.PUSH0 && op <= Op.SWAP16);
  return isShuffle || (op === Op.JUMP && range.jump !== "i") ? 1 : 2;
}

function getBlocks(instructions: Instruction[]): Instruction[][] {
  const blocks: Instruction[][] = [];
  for (const [index, instruction] of instructions.entries()) {
    const previous = instructions[index - 1];
    if (!previous || instruction.op === Op.JUMPDEST || endsBlock(previous.op)) blocks.push([]);
    blocks.at(-1)?.push(instruction);
  }
  return blocks;
}

/**
 * The instructions by which a line is entered. A block that the line itself leads to only carries
 * it on, and other lines may lead there too.
 */
function entrances(instructions: Instruction[], bytes: Uint8Array): Instruction[] {
  /** By the start of a block, the lines whose earlier code leads to it. */
  const leadingLines = new Map<number, Set<string | undefined>>();
  const lead = (to: number, { place }: Instruction): void => {
    leadingLines.set(to, (leadingLines.get(to) ?? new Set<string | undefined>()).add(place));
  };
  const found: Instruction[] = [];
  for (const block of getBlocks(instructions)) {
    const from = leadingLines.get(block[0]?.pc ?? 0);
    for (const instruction of block) {
      const { pc, op, place } = instruction;
      if (place && !from?.has(place)) found.push(instruction);
      const pushed = op === Op.PUSH1 || op === Op.PUSH2 ? Number(immediateAt(bytes, pc)) : 0;
      if (pushed > pc && bytes[pushed] === Op.JUMPDEST) lead(pushed, instruction);
      if (op === Op.JUMPI) lead(pc + 1, instruction);
    }
  }
  return found;
}

/** `getLine` gives nothing for a range that is in no source. */
export function findLineMarkers(
  code: Bytecode,
  getLine: (range: SourceRange) => number | undefined,
): LineMarkers[] {
  const bytes = hexToBytes(code.object);
  const instructions = [...decodeSourceMap(code)].map(([pc, range]): Instruction => {
    const line = getLine(range);
    const place = line ? `${range.file}:${line}` : undefined;
    return { pc, op: bytes[pc] as number, range, place };
  });
  const best = new Map<string | undefined, LineMarkers & { weight: number }>();
  for (const instruction of entrances(instructions, bytes)) {
    const { pc, range, place } = instruction;
    const weight = getWeight(instruction);
    const known = best.get(place);
    if (known?.weight === weight) known.pcs.push(pc);
    else if (!known || known.weight < weight)
      best.set(place, { file: range.file, line: getLine(range) ?? 0, pcs: [pc], weight });
  }
  return [...best.values()];
}
