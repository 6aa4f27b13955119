// Time and amounts can often stand in for each other, as in interest. So that every seed settles that
// alike, a delay that is needed is first made as long as it can be, and shortened last of all.

import type { Call } from "../generation/call.js";
import type { FailingSequence } from "./failing-sequence.js";
import { minimize } from "./minimize.js";
import type { Resumable } from "./resumable.js";

const DELAYS = [
  ["seconds", "maxTimeDelay"],
  ["blocks", "maxBlockDelay"],
] as const;

function tryDelay(
  sequence: FailingSequence,
  index: number,
  delay: Partial<Pick<Call, "seconds" | "blocks">>,
): Resumable<boolean> {
  const call = sequence.calls[index];
  return sequence.tryCall(index, call && { ...call, ...delay });
}

export function* dropOrStretchDelay(sequence: FailingSequence, index: number): Resumable {
  for (const [unit, limit] of DELAYS) {
    const [delay, longest] = [sequence.calls[index]?.[unit], sequence.limits[limit]];
    if (!delay || (yield* tryDelay(sequence, index, { [unit]: 0 }))) continue;
    if (delay < longest) yield* tryDelay(sequence, index, { [unit]: longest });
  }
  yield* postponeDelay(sequence, index);
}

export function* shortenDelays(sequence: FailingSequence): Resumable {
  for (let index = 0; index < sequence.calls.length; index++) {
    for (const [unit] of DELAYS) {
      const delay = BigInt(sequence.calls[index]?.[unit] ?? 0);
      const accepts = (less: bigint): Resumable<boolean> =>
        tryDelay(sequence, index, { [unit]: Number(less) });
      yield* minimize(delay, accepts, { precision: "exact" });
    }
  }
}

/** Time that may pass anywhere between some calls passes as late as it can. */
function* postponeDelay(sequence: FailingSequence, index: number): Resumable {
  for (let at = index; at < sequence.calls.length - 1; at++) {
    const [call, next] = sequence.calls.slice(at, at + 2) as [Call, Call];
    const seconds = Math.min(call.seconds, sequence.limits.maxTimeDelay - next.seconds);
    const blocks = Math.min(call.blocks, sequence.limits.maxBlockDelay - next.blocks);
    const early = { ...call, seconds: call.seconds - seconds, blocks: call.blocks - blocks };
    const late = { ...next, seconds: next.seconds + seconds, blocks: next.blocks + blocks };
    if (seconds < 0 || blocks < 0 || seconds + blocks === 0) return;
    if (!(yield* sequence.try(sequence.calls.toSpliced(at, 2, early, late)))) return;
  }
}
