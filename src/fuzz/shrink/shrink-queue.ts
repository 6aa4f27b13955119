// Shares a worker between the search and the findings that it has to shrink. Work is counted, never
// timed, so that a seed repeats.

import type { Search } from "../search/search.js";
import type { Harness } from "../targets/harness.js";
import { estimateLastCost } from "./cost.js";
import { Shrinker, Stage } from "./shrinker.js";
import type { Unshrunk } from "./trials.js";

export type ShrinkQueueParts = {
  harness: Harness;
  search: Search;
  /** Replays the best sequence so far, and reports it. */
  confirm(shrinker: Shrinker): void;
  ended(shrinker: Shrinker): void;
  /** Whether shrinking has to end at once. */
  isLate(): boolean;
};

/** Of the search's work. Confirming replays come on top. */
const SHARE = 0.1;
/** Bounds on what a call of the shrinker's counts for. It is dearer, since fewer of them revert. */
const WEIGHTS = { least: 1, most: 2.5 };
/** These are costs, as `Work` has them. */
const TURN = 50_000_000;
const FREE = 100_000_000;
const AFTER_SEARCH = 150_000_000;
const LAST_RESORT_AFTER_SEARCH = 60_000_000;

export class ShrinkQueue {
  readonly #parts: ShrinkQueueParts;
  readonly #shrinkers = new Set<Shrinker>();
  /** The length of the sequence that was last confirmed. */
  readonly #confirmed = new WeakMap<Shrinker, number>();
  #seconds = 0;
  #busySince: number | undefined;
  /** Of all shrinking so far. */
  #calls = 0;
  #cost = 0;
  /** The search's cost is judged from the last transaction of each round. */
  readonly #searched = { calls: 0, cost: 0 };
  /** The search's calls, at which the next turn may start. */
  #nextTurn = 0;

  constructor(parts: ShrinkQueueParts) {
    this.#parts = parts;
  }

  /** The time that shrinking and confirming have taken. It is only reported. */
  get seconds(): number {
    const now = performance.now();
    return this.#seconds + (now - (this.#busySince ?? now)) / 1000;
  }

  add(found: Unshrunk): void {
    this.#shrinkers.add(new Shrinker(found, this.#parts.harness, this.#parts.search));
  }

  has(test: number): boolean {
    return [...this.#shrinkers].some((shrinker) => shrinker.test === test);
  }

  /** Shrinks for a short while, if the search has had its share. Says whether it did. */
  takeTurn(): boolean {
    const { steps } = this.#parts.search.counter;
    this.#searched.cost +=
      (steps - this.#searched.calls) * estimateLastCost(this.#parts.harness.evm);
    this.#searched.calls = steps;
    const next = this.#choose();
    if (!next || steps < this.#nextTurn || !this.#isWithinShare(next)) return false;
    const [calls, end] = [this.#calls, this.#cost + TURN];
    this.#work(
      ({ stage }) => this.#cost < end && (stage < Stage.LastResort || stage === next.stage),
    );
    this.#timed(() => {
      for (const shrinker of this.#shrinkers)
        if (shrinker.stage === Stage.LastResort) this.#confirm(shrinker);
    });
    // What the search has saved up is spent in turns too, with as many of its own calls between.
    this.#nextTurn = steps + this.#calls - calls;
    return true;
  }

  /** For when there is no search to wait for it. */
  finishAll(): void {
    this.#work(() => true);
  }

  /** Takes each finding to the end of the `promised` stage, and on for a moment. */
  finishSoon(promised: Stage): void {
    this.#work(({ stage }) => stage <= promised);
    const start = this.#cost;
    this.#work(
      ({ stage }) =>
        this.#cost - start < (stage === Stage.LastResort ? LAST_RESORT_AFTER_SEARCH : AFTER_SEARCH),
    );
    this.#timed(() => {
      for (const shrinker of this.#shrinkers) this.#end(shrinker);
    });
  }

  /** The last resort leaves half of the share to the findings that are yet to come. */
  #isWithinShare({ stage }: Shrinker): boolean {
    const { calls, cost } = this.#searched;
    const weight = this.#cost / this.#calls / (cost / calls) || WEIGHTS.least;
    const earned = (SHARE * calls) / Math.min(WEIGHTS.most, Math.max(WEIGHTS.least, weight));
    if (stage === Stage.LastResort) return this.#calls < earned / 2;
    return this.#calls < earned || this.#cost < FREE;
  }

  #work(mayGoOn: (shrinker: Shrinker) => boolean): void {
    this.#timed(() => {
      for (let next = this.#choose(); next && mayGoOn(next); next = this.#choose()) {
        const shrinker = next;
        const { stage, work } = shrinker;
        const [calls, cost] = [this.#calls - work.calls, this.#cost - work.cost];
        const end = work.cost + TURN;
        const count = (): void => {
          [this.#calls, this.#cost] = [calls + work.calls, cost + work.cost];
        };
        shrinker.resume(() => {
          count();
          const hasTurn = shrinker.stage === stage && work.cost < end;
          return hasTurn && mayGoOn(shrinker) && !this.#parts.isLate();
        });
        count();
        if (shrinker.hasEnded || this.#parts.isLate()) this.#end(shrinker);
      }
    });
  }

  /** The one with the most to gain: at the earliest stage, and of those, the least worked on. */
  #choose(): Shrinker | undefined {
    return [...this.#shrinkers].sort((a, b) => a.stage - b.stage || a.work.cost - b.work.cost)[0];
  }

  #end(shrinker: Shrinker): void {
    this.#confirm(shrinker);
    this.#shrinkers.delete(shrinker);
    this.#parts.ended(shrinker);
  }

  /** The last resort seldom gains anything, so a finding is confirmed before it, and again if it does. */
  #confirm(shrinker: Shrinker): void {
    const { length } = shrinker.calls;
    if (length >= (this.#confirmed.get(shrinker) ?? Number.POSITIVE_INFINITY)) return;
    this.#confirmed.set(shrinker, length);
    this.#parts.confirm(shrinker);
  }

  #timed(work: () => void): void {
    this.#busySince = performance.now();
    work();
    this.#seconds = this.seconds;
    this.#busySince = undefined;
  }
}
