// Works out the inputs that a call's comparisons ask for. It only proposes: each guess is run like
// any other call, and kept if it does something new.

import { TypeKind } from "../../evm/enums.js";
import type { Corpus } from "../corpus/corpus.js";
import type { Call } from "../generation/call.js";
import { listInputs } from "../generation/inputs.js";
import type { Random } from "../generation/random.js";
import type { Harness } from "../targets/harness.js";
import { type Point, root, substitutions, wrappedRoot } from "./candidates.js";
import type { CallRunner, Mark, ProbedCall } from "./runner.js";
import { Sensitivity, type Variation } from "./sensitivity.js";

const MAX_PROBES = { thoroughly: 300, briefly: 80 };
const MAX_LIMIT_PROBES = 12;
const MAX_LIMIT_TRIES = 4;
const MAX_GOALS = 96;
const MAX_REPAIRS = 14;
const MAX_STEPS = 20;
const MAX_RETREATS = 3;

function identity({ sender, seconds, blocks, words, draws = [] }: Call): string {
  return `${sender} ${seconds} ${blocks} ${words} ${draws.map(({ value }) => value)}`;
}

export class ComparisonSolver {
  readonly #harness: Harness;
  readonly #runner: CallRunner;
  readonly #corpus: Corpus;
  readonly #random: Random;
  /** The ordering comparisons whose operands have been equal. */
  readonly #boundaries = new Set<number>();
  /** By comparison, how often it has been a goal. */
  readonly #tries = new Map<number, number>();
  readonly #limitTries = new Map<number, number>();
  #mark: Mark = { checkpoint: 0, length: 0 };
  #lastProbe = 0;
  #later: readonly Call[] = [];

  constructor(parts: { harness: Harness; runner: CallRunner; corpus: Corpus; random: Random }) {
    this.#harness = parts.harness;
    this.#runner = parts.runner;
    this.#corpus = parts.corpus;
    this.#random = parts.random;
  }

