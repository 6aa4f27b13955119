import type { Call } from "../generation/call.js";
import type { Random } from "../generation/random.js";

/** Why a sequence was kept: what its last call did that no call had done before. */
export type Merit = "coverage" | "approach" | "boundary" | "magnitude" | "optimum";

export type Entry = {
  calls: readonly Call[];
  merit: Merit;
  /** The probe or comparison that it is kept for, or the optimization test. */
  key: number;
  picks: number;
  /** Whether a later entry has replaced it. */
  outdone: boolean;
};

/** Memory stays flat: past this many entries of one merit, a new one takes an old one's place. */
const MAX_PER_MERIT = 4096;

const SHARES: [Merit, number][] = [
  ["coverage", 40],
  ["approach", 28],
  ["optimum", 20],
  ["magnitude", 17],
  ["boundary", 15],
];

/** The sequences that the search goes on from. */
export class Corpus {
  /** Entries that have not been trimmed and solved yet: those with new coverage, and the rest. */
  readonly #unexamined: [Entry[], Entry[]] = [[], []];
  readonly #entries: Record<Merit, Entry[]> = {
    coverage: [],
    approach: [],
    boundary: [],
    magnitude: [],
    optimum: [],
  };
  /** By comparison, the nearest approaches that have not been passed on. */
  readonly approaches = new Map<number, Entry>();
  readonly #random: Random;
  readonly #hitsOf: (probe: number) => number;

  constructor(random: Random, hitsOf: (probe: number) => number) {
    this.#random = random;
    this.#hitsOf = hitsOf;
  }

  get size(): number {
    return SHARES.reduce((sum, [merit]) => sum + this.#entries[merit].length, 0);
  }

  add(calls: readonly Call[], merit: Merit, key: number): void {
    const entries = this.#entries[merit];
    // Only the nearest approach to a comparison is of use, and only the best value.
    let old =
      merit === "approach" || merit === "optimum"
        ? entries.findIndex((entry) => entry.key === key)
        : -1;
    if (old < 0 && entries.length >= MAX_PER_MERIT) old = this.#random.below(entries.length);
    if (old >= 0) (entries.splice(old, 1)[0] as Entry).outdone = true;
    const entry = { calls, merit, key, picks: 0, outdone: false };
    entries.push(entry);
    if (merit === "approach") this.approaches.set(key, entry);
    if (merit === "magnitude") return;

    const waiting = this.#unexamined[merit === "coverage" ? 0 : 1];
    if (waiting.length >= MAX_PER_MERIT) waiting.shift();
    waiting.push(entry);
  }

  /** The newest entry to examine. Those without new coverage are many, and share their turn. */
  takeUnexamined(): Entry | undefined {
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
  pick(): Entry | undefined {
    const random = this.#random;
    let roll = random.below(120);
    const drawn = SHARES.find(([, share]) => {
      roll -= share;
      return roll < 0;
    });
    let entries = this.#entries[drawn?.[0] ?? "coverage"];
    if (entries.length === 0) entries = this.#entries.coverage;
    if (entries.length === 0) return undefined;

    let best = entries[entries.length - 1 - random.scaled(entries.length)] as Entry;
    for (let rivals = 2; rivals > 0; rivals--) {
      const rival = random.pick(entries);
      if (this.#cost(rival) < this.#cost(best)) best = rival;
    }
    best.picks++;
    return best;
  }

  #cost({ merit, key, picks }: Entry): number {
    const commonness = merit === "coverage" ? Math.log2(2 + this.#hitsOf(key)) : 1;
    return (1 + picks) * commonness;
  }
}
