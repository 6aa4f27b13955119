// Raises the value of an optimization test by small changes to one sequence. A profit often grows
// only if several amounts grow together, so they are scaled as well as changed one by one.

import { TypeKind } from "../../evm/enums.js";
import type { Call } from "../generation/call.js";
import { type Input, listInputs } from "../generation/inputs.js";
import { LEAST_VALUE } from "../oracles/evaluator.js";
import type { SearchParts } from "./parts.js";

/** After this many trials without a gain, the climb starts again from another sequence. */
const PATIENCE = 300;
const UNIT = 2n ** 32n;

type Climb = { calls: readonly Call[]; value: bigint; failures: number };

export class Climber {
  readonly #parts: SearchParts;
  readonly #climbs = new Map<number, Climb>();
  /** By test, the best value that a climb has started from or reached. */
  readonly #known = new Map<number, bigint>();

  constructor(parts: SearchParts) {
    this.#parts = parts;
  }

  hasStart(): boolean {
    return this.#parts.runner.optima.size > 0 && this.#listTests().length > 0;
  }

  /** Those whose value some call has raised. */
  #listTests(): number[] {
    const optima = [...this.#parts.runner.optima];
    return optima.flatMap(([test, { calls }]) => (calls.length > 0 ? [test] : []));
  }

  /** Makes about this many calls for one of the tests. */
  round(calls: number): void {
    const { runner, random } = this.#parts;
    const test = random.pick(this.#listTests());
    let climb = this.#resume(test);
    for (const end = runner.executed + calls; runner.executed < end; ) {
      const trial = this.#run(this.#vary(climb.calls), test);
      const isLevel = trial.value === climb.value && trial.calls.length <= climb.calls.length;
      // Gains of a few wei could go on for ever.
      const isGain = (trial.value - climb.value) * 1000n > abs(climb.value);
      const failures = isGain ? 0 : climb.failures + 1;
      climb = { ...(trial.value > climb.value || isLevel ? trial : climb), failures };
    }
    this.#climbs.set(test, climb);
    if (climb.value === runner.optima.get(test)?.value) this.#known.set(test, climb.value);
  }

  #resume(test: number): Climb {
    const { runner, random, corpus } = this.#parts;
    const best = runner.optima.get(test) as Omit<Climb, "failures">;
    const climb = this.#climbs.get(test);
    const isNew = best.value !== this.#known.get(test);
    if (climb && !isNew && climb.failures < PATIENCE) return climb;
    this.#known.set(test, best.value);
    if (isNew || random.chance(50)) return { ...best, failures: 0 };
    return this.#run(corpus.pick()?.calls ?? [], test);
  }

  /** The start of the sequence that gives the greatest value. */
  #run(calls: readonly Call[], test: number): Climb {
    const { runner, harness, chooser } = this.#parts;
    const { seqLen } = harness.target.config;
    const steps = calls.length > 0 ? calls.slice(0, seqLen) : [chooser.someCall()];
    let [length, value] = [steps.length, LEAST_VALUE];
    runner.restart();
    for (const call of steps) {
      runner.step(call);
      const reached = harness.oracles.tests.values[test];
      if (reached !== undefined && reached > value) [length, value] = [runner.length, reached];
    }
    return { calls: steps.slice(0, length), value, failures: 0 };
  }

  #vary(calls: readonly Call[]): readonly Call[] {
    const { random, mutator, chooser, corpus } = this.#parts;
    const roll = random.below(100);
    const at = random.below(calls.length);
    if (roll < 8 || (roll < 50 && calls.length > 8))
      return calls.toSpliced(at, 1 + random.scaled(calls.length >> 1));
    if (roll < 58) return this.#scale(calls);
    if (roll < 66) return this.#merge(calls, at);
    if (roll < 70) return calls.toSpliced(at, 0, ...calls.slice(at, at + 1 + random.scaled(8)));
    if (roll < 80) return [...calls, chooser.someCall()];
    return mutator.sequence(calls, corpus.pick()?.calls ?? [], () => chooser.someCall());
  }

  /** Drops a call, and adds one of its numbers to that of another call of its function. */
  #merge(calls: readonly Call[], at: number): readonly Call[] {
    const { random, harness } = this.#parts;
    const dropped = calls[at] as Call;
    const rest = calls.toSpliced(at, 1);
    const alike = [...rest.entries()].filter(
      ([, call]) => call.targetFunction === dropped.targetFunction,
    );
    if (alike.length === 0) return this.#scale(calls);
    const [place, kept] = random.pick(alike);
    const [from = [], to = []] = [dropped, kept].map((call) =>
      listInputs(call, harness.target.config).filter(isAmount),
    );
    const which = random.below(to.length);
    return rest.with(place, to[which]?.set(to[which].value + (from[which]?.value ?? 0n)) ?? kept);
  }

  /** Multiplies some of the numbers by one factor. Those that are equal mostly stay so. */
  #scale(calls: readonly Call[]): Call[] {
    const { random, harness } = this.#parts;
    const { config } = harness.target;
    const factor = random.chance(35)
      ? UNIT << BigInt(1 + random.scaled(48))
      : UNIT + (UNIT >> BigInt(random.scaled(24)));
    const [times, over] = random.chance(65) ? [factor, UNIT] : [UNIT, factor];
    const share = random.pick([25, 50, 50, 100]);
    const chosen = new Map<bigint, boolean>();
    const scale = (call: Call, place: number): Call => {
      const input = listInputs(call, config)[place] as Input;
      const { value, set } = input;
      if (!isAmount(input) && input.role !== "delay") return call;
      if (!chosen.has(value) || random.chance(10)) chosen.set(value, random.chance(share));
      return (chosen.get(value) && set((value * times) / over || BigInt(value > 0n))) || call;
    };
    return calls.map((call) => [...listInputs(call, config).keys()].reduce(scale, call));
  }
}

function isAmount({ role, valueType }: Input): boolean {
  return role === "value" || (valueType !== undefined && valueType.kind <= TypeKind.Signed);
}

function abs(value: bigint): bigint {
  return value < 0n ? -value : value;
}
