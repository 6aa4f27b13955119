// An amount often has to be all of a balance, or nearly all. When an earlier call goes, the balance
// changes, and the amount has to keep its distance from it.

import { Op } from "../../evm/enums.js";
import type { Call } from "../generation/call.js";
import { listInputs } from "../generation/inputs.js";
import type { FailingSequence } from "./failing-sequence.js";
import { listAmounts } from "./numbers.js";
import type { Resumable } from "./resumable.js";

const MEASURING = new Set<number>([Op.LT, Op.GT, Op.SUB]);
/** An amount is near a bound if they differ by less than this part of it. */
const NEAR = 1000n;
const MOST_BOUNDS = 2;

/** What the call first compares the amount with, or takes it from, at each instruction that does. */
function traceBounds(
  { trials }: FailingSequence,
  calls: readonly Call[],
  { index, value }: { index: number; value: bigint },
): Map<number, bigint> {
  const bounds = new Map<number, bigint>();
  trials.trace(calls, index, {
    step(pc, opcode, machine) {
      if (!MEASURING.has(opcode) || bounds.has(pc) || machine.stackHeight() < 2) return;
      const [a, b] = [machine.peek(0), machine.peek(1)];
      if (a === value || b === value) bounds.set(pc, a === value ? b : a);
    },
  });
  return bounds;
}

export function* dropKeepingMargin(sequence: FailingSequence): Resumable<boolean> {
  const { calls, limits } = sequence;
  for (const { index, place, value } of listAmounts(sequence).reverse()) {
    if (index === 0 || value < NEAR) continue;
    const near = [...traceBounds(sequence, calls, { index, value })]
      .filter(([, bound]) => bound - value < value / NEAR && value - bound < value / NEAR)
      .slice(-MOST_BOUNDS);
    for (let dropped = index - 1; dropped >= 0 && near.length > 0; dropped--) {
      const shorter = calls.toSpliced(dropped, 1);
      yield;
      const moved = traceBounds(sequence, shorter, { index: index - 1, value });
      for (const [pc, bound] of near) {
        const input = listInputs(calls[index] as Call, limits)[place];
        const call = input?.set(value + (moved.get(pc) ?? bound) - bound);
        if (call && (yield* sequence.try(shorter.with(index - 1, call)))) return true;
      }
    }
  }
  return false;
}
