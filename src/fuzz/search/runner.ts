import { Flow, Pause } from "../../evm/enums.js";
import type { CallGenerator, RawCall } from "../../evm/fuzz-loop/call-generator.js";
import { Comparisons } from "../../evm/fuzz-loop/comparisons.js";
import type { Corpus } from "../corpus/corpus.js";
import { type Call, hasDelay, type TargetFunction, WAIT, waiting } from "../generation/call.js";
import { LEAST_VALUE } from "../oracles/oracles.js";
import { outgoing } from "../sequence/steps.js";
import type { Harness } from "../targets/harness.js";
import type { CallCounter } from "./call-counter.js";

/** A point within a sequence to go back to. */
export type Mark = { checkpoint: number; length: number };

export type ProbedCall = { call: Call; succeeded: boolean; comparisons: Comparisons };

/** Called every few calls. It throws to end the search. */
export type OnTick = () => void;

/** Is told how a call ended, while its output can still be read. */
export type Observer = (call: Call, flow: Flow) => void;

export type CallRunnerParts = {
  harness: Harness;
  callGenerator: CallGenerator;
  corpus: Corpus;
  counter: CallCounter;
};

const CALLS_PER_PULSE = 64;

/** Runs every call that the search makes, and keeps whatever one of them finds. */
export class CallRunner {
  /** By test: the first sequence that broke it. */
  readonly falsified = new Map<number, Call[]>();
  /** By optimization test: the best so far. */
  readonly optima = new Map<number, { value: bigint; calls: Call[] }>();
  /** Whether a greater value replaces the best. Not while the best are shrunk. */
  keepsOptima = true;
  /** Sequences with new coverage, until they are passed on. */
  readonly discoveries: Call[][] = [];
  /** Whether calls count against the test limit. Those of shrinking and trimming do not. */
  counting = true;
  /** All calls so far, counted or not; those that were probes; and the comparisons in those. */
  executed = 0;
  probes = 0;
  probed = 0;
  length = 0;
  /** The present sequence. A call that the core made is read from it when it is needed. */
  readonly #calls: (Call | undefined)[];
  readonly #harness: Harness;
  readonly #callGenerator: CallGenerator;
  readonly #corpus: Corpus;
  readonly #counter: CallCounter;
  readonly #onTick: OnTick;
  #nextPulse = 0;
  #observers = new Map<TargetFunction, Observer>();

  constructor({ harness, callGenerator, corpus, counter }: CallRunnerParts, onTick: OnTick) {
    this.#harness = harness;
    this.#callGenerator = callGenerator;
    this.#corpus = corpus;
    this.#counter = counter;
    this.#onTick = onTick;
    this.#calls = new Array(harness.target.config.seqLen).fill(undefined);
    callGenerator.watch(harness.oracles.watched);
  }

  /** The test is not checked any more. */
  close(test: number): void {
    this.#harness.oracles.close(test);
    this.#callGenerator.watch(this.#harness.oracles.watched);
  }

