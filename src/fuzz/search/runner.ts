import { Comparisons } from "../../evm/comparisons.js";
import { Flow } from "../../evm/enums.js";
import { type Call, hasDelay, WAIT, waiting } from "../calls/call.js";
import type { Dictionary } from "../calls/dictionary.js";
import { LEAST_VALUE } from "../testbed/oracles.js";
import type { Testbed } from "../testbed/testbed.js";
import type { Corpus } from "./corpus.js";
import type { Tally } from "./tally.js";

/** A point within a sequence to go back to. */
export type Mark = { checkpoint: number; length: number };

export type Probed = { call: Call; succeeded: boolean; comparisons: Comparisons };

/** Called every few calls. It throws to end the search. */
export type Pulse = () => void;

const CALLS_PER_PULSE = 32;

/** Runs every call that the search makes, and keeps whatever one of them finds. */
export class Runner {
  /** By test: the first sequence that broke it, until that has been shrunk. */
  readonly falsified = new Map<number, Call[]>();
  /** By optimization test: the best so far. */
  readonly optima = new Map<number, { value: bigint; calls: Call[] }>();
  /** Sequences with new coverage, until they are passed on. */
  readonly discoveries: Call[][] = [];
  /** Whether calls count against the test limit. Those of shrinking and trimming do not. */
  counting = true;
  /** All calls, counted or not. */
  executed = 0;
  length = 0;
  readonly #calls: Call[] = [];
  readonly #succeeded: boolean[] = [];
  readonly #testbed: Testbed;
  readonly #corpus: Corpus;
  readonly #dictionary: Dictionary;
  readonly #tally: Tally;
  readonly #pulse: Pulse;
  readonly #optimizes: boolean;
  #untilPulse = 0;

  constructor(
    parts: { testbed: Testbed; corpus: Corpus; dictionary: Dictionary; tally: Tally },
    pulse: Pulse,
  ) {
    this.#testbed = parts.testbed;
    this.#corpus = parts.corpus;
    this.#dictionary = parts.dictionary;
    this.#tally = parts.tally;
    this.#pulse = pulse;
    this.#optimizes = parts.testbed.target.mode === "optimization";
  }

  get last(): Call | undefined {
    return this.length > 0 ? this.#calls[this.length - 1] : undefined;
  }

  restart(): void {
    this.back({ checkpoint: this.#testbed.start, length: 0 });
  }

  mark(): Mark {
    return { checkpoint: this.#testbed.evm.checkpoint(), length: this.length };
  }

  back({ checkpoint, length }: Mark): void {
    this.#testbed.evm.restore(checkpoint);
    this.length = length;
    if (this.counting) this.#tally.sequences++;
  }

  /** Runs `work` without counting its calls. */
  uncounted<T>(work: () => T): T {
    const { counting } = this;
    this.counting = false;
    try {
      return work();
    } finally {
      this.counting = counting;
    }
  }

  /** Afterwards the oracles' `broken` holds the tests that this call broke. */
  step(call: Call): boolean {
    const succeeded = this.#send(call);
    this.judge();
    return succeeded;
  }

  /** As `step`, in the interpreter, with the comparisons of the call and of the properties after it. */
  probe(call: Call): Probed {
    const { driver, evm } = this.#testbed;
    let succeeded = false;
    const own = driver.withOperands(() => {
      succeeded = this.#send(call);
    });
    const properties = driver.withOperands(() => this.judge());
    const log = new Int32Array(own.length + (succeeded ? properties.length : 0));
    log.set(own);
    if (succeeded) log.set(properties, own.length);
    return { call, succeeded, comparisons: new Comparisons(evm.core, log) };
  }

  /** Checks the properties in the present state, and keeps the sequence if it did anything new. */
  judge(): void {
    const { driver, oracles } = this.#testbed;
    oracles.checkProperties();
    for (const test of oracles.broken) {
      if (!this.falsified.has(test)) this.falsified.set(test, this.#calls.slice(0, this.length));
    }
    if (this.#optimizes) this.#keepOptima();
    const discovered = driver.takeDiscovered();
    const approached = driver.takeApproached();
    const grew = driver.takeMagnitude();
    if ((discovered || approached || grew) && this.length > 0) this.#keep(discovered, approached);
  }

  /** The sequence so far. Calls that reverted, but for the last, leave only their delay. */
  sequence(): Call[] {
    const kept: Call[] = [];
    for (const [index, call] of this.#calls.slice(0, this.length).entries()) {
      if (this.#succeeded[index] || index === this.length - 1) kept.push(call);
      else if (hasDelay(call)) kept.push(waiting(call.seconds, call.blocks));
    }
    return kept;
  }

  #send(call: Call): boolean {
    const { oracles, driver } = this.#testbed;
    if (this.#untilPulse-- <= 0 || (this.counting && this.#tally.isSpent())) {
      this.#untilPulse = CALLS_PER_PULSE;
      this.#pulse();
    }
    const flow = this.#testbed.send(call);
    const succeeded = flow === Flow.Success;
    this.#calls[this.length] = call;
    this.#succeeded[this.length++] = succeeded;
    this.executed++;
    if (oracles.broken.length > 0) oracles.broken.length = 0;
    if (this.counting) this.#tally.count(call.action, flow, driver);
    if (call.action === WAIT) return true;
    // A call that burns all its gas takes long enough to look up after.
    if (flow === Flow.OutOfGas) this.#untilPulse = 0;
    oracles.checkCall(call.action, flow);
    if (succeeded) this.#dictionary.harvest(call.words);
    return succeeded;
  }

  #keep(discovered: number, approached: number): void {
    const calls = this.sequence();
    if (discovered) this.discoveries.push(calls);
    if (discovered) this.#corpus.add(calls, "coverage", discovered);
    if (approached) this.#corpus.add(calls, "approach", approached);
    if (!discovered && !approached) this.#corpus.add(calls, "magnitude", 0);
  }

  #keepOptima(): void {
    for (const [test, value] of this.#testbed.oracles.values.entries()) {
      const best = this.optima.get(test)?.value ?? LEAST_VALUE;
      if (value === undefined || value <= best) continue;
      const calls = this.sequence();
      this.optima.set(test, { value, calls });
      if (calls.length > 0) this.#corpus.add(calls, "optimum", test);
    }
  }
}
