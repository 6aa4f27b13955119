import { type Resumable, runToEnd } from "./resumable.js";

/**
 * Removes as many items as can go, in ever smaller runs, from the end backwards. `accept` gives the
 * list to go on with when a shorter one will do. The last `spared` items stay.
 */
export function* removeRunsResumably<T>(
  items: readonly T[],
  accept: (shorter: T[]) => Resumable<readonly T[] | undefined>,
  spared = 0,
): Resumable<readonly T[]> {
  let best = items;
  for (let size = best.length - spared; size >= 1; size = size === 1 ? 0 : Math.ceil(size / 2)) {
    for (
      let end = best.length - spared;
      end > 0;
      end = Math.min(end - size, best.length - spared)
    ) {
      const start = Math.max(0, end - size);
      best = (yield* accept(best.toSpliced(start, end - start))) ?? best;
    }
  }
  return best;
}

/** As `removeRunsResumably`, in one go. */
export function removeRuns<T>(
  items: readonly T[],
  accept: (shorter: T[]) => readonly T[] | undefined,
  spared = 0,
): readonly T[] {
  function* ask(shorter: T[]): Resumable<readonly T[] | undefined> {
    yield;
    return accept(shorter);
  }
  return runToEnd(removeRunsResumably(items, ask, spared));
}
