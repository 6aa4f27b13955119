// The ways to make a sequence shorter.

import { type Call, hasDelay, WAIT, waiting } from "../generation/call.js";
import type { FailingSequence } from "./failing-sequence.js";
import { LEAST_LINKED, listArguments, substitute } from "./links.js";
import { isAmount } from "./numbers.js";
import { removeRunsResumably } from "./removal.js";
import type { Resumable } from "./resumable.js";

const MOST_COUNTERS = 3;
const LONGEST_CYCLE = 16;

/** Tries at once what would take many trials: no reverts, no delays, one sender. */
export function* dropNoise(sequence: FailingSequence): Resumable {
  if (yield* sequence.try(sequence.calls)) yield* sequence.try(sequence.trials.withoutReverts());
  const { calls } = sequence;
  const undelayed = calls
    .filter(({ targetFunction }, index) => targetFunction !== WAIT || index === calls.length - 1)
    .map((call) => (hasDelay(call) ? { ...call, seconds: 0, blocks: 0 } : call));
  if (calls.some(hasDelay)) yield* sequence.try(undelayed);
  if (sequence.calls.some(({ sender }) => sender > 0))
    yield* sequence.try(sequence.calls.map((call) => ({ ...call, sender: 0 })));
}

/** The last `spared` calls stay. */
export function* dropRuns(sequence: FailingSequence, spared = 0): Resumable {
  function* accept(calls: Call[]): Resumable<readonly Call[] | undefined> {
    return (yield* sequence.try(calls)) ? sequence.calls : undefined;
  }
  yield* removeRunsResumably(sequence.calls, accept, spared);
}

/** Drops a call, and changes what has to change with it. */
export function* dropAdjusting(sequence: FailingSequence, index: number): Resumable {
  const { length } = sequence.calls;
  for (const drop of [dropCycle, dropKeepingDelay, dropCreation, dropCounted, merge])
    if (sequence.calls.length === length) yield* drop(sequence, index);
}

/** So many calls of one function may go round in a circle, and then they can only go together. */
function* dropCycle(sequence: FailingSequence, index: number): Resumable {
  const { calls } = sequence;
  const isSame = (place: number): boolean =>
    calls[place]?.targetFunction === calls[index]?.targetFunction;
  if (isSame(index - 1)) return;
  for (let size = 2; size <= LONGEST_CYCLE && isSame(index + size - 1); size++)
    if (yield* sequence.try(calls.toSpliced(index, size))) return;
}

/** A call may matter only for the time that passes before it, which its neighbours can wait. */
function* dropKeepingDelay(sequence: FailingSequence, index: number): Resumable {
  const call = sequence.calls[index] as Call;
  if (!hasDelay(call)) return;
  const { maxTimeDelay, maxBlockDelay } = sequence.limits;
  let { seconds, blocks } = call;
  const calls = sequence.calls.toSpliced(index, 1);
  for (const place of [index, index - 1, index + 1, index - 2]) {
    const other = calls[place];
    if (!other) continue;
    const moved = [
      Math.min(seconds, maxTimeDelay - other.seconds),
      Math.min(blocks, maxBlockDelay - other.blocks),
    ] as const;
    calls[place] = { ...other, seconds: other.seconds + moved[0], blocks: other.blocks + moved[1] };
    [seconds, blocks] = [seconds - moved[0], blocks - moved[1]];
    if (yield* sequence.try(calls.slice())) return;
  }
  if (call.targetFunction !== WAIT)
    yield* sequence.tryCall(index, waiting(call.seconds, call.blocks));
}

/** Without the call that created an instance, each later instance has the next lower ordinal. */
function* dropCreation(sequence: FailingSequence, index: number): Resumable {
  const later = sequence.calls.slice(index + 1);
  for (const ordinal of new Set(later.flatMap(({ created }) => created?.ordinal || []))) {
    const renumbered = later.map((call) =>
      call.created && call.created.ordinal >= ordinal
        ? { ...call, created: { ...call.created, ordinal: call.created.ordinal - 1 } }
        : call,
    );
    if (yield* sequence.try([...sequence.calls.slice(0, index), ...renumbered])) return;
  }
}

/** Likewise without a call that took an id from a counter: one later id is lower, or several. */
function* dropCounted(sequence: FailingSequence, index: number): Resumable {
  const { calls, limits } = sequence;
  const later = calls.slice(index + 1);
  const given = new Set(later.flatMap((call) => listArguments(call, limits)).reverse());
  const ids = [...given].filter((id) => id > 0n && id < LEAST_LINKED).slice(0, MOST_COUNTERS);
  const ascending = ids.toSorted((a, b) => Number(a - b));
  for (const lowered of [...ids.map((id) => [id]), ...(ids.length > 1 ? [ascending] : [])]) {
    const renumbered = lowered.reduce((rest, id) => substitute(rest, id, id - 1n, limits), later);
    if (yield* sequence.try([...calls.slice(0, index), ...renumbered])) return;
  }
}

/** Two calls of one function can often be one, with the sum of their amounts. */
function* merge(sequence: FailingSequence, index: number): Resumable {
  const { calls } = sequence;
  const { targetFunction } = calls[index] as Call;
  const earlier = calls.findLastIndex(
    (call, place) => place < index && call.targetFunction === targetFunction,
  );
  const theirs = sequence.listInputs(earlier);
  for (const [place, input] of sequence.listInputs(index).entries()) {
    const other = theirs[place];
    if (!other || !isAmount(input)) continue;
    const sum = input.value + other.value;
    const [late, early] = [input.set(sum), other.set(sum)];
    if (late && (yield* sequence.try(calls.with(index, late).toSpliced(earlier, 1)))) return;
    if (early && (yield* sequence.try(calls.with(earlier, early).toSpliced(index, 1)))) return;
  }
}