  /** Has each counted call of these target functions observed, and of no others. */
  observe(observers: Map<TargetFunction, Observer>): void {
    for (const { index } of this.#observers.keys()) this.#callGenerator.observe(index, false);
    for (const { index } of observers.keys()) this.#callGenerator.observe(index, true);
    this.#observers = observers;
  }

  restart(): void {
    this.back({ checkpoint: this.#harness.start, length: 0 });
  }

  mark(): Mark {
    return { checkpoint: this.#harness.evm.checkpoint(), length: this.length };
  }

  back({ checkpoint, length }: Mark): void {
    this.#harness.evm.restore(checkpoint);
    this.#callGenerator.startOver();
    this.length = length;
    if (this.counting) this.#counter.sequences++;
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
  step(call: Call, ended?: (flow: Flow) => void): void {
    if (this.#send(call, ended !== undefined) === Pause.Done) return;
    if (call.targetFunction !== WAIT) ended?.(this.#callGenerator.endingAt(this.length - 1));
    this.judge();
  }

  /** Has the core make and run calls until the sequence has this length. */
  extend(length: number, complete: (draft: RawCall) => Call): void {
    while (this.length < length) {
      this.#beforeCall();
      const start = this.length;
      this.length = this.#callGenerator.generateAndRun(
        start,
        Math.min(length, start + this.#counter.left),
      );
      this.#calls.fill(undefined, start, this.length);
      this.executed += this.length - start;
      this.#counter.steps += this.length - start;
      const pause = this.#callGenerator.pause();
      if (pause === Pause.Draft) this.step(complete(this.#callGenerator.drafted()));
      if (pause === Pause.Call) this.#inspect(this.#callAt(this.length - 1));
      if (pause === Pause.Call || pause === Pause.Discovery) this.judge();
      // The core has stopped for the gas alone, so its calls are slow.
      if (pause === Pause.Done) this.#nextPulse = 0;
    }
  }

  /** As `step`, in the interpreter, with the comparisons of the call and of the properties after it. */
  probe(call: Call): ProbedCall {
    const { driver, evm } = this.#harness;
    const own = driver.withOperands(() => this.#send(call, true));
    const succeeded = this.#succeededAt(this.length - 1);
    const properties = driver.withOperands(() => this.judge());
    let log = own;
    if (succeeded && properties.length > 0) {
      log = new Int32Array(own.length + properties.length);
      log.set(own);
      log.set(properties, own.length);
    }
    const comparisons = new Comparisons(evm.core, log);
    this.probes++;
    this.probed += comparisons.length;
    return { call, succeeded, comparisons };
  }

  /** Checks the properties in the present state, and keeps the sequence if it did anything new. */
  judge(): void {
    const { driver, oracles } = this.#harness;
    const checked = oracles.checked.size;
    oracles.checkProperties();
    if (oracles.checked.size > checked) this.#callGenerator.watch(oracles.watched);
    for (const test of oracles.broken) {
      if (this.falsified.has(test)) continue;
      this.falsified.set(
        test,
        Array.from({ length: this.length }, (_, index) => this.#callAt(index)),
      );
    }
    if (oracles.values.length > 0 && this.keepsOptima) this.#keepOptima();
    const discovered = driver.takeDiscovered();
    const approached = driver.takeApproached();
    const grew = driver.takeMagnitude();
    if ((discovered || approached || grew) && this.length > 0) this.#keep(discovered, approached);
  }

  /** Takes the present sequence as ended, for the test that is checked only then. */
  end(): void {
    const { oracles } = this.#harness;
    if (oracles.endTest === undefined) return;
    oracles.broken.length = 0;
    oracles.checkEnd();
    this.judge();
  }

  /** The sequence so far. Calls that reverted, but for the last, leave only their delay. */
  sequence(): Call[] {
    const kept: Call[] = [];
    for (let index = 0; index < this.length; index++) {
      const call = this.#callAt(index);
      if (this.#succeededAt(index) || index === this.length - 1) kept.push(call);
      else if (hasDelay(call)) kept.push(waiting(call.seconds, call.blocks));
    }
    return kept;
  }

  #callAt(index: number): Call {
    if (this.#calls[index]) return this.#calls[index];
    const { targetFunction, sender, seconds, blocks, words } = this.#callGenerator.generated(index);
    this.#calls[index] = {
      targetFunction: this.#harness.targetFunctions[targetFunction] as TargetFunction,
      sender,
      seconds,
      blocks,
      words,
      reentry: undefined,
    };
    return this.#calls[index];
  }

  #succeededAt(index: number): boolean {
    return (
      this.#calls[index]?.targetFunction === WAIT ||
      this.#callGenerator.endingAt(index) === Flow.Success
    );
  }

  #beforeCall(): void {
    const { broken } = this.#harness.oracles;
    if (broken.length > 0) broken.length = 0;
    if (this.executed < this.#nextPulse && !(this.counting && this.#counter.left <= 0)) return;
    this.#nextPulse = this.executed + CALLS_PER_PULSE;
    this.#onTick();
  }

  #send(call: Call, pauses: boolean): Pause {
    const harness = this.#harness;
    const { targetFunction } = call;
    this.#beforeCall();
    const position = this.length++;
    this.#calls[position] = call;
    this.executed++;
    if (this.counting && (targetFunction !== WAIT || harness.targetFunctions.length === 0))
      this.#counter.steps++;
    if (targetFunction === WAIT) {
      harness.send(call);
      return Pause.Discovery;
    }
    const sent = outgoing(call);
    const pause = call.reentry
      ? harness.armed(call, () =>
          this.#callGenerator.perform(targetFunction.index, sent, position, this.counting, true),
        )
      : this.#callGenerator.perform(targetFunction.index, sent, position, this.counting, pauses);
    if (pause === Pause.Call) this.#inspect(call);
    return pause;
  }

  /** Looks at how the last call ended. */
  #inspect(call: Call): void {
    const { targetFunction } = call;
    const { oracles, driver } = this.#harness;
    const flow = this.#callGenerator.endingAt(this.length - 1);
    if (flow !== Flow.Success) this.#counter.sample(targetFunction, flow, driver);
    // A call that burns all its gas takes long enough to look up after.
    if (flow === Flow.OutOfGas) this.#nextPulse = 0;
    if (this.counting) this.#observers.get(targetFunction)?.(call, flow);
    oracles.checkCall(targetFunction, flow);
  }

  #keep(discovered: number, approached: number): void {
    const calls = this.sequence();
    if (discovered) this.discoveries.push(calls);
    if (discovered) this.#corpus.add(calls, "coverage", discovered);
    if (approached) this.#corpus.add(calls, "approach", approached);
    if (!discovered && !approached) this.#corpus.add(calls, "magnitude", 0);
  }

  #keepOptima(): void {
    for (const [test, value] of this.#harness.oracles.values.entries()) {
      const best = this.optima.get(test)?.value ?? LEAST_VALUE;
      if (value === undefined || value <= best) continue;
      const calls = this.sequence();
      this.optima.set(test, { value, calls });
      if (calls.length > 0) this.#corpus.add(calls, "optimum", test);
    }
  }
}
