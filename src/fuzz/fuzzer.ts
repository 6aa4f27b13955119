import { readCoverage } from "../evm/coverage.js";
import type { Call } from "./calls/call.js";
import { Constructors, createsContracts } from "./lines/constructors.js";
import type { Assignment, News, Order } from "./messages.js";
import { Fitter } from "./saved/fit.js";
import { producerOn } from "./search/links.js";
import { Search } from "./search/search.js";
import { Shrinker } from "./search/shrinker.js";
import type { Tally } from "./search/tally.js";
import { Sampler } from "./steering/sampler.js";
import type { Step } from "./step.js";
import { replay } from "./testbed/replay.js";
import { castOf, fromStep, nameOf, toStep } from "./testbed/steps.js";
import { Testbed } from "./testbed/testbed.js";

/** A worker's line to its campaign. `receive` does not wait. */
export type Line = {
  send(news: News): void;
  receive(): Order | undefined;
  /** Waits for a further part of the test limit. 0 ends the search. */
  moreCalls?(): number;
  /** For a worker that does not search: waits for what others have found. None ends its work. */
  moreSequences?(): Step[][];
};

/** Unwinds the search from wherever it is. */
const HALT = new Error("the search is over");

const REPORT_MS = 250;
/** How stale counts of hits, and the nearest approaches, may be. */
const RECOUNT_MS = 2000;
/** How long shrinking may go on once the campaign was told to stop. */
const GRACE_MS = 10_000;

/** One worker's part of a campaign: it searches, shrinks what it finds, and reports. */
export class Fuzzer {
  readonly #assignment: Assignment;
  readonly #line: Line;
  readonly #testbed: Testbed;
  readonly #tally: Tally;
  readonly #search: Search;
  readonly #sampler: Sampler;
  readonly #fitter: Fitter;
  readonly #constructors = new Constructors();
  readonly #hasFactory: boolean;
  readonly #offered = new Map<number, bigint>();
  #nextReport = 0;
  #nextRecount = 0;
  #savedWitnesses = 0;
  #coverageGrew = true;
  #stoppedAt: number | undefined;

