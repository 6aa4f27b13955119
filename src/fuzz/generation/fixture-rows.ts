import type { TargetFunction } from "./call.js";
import type { Random } from "./random.js";
import type { Tree } from "./tree.js";

/** Up to so many combinations of a function's fixtures, each is tried. Past that, each value is. */
const MAX_COMBINATIONS = 256;
/** Afterwards, the percentage of arguments that are a fixture, as under forge. */
const SHARE = 50;

function countCombinations(fixtures: Tree[][]): number {
  return fixtures.reduce((product, { length }) => product * Math.max(length, 1), 1);
}

function countRows(fixtures: Tree[][]): number {
  const combinations = countCombinations(fixtures);
  if (combinations <= MAX_COMBINATIONS) return combinations;
  return Math.max(...fixtures.map(({ length }) => length));
}

/** Chooses which arguments of each call are fixtures: all of them in turn first, then some at random. */
export class FixtureRows {
  readonly #random: Random;
  /** How many calls of each function have been made. */
  readonly #made = new Map<TargetFunction, number>();

  constructor(random: Random) {
    this.#random = random;
  }

  hasUntried(targetFunction: TargetFunction): boolean {
    const { fixtures } = targetFunction;
    return fixtures !== undefined && (this.#made.get(targetFunction) ?? 0) < countRows(fixtures);
  }

  /** By parameter, its fixture in the next call, if it has one there. */
  next(targetFunction: TargetFunction): (Tree | undefined)[] {
    const { fixtures = [] } = targetFunction;
    const random = this.#random;
    if (!this.hasUntried(targetFunction))
      return fixtures.map((values) => (random.chance(SHARE) ? random.pick(values) : undefined));
    let row = this.#made.get(targetFunction) ?? 0;
    this.#made.set(targetFunction, row + 1);
    const combines = countCombinations(fixtures) <= MAX_COMBINATIONS;
    return fixtures.map((values) => {
      const length = Math.max(values.length, 1);
      const value = values[row % length];
      if (combines) row = Math.floor(row / length);
      return value;
    });
  }

  /** The next call has the fixtures that the last had, when that was one of the first calls. */
  repeat(targetFunction: TargetFunction): void {
    this.#made.set(targetFunction, (this.#made.get(targetFunction) ?? 1) - 1);
  }
}
