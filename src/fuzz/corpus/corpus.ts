import type { Call } from "../generation/call.js";
import type { Random } from "../generation/random.js";

/** Why a sequence was kept: what its last call did that no call had done before. */
export type KeepReason = "coverage" | "approach" | "boundary" | "magnitude" | "optimum";

export type CorpusEntry = {
  calls: readonly Call[];
  keepReason: KeepReason;
  /** The probe or comparison that it is kept for, or the optimization test. */
  key: number;
  picks: number;
  /** Whether a later entry has replaced it. */
  outdone: boolean;
};

/** Memory stays flat: past this many entries kept for one reason, a new one takes an old one's place. */
const MAX_PER_REASON = 4096;

const SHARES: [KeepReason, number][] = [
  ["coverage", 40],
  ["approach", 28],
  ["optimum", 20],
  ["magnitude", 17],
  ["boundary", 15],
];

/** The sequences that the search goes on from. */
export class Corpus {
  /** Entries that have not been trimmed and solved yet: those with new coverage, and the rest. */
  readonly #unexamined: [CorpusEntry[], CorpusEntry[]] = [[], []];
  readonly #entries: Record<KeepReason, CorpusEntry[]> = {
    coverage: [],
    approach: [],
    boundary: [],
    magnitude: [],
    optimum: [],
  };
  /** By comparison, the nearest approaches that have not been passed on. */
  readonly approaches = new Map<number, CorpusEntry>();
  readonly #random: Random;
  readonly #getHits: (probe: number) => number;

  constructor(random: Random, getHits: (probe: number) => number) {
    this.#random = random;
    this.#getHits = getHits;
  }

  get size(): number {
    return SHARES.reduce((sum, [keepReason]) => sum + this.#entries[keepReason].length, 0);
  }

  add(calls: readonly Call[], keepReason: KeepReason, key: number): void {
    const entries = this.#entries[keepReason];
    // Only the nearest approach to a comparison is of use, and only the best value.
    let old =
      keepReason === "approach" || keepReason === "optimum"
        ? entries.findIndex((entry) => entry.key === key)
        : -1;
    if (old < 0 && entries.length >= MAX_PER_REASON) old = this.#random.below(entries.length);
    if (old >= 0) (entries.splice(old, 1)[0] as CorpusEntry).outdone = true;
    const entry = { calls, keepReason, key, picks: 0, outdone: false };
    entries.push(entry);
    if (keepReason === "approach") this.approaches.set(key, entry);
    if (keepReason === "magnitude") return;

    const waiting = this.#unexamined[keepReason === "coverage" ? 0 : 1];
    if (waiting.length >= MAX_PER_REASON) waiting.shift();
    waiting.push(entry);
  }

  /** The newest entry to examine. Those without new coverage are many, and share their turn. */
  takeUnexamined(): CorpusEntry | undefined {
    const [covering, others] = this.#unexamined;
    const waiting =
      covering.length > 0 && this.#random.chance(85)
        ? covering
        : this.#random.chance(50)
          ? others
          : [];
    let entry = waiting.pop();
    while (entry?.outdone) entry = waiting.pop();
    return entry;
  }

  /** Entries that were seldom picked, and whose branch is seldom taken, come first. */
  pick(): CorpusEntry | undefined {
    const random = this.#random;
    let roll = random.below(120);
    const drawn = SHARES.find(([, share]) => {
      roll -= share;
      return roll < 0;
    });
    let entries = this.#entries[drawn?.[0] ?? "coverage"];
    if (entries.length === 0) entries = this.#entries.coverage;
    if (entries.length === 0) return undefined;

    let best = entries[entries.length - 1 - random.scaled(entries.length)] as CorpusEntry;
    for (let rivals = 2; rivals > 0; rivals--) {
      const rival = random.pick(entries);
      if (this.#cost(rival) < this.#cost(best)) best = rival;
    }
    best.picks++;
    return best;
  }

  #cost({ keepReason, key, picks }: CorpusEntry): number {
    const commonness = keepReason === "coverage" ? Math.log2(2 + this.#getHits(key)) : 1;
    return (1 + picks) * commonness;
  }
}
