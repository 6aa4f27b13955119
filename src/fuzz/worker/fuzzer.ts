import { type Fit, Fitter } from "../corpus/fit.js";
import { Constructors } from "../coverage/constructors.js";
import { Testbed } from "../harness/harness.js";
import { replay } from "../harness/replay.js";
import { castOf, fromStep, nameOf, toSteps } from "../harness/steps.js";
import { Search } from "../search/search.js";
import { shrinkFinding, type Unshrunk } from "../shrink/shrink-finding.js";
import { Sampler } from "../steering/sampler.js";
import type { Assignment, Line, Order } from "./messages.js";
import { Reporter } from "./progress-reporter.js";

/** Unwinds the search from wherever it is. */
const HALT = new Error("the search is over");

/** How long shrinking may go on once the campaign was told to stop. */
const GRACE_MS = 10_000;

/** One worker's part of a campaign: it searches, shrinks what it finds, and reports. */
export class Fuzzer {
  readonly #assignment: Assignment;
  readonly #line: Line;
  readonly #testbed: Testbed;
  readonly #search: Search;
  readonly #sampler: Sampler;
  readonly #fitter: Fitter;
  readonly #reporter: Reporter;
  #stoppedAt: number | undefined;

  constructor(assignment: Assignment, line: Line) {
    const { target, seed, index, limit } = assignment;
    const constructors = new Constructors();
    // Every worker's deployment is the same, so one is traced.
    const testbed = new Testbed(target, undefined, index === 0 ? constructors.tracer() : undefined);
    const search = new Search(testbed, { seed, stream: index, limit }, () => this.#pulse());
    const sampler = new Sampler(testbed, search);
    this.#assignment = assignment;
    this.#line = line;
    this.#testbed = testbed;
    this.#search = search;
    this.#sampler = sampler;
    this.#fitter = new Fitter(testbed);
    this.#reporter = new Reporter({ line, testbed, search, sampler, constructors });
  }

  run(): void {
    const { oracles, actions, warnings } = this.#testbed;
    const { runner } = this.#search;
    const doubts = this.#fitter.doubtsAbout(this.#assignment.saved);
    const saved = this.#assignment.saved.splice(0).map((steps) => this.#fitter.fit(steps));
    this.#line.send({
      type: "ready",
      tests: oracles.tests,
      actions: actions.map(nameOf),
      cast: castOf(this.#testbed),
      warnings: [...warnings, ...doubts],
      unfit: saved.flatMap((entry) => ("unfit" in entry ? [entry.unfit] : [])),
    });
    try {
      runner.judge();
      for (const entry of saved.splice(0))
        if ("calls" in entry) {
          this.#settle();
          this.#replaySaved(entry);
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
    this.#concludeOptima();
    this.#reporter.report("whole");
  }

  /** Every worker has the saved sequences, so what they cover is neither passed on nor saved again. */
  #replaySaved({ calls, isWhole }: Fit): void {
    if (this.#isStopped() || !this.#hasWork()) return;
    this.#search.adopt(calls, isWhole);
    for (const found of this.#search.takeDiscoveries()) {
      this.#reporter.noteCoverage(found);
      if (this.#assignment.index === 0) this.#reporter.witnessSaved(found);
    }
  }

  /** What these sequences cover or break here is reported as if this worker had found it. */
  #review(): void {
    this.#reporter.report("whole");
    const sequences = this.#line.moreSequences?.() ?? [];
    this.#settle();
    if (sequences.length === 0) throw HALT;
    for (const steps of sequences) {
      const entry = this.#fitter.fit(steps);
      if ("calls" in entry) this.#search.adopt(entry.calls, entry.isWhole);
    }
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
    if (this.#reporter.isDue) this.#reporter.report();
    const { runner, tally } = this.#search;
    if (!runner.counting) return;
    if (tally.left <= 0 && this.#line.moreCalls && !this.#isStopped()) {
      this.#reporter.report();
      tally.allow(this.#line.moreCalls());
    }
    if (tally.left <= 0 || this.#isStopped()) throw HALT;
  }

  /** Deals with what the last round found, and with what other workers have. */
  #settle(): void {
    const { runner } = this.#search;
    for (const calls of this.#search.takeDiscoveries()) {
      this.#reporter.noteCoverage(calls);
      this.#line.send({ type: "discovery", steps: toSteps(calls, this.#testbed) });
    }
    for (let order = this.#line.receive(); order; order = this.#line.receive()) this.#obey(order);
    // Shrinking may break further tests, which this loop then reaches.
    for (const [test, calls] of runner.falsified) {
      if (!this.#testbed.oracles.isOpen(test)) continue;
      // Shrinking takes a while, and the counts shown meanwhile should include the finding's calls.
      this.#reporter.report();
      this.#line.send({ type: "falsified", test, steps: toSteps(calls, this.#testbed) });
      this.#shrink({ test, calls });
      runner.close(test);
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
        if (search.takeDiscoveries().length > 0) this.#reporter.coverageGrew = true;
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
          if ("calls" in entry) this.#replaySaved(entry);
    }
  }

  #concludeOptima(): void {
    const { runner } = this.#search;
    // A trial of the shrinker may reach more, but its sequence would be left unshrunk.
    runner.keepsOptima = false;
    for (const [test, best] of runner.optima) this.#shrink({ test, ...best });
  }

  #shrink(found: Unshrunk): void {
    const testbed = this.#testbed;
    const isLate = (): boolean =>
      this.#isStopped() && performance.now() > (this.#stoppedAt ?? 0) + GRACE_MS;
    const { calls, complete } = shrinkFinding(found, { testbed, search: this.#search, isLate });
    const { test } = found;
    const confirmed = replay(testbed.target, test, toSteps(calls, testbed));
    this.#line.send({ type: "shrunk", test, replay: confirmed, complete });
  }
}
