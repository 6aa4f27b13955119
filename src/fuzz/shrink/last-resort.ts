// For a sequence from which no call can go as it is. Each of these tries to get to a shorter one by
// way of others that are no better.

import type { Call } from "../generation/call.js";
import { listInputs } from "../generation/inputs.js";
import { dropAdjusting, dropRuns } from "./drop-calls.js";
import type { FailingSequence } from "./failing-sequence.js";
import { substitute } from "./links.js";
import { dropKeepingMargin } from "./margins.js";
import { maximize, SMALL } from "./minimize.js";
import { isAmount, listNumbers, tryMagnitudes } from "./numbers.js";
import type { Resumable } from "./resumable.js";

export type Mutate = (call: Call) => Call;

/** Pairs are tried, and mutations in full, once the sequence is this short. */
const SHORT = 16;
const MUTATIONS_PER_CALL = 100;
const MOST_MUTATIONS = 600;
const MOST_RAISED = 24;
const INDEXES = [0n, 1n, 2n, 3n];

/** Takes the experiment's calls if they are fewer. */
function* takeIfShorter(
  sequence: FailingSequence,
  experiment: FailingSequence,
): Resumable<boolean> {
  return experiment.calls.length < sequence.calls.length && (yield* sequence.try(experiment.calls));
}

/** One call may be needed only to undo another. */
export function* dropPair(sequence: FailingSequence): Resumable<boolean> {
  const { calls } = sequence;
  for (let second = calls.length - 1; second > 0 && calls.length <= SHORT; second--) {
    for (let first = second - 1; first >= 0; first--)
      if (yield* sequence.try(calls.toSpliced(second, 1).toSpliced(first, 1))) return true;
  }
  return false;
}

/** A call that selects or adds something can go if a later one picks another by its index. */
export function* dropChangingIndex(sequence: FailingSequence): Resumable<boolean> {
  const { calls } = sequence;
  for (let index = calls.length - 1; index > 0 && calls.length <= SHORT; index--) {
    const indexes = sequence.listInputs(index).filter((one) => isAmount(one) && one.value <= SMALL);
    const variants = indexes
      .slice(0, INDEXES.length)
      .flatMap(({ value, set }) =>
        INDEXES.flatMap((other) => (other !== value && set(other)) || []),
      );
    for (let dropped = index - 1; dropped >= 0; dropped--) {
      for (const variant of variants)
        if (yield* sequence.try(calls.with(index, variant).toSpliced(dropped, 1))) return true;
    }
  }
  return false;
}

/** With each number as small as it can be, every call is needed. A greater one may do for two. */
export function* dropAfterRaising(sequence: FailingSequence): Resumable<boolean> {
  const numbers = listNumbers(sequence).filter((one) => isAmount(one) || one.role === "delay");
  for (const number of numbers.slice(0, MOST_RAISED)) {
    const experiment = sequence.fork();
    const magnitude = number.value < 0n ? -number.value : number.value;
    const limit = 2n ** BigInt(number.valueType?.bits ?? 256);
    yield* maximize(magnitude, limit, (more) => tryMagnitudes(experiment, [number], [more]));
    if (experiment.calls === sequence.calls) continue;
    yield* dropRuns(experiment, 1);
    if (experiment.calls.length === sequence.calls.length) yield* dropKeepingMargin(experiment);
    if (yield* takeIfShorter(sequence, experiment)) return true;
  }
  return false;
}

/** A call can sometimes go once it, or another, stands elsewhere. */
export function* dropAfterMoving(sequence: FailingSequence): Resumable<boolean> {
  const { calls } = sequence;
  for (let from = calls.length - 2; from >= 0 && calls.length <= SHORT; from--) {
    for (const to of new Set([0, from + 1, calls.length - 2])) {
      const experiment = sequence.fork();
      const moved = calls.toSpliced(from, 1).toSpliced(to, 0, calls[from] as Call);
      if (to === from || !(yield* experiment.try(moved))) continue;
      yield* dropRuns(experiment, 1);
      if (moved.length === experiment.calls.length) yield* dropAdjusting(experiment, to);
      if (yield* takeIfShorter(sequence, experiment)) return true;
    }
  }
  return false;
}

/** Varies the call at `place`. Later calls that have the argument which changes follow it. */
function vary({ limits }: FailingSequence, calls: readonly Call[], place: number, mutate: Mutate) {
  const call = calls[place] as Call;
  const varied = mutate(call);
  const [before, after] = [listInputs(call, limits), listInputs(varied, limits)];
  const changed = before.findIndex(({ value }, index) => value !== after[index]?.value);
  const [old, fresh] = [before[changed], after[changed]];
  const later = calls.slice(place + 1);
  const following =
    old?.role === "argument" && old.value !== 0n && fresh
      ? substitute(later, old.value, fresh.value, limits)
      : later;
  return [...calls.slice(0, place), varied, ...following];
}

/** A random walk among the sequences that fail, which tries to drop a call at each step. */
export function* dropAfterMutating(sequence: FailingSequence, mutate: Mutate): Resumable<boolean> {
  const { length } = sequence.calls;
  const steps = Math.min(MOST_MUTATIONS, MUTATIONS_PER_CALL * length) * Math.min(1, SHORT / length);
  const experiment = sequence.fork();
  for (let step = 0; step < steps && experiment.calls.length === length; step++) {
    const [dropped, place] = [step % (length - 1), Math.floor(step / (length - 1)) % length];
    const varied = vary(experiment, experiment.calls, place, mutate);
    if (!(yield* experiment.try(varied.toSpliced(dropped, 1)))) yield* experiment.try(varied);
  }
  return yield* takeIfShorter(sequence, experiment);
}