  /**
   * Tries variants of a call as the next of the runner's sequence. With `later` calls, the
   * comparisons are those of the last of them, which the call reaches through the state.
   */
  solve(
    call: Call,
    effort: keyof typeof MAX_PROBES = "briefly",
    later: readonly Call[] = [],
  ): void {
    this.#later = later;
    this.#mark = this.#runner.mark();
    this.#lastProbe = this.#runner.probes + MAX_PROBES[effort];
    const sensitivity = this.#sensitivity(this.#repair(this.#probe(call) as ProbedCall));
    for (const goal of this.#goals(sensitivity)) {
      if (this.#isSpent) return;
      const site = sensitivity.base.comparisons.site(goal);
      this.#tries.set(site, (this.#tries.get(site) ?? 0) + 1);
      for (const run of this.#attempts(sensitivity, goal)) {
        this.#keepBoundary(run, goal);
        // The change may have broken a check on the way, such as a checksum or a price.
        if (
          sensitivity.base.succeeded &&
          !run.succeeded &&
          sensitivity.base.comparisons.isOneSided(goal)
        ) {
          this.#repair(run, sensitivity.base.call);
        }
      }
    }
  }

  /**
   * A quick pass, which every new call gets: where an argument is compared as it stands with a
   * limit that it has never been at, it is put there. Gives the calls that then succeed.
   */
  tryLimits(call: Call): Call[] {
    const runner = this.#runner;
    const inputs = listInputs(call, this.#harness.target.config).filter(
      ({ valueType }) => valueType && valueType.kind <= TypeKind.Signed,
    );
    if (inputs.length === 0) return [];
    this.#later = [];
    this.#mark = runner.mark();
    this.#lastProbe = runner.probes + MAX_LIMIT_PROBES;
    const { comparisons } = this.#probe(call) as ProbedCall;
    const working: Call[] = [];
    for (let index = 0; index < comparisons.length && !this.#isSpent; index++) {
      const site = comparisons.site(index);
      if (comparisons.isEquality(index) || this.#boundaries.has(site)) continue;
      if ((this.#limitTries.get(site) ?? 0) >= MAX_LIMIT_TRIES) continue;
      const [a, b] = [comparisons.operand(index, 0), comparisons.operand(index, 1)];
      for (const { value, set } of inputs.filter(
        (input) => input.value === a || input.value === b,
      )) {
        this.#limitTries.set(site, (this.#limitTries.get(site) ?? 0) + 1);
        const run = this.#probe(set(value === a ? b : a));
        if (run && this.#keepBoundary(run, index)) working.push(run.call);
      }
    }
    return working;
  }

  get #isSpent(): boolean {
    return this.#runner.probes >= this.#lastProbe;
  }

  #probe(call: Call | undefined): ProbedCall | undefined {
    if (!call || this.#isSpent) return undefined;
    this.#runner.back(this.#mark);
    const last = this.#later.at(-1);
    if (!last) return this.#runner.probe(call);
    for (const earlier of [call, ...this.#later.slice(0, -1)]) this.#runner.step(earlier);
    return { ...this.#runner.probe(last), call };
  }

  #sensitivity(base: ProbedCall): Sensitivity {
    return new Sensitivity(
      base,
      this.#harness.target.config,
      (call) => this.#probe(call),
      this.#random,
    );
  }

  /**
   * Comparisons that have never had the other result, or never equal operands; and a few more.
   * Most are the compiler's checks and never give way, so those tried most come last, or not at all.
   */
  #goals({ base: { comparisons } }: Sensitivity): number[] {
    const random = this.#random;
    const goals: { index: number; rank: number }[] = [];
    const seen = new Set<number>();
    for (let index = 0; index < comparisons.length; index++) {
      const site = comparisons.site(index);
      const isOneSided = comparisons.isOneSided(index);
      const lacksBoundary = !comparisons.isEquality(index) && !this.#boundaries.has(site);
      const tries = this.#tries.get(site) ?? 0;
      const isDue = (isOneSided || lacksBoundary) && !seen.has(site);
      seen.add(site);
      if (!random.chance(isDue ? 400 / Math.sqrt(1 + tries) : 10)) continue;
      // Of equals, the later is likelier to be the contract's own.
      goals.push({
        index,
        rank: (isDue ? 1 : 8) * (isOneSided ? 1 : 2) * (1 + tries) - index / comparisons.length,
      });
    }
    return goals
      .sort((a, b) => a.rank - b.rank)
      .slice(0, MAX_GOALS)
      .map(({ index }) => index);
  }

  /** The runs of each guess at the comparison. */
  *#attempts(sensitivity: Sensitivity, index: number): Generator<ProbedCall> {
    const { base } = sensitivity;
    if (this.#isSpent) return;
    const influences = sensitivity.influences(index);
    const direct = substitutions(sensitivity, index, this.#harness.senders, this.#random);
    for (const call of direct) {
      const run = this.#probe(call);
      if (run) yield run;
    }
    for (const variation of influences) yield* this.#descend(base, variation, index);
  }

  /** Follows secants until the operands are equal, then tries both sides of that point. */
  *#descend(base: ProbedCall, { input, x, run }: Variation, index: number): Generator<ProbedCall> {
    const { comparisons } = base;
    const first: Point = { x: input.value, difference: comparisons.difference(index) };
    const second: Point = { x, difference: run.comparisons.difference(index) };
    const tried = new Set([first.x, second.x]);
    let [p, q] = [second, first];
    let next = root(p, q);
    for (let steps = 0; steps < MAX_STEPS && next !== undefined && !tried.has(next); steps++) {
      tried.add(next);
      const result = this.#probe(input.set(next));
      if (result) yield result;
      if (result && result.comparisons.sharedLength(comparisons) > index) {
        [p, q] = [q, { x: next, difference: result.comparisons.difference(index) }];
        next = root(p, q);
      } else {
        // Out of range, or off the path. Part of the way is progress, which others may complete.
        next = steps < MAX_RETREATS ? q.x + (next - q.x) / 2n : undefined;
      }
    }

    const guesses: (bigint | undefined)[] = [];
    const arrived = q.difference === 0n || root(p, q) === q.x;
    if (arrived && (!comparisons.isEquality(index) || q === first))
      guesses.push(q.x + 1n, q.x - 1n);
    if (q.difference !== 0n && comparisons.isEquality(index) && input.valueType) {
      const { kind, bits } = input.valueType;
      const wrapped = wrappedRoot(first, second, bits);
      guesses.push(kind === TypeKind.Signed && wrapped ? BigInt.asIntN(bits, wrapped) : wrapped);
      guesses.push(first.x ^ comparisons.operand(index, 0) ^ comparisons.operand(index, 1));
    }
    for (const guess of guesses) {
      const result =
        guess === undefined || guess === first.x ? undefined : this.#probe(input.set(guess));
      if (result) yield result;
    }
  }

  /** Gets a call that reverts further, one failed check at a time, but not back to `origin`. */
  #repair(start: ProbedCall, origin?: Call): ProbedCall {
    const rounds = origin ? 2 : MAX_REPAIRS;
    let best = start;
    const seen = new Set([start.call, origin ?? start.call].map(identity));
    for (let round = 0; round < rounds && !best.succeeded && !this.#isSpent; round++) {
      const better = this.#pastLastCheck(this.#sensitivity(best), seen);
      if (!better) break;
      best = better;
    }
    return best;
  }

  #pastLastCheck(sensitivity: Sensitivity, seen: Set<string>): ProbedCall | undefined {
    const { comparisons } = sensitivity.base;
    let best: ProbedCall | undefined;
    // The failed check is among the last, followed by those that encode the error.
    for (
      let index = comparisons.length - 1;
      index >= Math.max(0, comparisons.length - 8);
      index--
    ) {
      for (const run of this.#attempts(sensitivity, index)) {
        this.#keepBoundary(run, index);
        const isNew = !seen.has(identity(run.call));
        if (run.succeeded && isNew) return run;
        const reached = run.comparisons.sharedLength(comparisons);
        const turned =
          reached > index && (reached < run.comparisons.length || reached < comparisons.length);
        if (!turned || !isNew) continue;
        if (run.comparisons.length > (best?.comparisons.length ?? index + 1)) best = run;
        // The first way on is taken: the longest run may be only a longer loop.
        if (run.comparisons.length > comparisons.length) break;
      }
      if (best && best.comparisons.length > comparisons.length) break;
    }
    if (best) seen.add(identity(best.call));
    return best;
  }

  /** Off-by-one faults live where the two sides of `<` or `>=` are equal. */
  #keepBoundary({ comparisons, succeeded }: ProbedCall, index: number): boolean {
    const site = comparisons.site(index);
    if (!site || !succeeded || this.#boundaries.has(site) || comparisons.isEquality(index))
      return false;
    if (!comparisons.hasEqualOperands(index)) return false;
    this.#boundaries.add(site);
    this.#corpus.add(this.#runner.sequence(), "boundary", site);
    return true;
  }
}