  constructor(assignment: Assignment, line: Line) {
    const { target, seed, index, limit } = assignment;
    this.#assignment = assignment;
    this.#line = line;
    // Every worker's deployment is the same, so one is traced.
    this.#testbed = new Testbed(
      target,
      undefined,
      index === 0 ? this.#constructors.tracer() : undefined,
    );
    this.#hasFactory = [...this.#testbed.codes.values()].some(createsContracts);
    this.#search = new Search(this.#testbed, { seed, stream: index, limit }, () => this.#pulse());
    this.#tally = this.#search.tally;
    this.#sampler = new Sampler(this.#testbed, this.#search);
    this.#fitter = new Fitter(this.#testbed);
  }

  run(): void {
    const { oracles, actions, warnings } = this.#testbed;
    const { runner } = this.#search;
    const saved = this.#assignment.saved.splice(0).map((steps) => this.#fitter.fit(steps));
    this.#line.send({
      type: "ready",
      tests: oracles.tests,
      actions: actions.map(nameOf),
      cast: castOf(this.#testbed),
      warnings,
      unfit: saved.flatMap((entry) => ("unfit" in entry ? [entry.unfit] : [])),
    });
    try {
      runner.judge();
      for (const entry of saved.splice(0))
        if ("calls" in entry) {
          this.#settle();
          this.#replaySaved(entry.calls);
        }
      for (this.#settle(); this.#hasWork(); this.#settle()) {
        if (this.#line.moreSequences) this.#review();
        else this.#search.round();
        this.#sampler.callViews();
      }
    } catch (error) {
      if (error !== HALT) throw error;
    }
    this.#settle();
    for (const [test, { value, calls }] of [...runner.optima]) this.#shrink(test, calls, value);
    this.#nextRecount = 0;
    this.#report();
  }

  /** Every worker has the saved sequences, so what they cover is neither passed on nor saved again. */
  #replaySaved(calls: Call[]): void {
    if (this.#isStopped() || !this.#hasWork()) return;
    this.#search.adopt(calls);
    for (const found of this.#search.takeDiscoveries()) {
      this.#noteCoverage(found);
      if (this.#assignment.index === 0) this.#witness([[-++this.#savedWitnesses, found]]);
    }
  }

  /** What these sequences cover or break here is reported as if this worker had found it. */
  #review(): void {
    this.#nextRecount = 0;
    this.#report();
    const sequences = this.#line.moreSequences?.() ?? [];
    this.#settle();
    if (sequences.length === 0) throw HALT;
    for (const steps of sequences) {
      const entry = this.#fitter.fit(steps);
      if ("calls" in entry) this.#search.adopt(entry.calls);
    }
  }

  /** The engine keeps no coverage of init code, so a call that may create is run again, traced. */
  #noteCoverage(calls: readonly Call[]): void {
    this.#coverageGrew = true;
    if (!this.#hasFactory) return;
    const testbed = this.#testbed;
    const { runner } = this.#search;
    runner.uncounted(() => {
      runner.restart();
      for (const [index, call] of calls.entries()) {
        const tracer = index === calls.length - 1 ? this.#constructors.tracer() : undefined;
        testbed.evm.traced(tracer, () => testbed.send(call));
      }
      runner.restart();
    });
  }

  #hasWork(): boolean {
    const { oracles } = this.#testbed;
    return oracles.tests.length === 0 || oracles.tests.some((_, test) => oracles.isOpen(test));
  }

  #isStopped(): boolean {
    if (Atomics.load(this.#assignment.stop, 0) === 0) return false;
    this.#stoppedAt ??= performance.now();
    return true;
  }

  #pulse(): void {
    if (performance.now() >= this.#nextReport) this.#report();
    if (!this.#search.runner.counting) return;
    if (this.#tally.left <= 0 && this.#line.moreCalls && !this.#isStopped()) {
      this.#report();
      this.#tally.allow(this.#line.moreCalls());
    }
    if (this.#tally.left <= 0 || this.#isStopped()) throw HALT;
  }

  /** Deals with what the last round found, and with what other workers have. */
  #settle(): void {
    const { runner } = this.#search;
    for (const calls of this.#search.takeDiscoveries()) {
      this.#noteCoverage(calls);
      this.#line.send({ type: "discovery", steps: this.#steps(calls) });
    }
    for (let order = this.#line.receive(); order; order = this.#line.receive()) this.#obey(order);
    // Shrinking may break further tests, which this loop then reaches.
    for (const [test, calls] of runner.falsified) {
      if (!this.#testbed.oracles.isOpen(test)) continue;
      this.#line.send({ type: "falsified", test, steps: this.#steps(calls) });
      this.#shrink(test, calls);
      this.#search.runner.close(test);
      if (this.#testbed.target.config.stopOnFail) Atomics.store(this.#assignment.stop, 0, 1);
    }
  }

  #obey(order: Order): void {
    const search = this.#search;
    switch (order.type) {
      case "close":
        search.runner.close(order.test);
        break;
      case "adopt":
        if (this.#isStopped()) break;
        search.adopt(order.steps.flatMap((step) => fromStep(step, this.#testbed) ?? []));
        // What another worker found is known to all, and is not passed on again.
        if (search.takeDiscoveries().length > 0) this.#coverageGrew = true;
        break;
      case "inject":
        search.injector.add(order.id, order.patterns);
        break;
      case "clear":
        search.injector.clear();
        break;
      case "sample":
        this.#sampler.choose(order.functions);
        break;
      case "reload":
        for (const entry of order.saved.map((steps) => this.#fitter.fit(steps)))
          if ("calls" in entry) this.#replaySaved(entry.calls);
    }
  }

  /** With `value`, the test is an optimization target that has to reach it. */
  #shrink(test: number, calls: readonly Call[], value?: bigint): void {
    const { oracles, target } = this.#testbed;
    const { runner, mutator } = this.#search;
    const fails = (): boolean =>
      value === undefined
        ? oracles.broken.includes(test)
        : (oracles.values[test] ?? value - 1n) >= value;
    let trials = 0;
    const trial = (candidate: readonly Call[]): readonly Call[] | undefined => {
      trials++;
      runner.restart();
      for (const [index, call] of candidate.entries()) {
        runner.step(call);
        if (fails()) return candidate.slice(0, index + 1);
      }
      return undefined;
    };
    const isLate = (): boolean =>
      this.#isStopped() && performance.now() > (this.#stoppedAt ?? 0) + GRACE_MS;
    const mayGoOn = (): boolean => trials < target.config.shrinkLimit && !isLate();
    const mutate = (call: Call, before: readonly Call[]): Call => {
      this.#search.adopt(before);
      return mutator.call(call);
    };
    const shrunk = runner.uncounted(() =>
      new Shrinker(calls, {
        trial,
        limits: target.config,
        produce: producerOn(this.#testbed),
        mayGoOn,
        mutate,
      }).shrink(),
    );
    const complete = shrunk.length === 0 || mayGoOn();
    this.#line.send({
      type: "shrunk",
      test,
      replay: replay(target, test, this.#steps(shrunk)),
      complete,
    });
  }

  #steps(calls: readonly Call[]): Step[] {
    return calls.map((call) => toStep(call, this.#testbed));
  }

  #witness(kept: [key: number, calls: readonly Call[]][]): void {
    const sequences = kept.map(([key, calls]): [number, Step[]] => [key, this.#steps(calls)]);
    if (sequences.length > 0) this.#line.send({ type: "witnesses", sequences });
  }

  /** This worker may not live to shrink its best sequences, so it hands them over as it goes. */
  #offerOptima(): void {
    for (const [test, { value, calls }] of this.#search.runner.optima) {
      if (this.#offered.get(test) === value) continue;
      this.#offered.set(test, value);
      this.#line.send({ type: "optimum", test, value, steps: this.#steps(calls) });
    }
  }

  #report(): void {
    if (this.#line.moreCalls) this.#offerOptima();
    const { evm, oracles } = this.#testbed;
    const { corpus, injector } = this.#search;
    const recounts = performance.now() >= this.#nextRecount;
    if (recounts) {
      this.#witness([...corpus.approaches].map(([key, { calls }]) => [key, calls]));
      corpus.approaches.clear();
      this.#nextRecount = performance.now() + RECOUNT_MS;
    }
    const optima = new Map(
      [...this.#search.runner.optima].map(([test, { value }]) => [test, value]),
    );
    const progress = {
      ...this.#tally.counts(),
      optima,
      corpusSize: corpus.size,
      coverage: this.#coverageGrew || recounts ? readCoverage(evm.core) : undefined,
      constructors: this.#constructors.take(),
      unchecked: [...oracles.unchecked],
      ignoredAsserts: [...oracles.ignoredAsserts].map(({ index }) => index),
      injections: injector.takeCounts(),
      samples: this.#sampler.counts(),
    };
    this.#line.send({ type: "progress", progress });
    this.#coverageGrew = false;
    this.#nextReport = performance.now() + REPORT_MS;
  }
}
