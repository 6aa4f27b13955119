// Most ways out of a region are failed checks, which revert a few instructions later. Writing the
// whole stack at each of them would be a third of all compiled code.
import { Op } from "../enums.js";
import { immediateAt, nextPc, OPCODES } from "../opcodes.js";

/** A word on the stack: how deep it was at the start, if it was there, and its value if known. */
type Word = { depth?: number; value: number | undefined };

const MAX_STEPS = 150;

/**
 * If the code from `start` halts after a few instructions with no branch or call, gives the depths
 * of the words on the stack that it computes with. What the others hold makes no difference.
 */
export function findLiveWords(
  code: Uint8Array,
  start: number,
  getKnown: (depth: number) => number | undefined,
): Set<number> | undefined {
  const live = new Set<number>();
  const stack: Word[] = [];
  let reached = 0;
  let pc = start;
  for (let step = 0; step < MAX_STEPS; step++) {
    const op: Op = code[pc] ?? Op.STOP;
    const traits = OPCODES[op];
    if (!traits || op === Op.JUMPI) return undefined;
    for (; stack.length < traits.pops; reached++)
      stack.unshift({ depth: reached, value: getKnown(reached) });
    const operands = stack.splice(stack.length - traits.pops);
    const [deepest, top] = [operands[0] as Word, operands.at(-1) as Word];
    let next: number | undefined = nextPc(code, pc);
    if (op >= Op.PUSH0 && op <= Op.PUSH32) {
      stack.push({ value: op <= Op.PUSH2 + 1 ? Number(immediateAt(code, pc)) : undefined });
    } else if (op >= Op.DUP1 && op <= Op.DUP16) stack.push(...operands, deepest);
    else if (op >= Op.SWAP1 && op <= Op.SWAP16) stack.push(top, ...operands.slice(1, -1), deepest);
    else if (op !== Op.POP) {
      for (const { depth } of operands) if (depth !== undefined) live.add(depth);
      if (op === Op.STOP || op === Op.RETURN || op === Op.REVERT || op === Op.INVALID) return live;
      if (op >= Op.CREATE) return undefined;
      if (op === Op.JUMP) next = top.value;
      if (traits.pushes) stack.push({ value: undefined });
    }
    if (next === undefined) return undefined;
    pc = next;
  }
  return undefined;
}
