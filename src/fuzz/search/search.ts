import {
  type CallGenerator,
  LONGEST_SEQUENCE,
  type RawCall,
} from "../../evm/fuzz-loop/call-generator.js";
import { readProbeHits } from "../../evm/fuzz-loop/coverage.js";
import { Corpus, type CorpusEntry } from "../corpus/corpus.js";
import { type Call, type TargetFunction, WAIT } from "../generation/call.js";
import type { Generator } from "../generation/generator.js";
import type { Mutator } from "../generation/mutator.js";
import type { Random } from "../generation/random.js";
import { createValueSources } from "../generation/value-sources.js";
import { Injector } from "../steering/injector.js";
import type { Harness } from "../targets/harness.js";
import { Budget } from "./budget.js";
import { CallCounter } from "./call-counter.js";
import { ComparisonSolver } from "./comparison-solver.js";
import { Dependencies } from "./dependencies.js";
import { CallRunner, type OnTick } from "./runner.js";
import { runStateless, type StatelessLimits, type StatelessResult } from "./stateless.js";
import { trim } from "./trimming.js";

/** An entry is branched out from until it has been picked this often, and seldom after that. */
const FRESH_PICKS = 200;
const MAX_SEED_CALLS = 32;
/** The percentage of rounds that go to injected sequences. Their runs are short. */
const INJECTED_SHARE = 70;

/** The part of the calls that goes to stateless tests on random inputs, beside sequences and without. */
const STATELESS_SHARE = 0.2;
const SHARE_IF_ALONE = 0.5;
const STATELESS_TURN = 32;

/** The index of each, as many times as it weighs. */
function weigh(targetFunctions: TargetFunction[]): number[] {
  return targetFunctions.flatMap(({ index, weight }) => new Array<number>(weight).fill(index));
}

/** One worker's search: each round makes and runs a sequence, or a few related ones. */
export class Search {
  readonly corpus: Corpus;
  readonly runner: CallRunner;
  readonly mutator: Mutator;
  readonly counter: CallCounter;
  readonly injector: Injector;
  readonly random: Random;
  readonly generator: Generator;
  readonly #harness: Harness;
  readonly #callGenerator: CallGenerator;
  readonly #solver: ComparisonSolver;
  readonly #budget: Budget;
  readonly #dependencies = new Dependencies();
  /** By target function, the last calls of entries: known ways past its checks. */
  readonly #seedCalls: Call[][];
  /** The target functions that can be called from the start, and their indexes by weight. */
  readonly #deployed: TargetFunction[];
  readonly #everything: number[];
  /** Those that the search has yet to call once. */
  readonly #uncalled: TargetFunction[];
  #statelessSteps = 0;
  #statelessTurn = 0;
  readonly #seqLen: number;
  /** What the present sequence chooses from: of the deployed contracts, and with those it has created. */
  #chosen: number[] = [];
  #weighted: number[] = [];

  constructor(
    harness: Harness,
    { seed, stream, limit }: { seed: number; stream: number; limit: number },
    onTick: OnTick,
  ) {
    const { targetFunctions, senders, deployments, driver, evm, target, oracles } = harness;
    const { config } = target;
    const addresses = [
      config.deployer,
      ...deployments.codes.keys(),
      ...harness.cheats.labels().keys(),
    ];
    const dictionary = {
      driver,
      config,
      targetFunctions,
      senders,
      addresses,
      constants: harness.constants,
      forbidden: harness.listForbidden(),
      panics: oracles.watches.panics,
      pausesOnRevert: oracles.watches.reverts,
      pausesOnCreation: harness.created.areCalled,
    };
    const { random, callGenerator, generator, mutator } = createValueSources(
      dictionary,
      seed,
      stream,
    );
    this.#harness = harness;
    this.random = random;
    this.#callGenerator = callGenerator;
    this.generator = generator;
    this.mutator = mutator;
    this.#seqLen = config.seqLen;
    this.#seedCalls = targetFunctions.map(() => []);
    this.#deployed = targetFunctions.filter((one) => !one.isCreated && !one.isStateless);
    this.#everything = weigh(this.#deployed);
    this.#uncalled = [...this.#deployed];
    this.counter = new CallCounter(targetFunctions.length, limit, callGenerator);
    this.corpus = new Corpus(random, (probe) => readProbeHits(evm.core, probe));
    this.runner = new CallRunner(
      { harness, callGenerator, generator, corpus: this.corpus, counter: this.counter },
      onTick,
    );
    this.#chosen = this.#everything;
    this.#applyWeights();
    this.runner.onCreatedChange = () => this.#applyWeights();
    this.#solver = new ComparisonSolver({
      harness,
      runner: this.runner,
      corpus: this.corpus,
      random,
    });
    this.#budget = new Budget(this.runner, this.counter);
    this.injector = new Injector({
      harness,
      runner: this.runner,
      generator,
      random,
      recall: (most) => this.#run(this.corpus.pick()?.calls ?? [], most),
      generateAndRun: (count) => this.#extend(this.runner.length + count),
    });
  }

  /** The sequences with new coverage since the last time. */
  takeDiscoveries(): Call[][] {
    const discoveries = this.runner.discoveries.splice(0);
    for (const calls of discoveries) this.#remember(calls.at(-1) as Call);
    return discoveries;
  }

  /** Runs a sequence from elsewhere. It joins the corpus as far as it does anything new. */
  adopt(calls: readonly Call[], isWhole = calls.length >= this.#seqLen): void {
    this.runner.uncounted(() => {
      this.runner.restart();
      this.#run(calls, LONGEST_SEQUENCE);
      if (isWhole) this.runner.end();
    });
  }

  round(): void {
    const random = this.random;
    this.#chooseGenerationOptions();
    if (!this.injector.isIdle && random.chance(INJECTED_SHARE)) {
      this.injector.round();
      return;
    }
    if (this.#tryStateless() || this.#callEachOnce()) return;
    if (this.#budget.maySolve()) {
      const before = this.counter.steps;
      this.#solve();
      this.#budget.solving += this.counter.steps - before;
      this.#budget.discoveries += this.runner.discoveries.length;
      return;
    }
    const entry = random.chance(65) ? this.corpus.pick() : undefined;
    this.runner.restart();
    if (
      entry &&
      entry.calls.length < this.#seqLen &&
      random.chance(entry.picks < FRESH_PICKS ? 50 : 5)
    ) {
      this.#branchOut(entry);
      return;
    }
    if (entry) {
      const other = this.corpus.pick() ?? entry;
      const calls = random.chance(30)
        ? entry.calls
        : this.mutator.sequence(entry.calls, other.calls, () => this.#someCall());
      this.#run(calls, this.#seqLen);
    }
    this.#extend(this.#seqLen);
  }

  /** `mostProbes` bounds the inputs that the solver adds to the random ones. */
  runStateless(
    targetFunction: TargetFunction,
    limits: StatelessLimits,
    mostProbes = 0,
  ): StatelessResult {
    const { runner, generator } = this;
    const lastProbe = runner.probes + mostProbes;
    const solve = (): void => {
      if (runner.probes < lastProbe && this.#budget.maySolve()) this.#solve();
    };
    return runStateless(
      { harness: this.#harness, runner, generator, solve },
      targetFunction,
      limits,
    );
  }

  /** Stateless tests take turns with the sequences. Their corpus is mutated and solved like the rest. */
  #tryStateless(): boolean {
    const share = this.#deployed.length > 0 ? STATELESS_SHARE : SHARE_IF_ALONE;
    if (this.#statelessSteps > share * this.counter.steps) return false;
    const open = this.#listOpenStateless();
    const targetFunction = open[this.#statelessTurn++ % open.length];
    if (!targetFunction) return false;
    const before = this.counter.steps;
    // Each is called once before any has a longer turn.
    const runs = this.#statelessTurn <= open.length ? 1 : STATELESS_TURN;
    this.runStateless(targetFunction, { runs, maxRejects: runs });
    if (runs > 1) this.#statelessSteps += this.counter.steps - before;
    return true;
  }

  #listOpenStateless(): TargetFunction[] {
    const { targetFunctions, oracles } = this.#harness;
    return oracles.tests.infos.flatMap(({ kind, targetFunction = -1 }, test) =>
      kind === "stateless" && oracles.tests.isOpen(test)
        ? (targetFunctions[targetFunction] ?? [])
        : [],
    );
  }

  /** So that even a short campaign leaves no test uncalled. */
  #callEachOnce(): boolean {
    const calls = this.#uncalled.splice(0, this.#seqLen).map((one) => this.generator.call(one));
    if (calls.length === 0) return false;
    this.runner.restart();
    this.#run(calls, calls.length);
    this.#extend(this.#seqLen);
    return true;
  }

  /** A bug may need one sender, no time to pass, or no call of the functions that undo progress. */
  #chooseGenerationOptions(): void {
    const random = this.random;
    const { length } = this.#deployed;
    this.#chosen = this.#everything;
    // `afterInvariant` may check that every function was called, which a chosen few would fail.
    if (length > 1 && random.chance(40) && !this.#harness.oracles.evaluator.isForEnd()) {
      this.#chosen = [];
      for (let left = 1 + random.scaled(length); left > 0; left--)
        this.#chosen.push(random.pick(this.#everything));
    }
    this.#applyWeights();
    const senderCount = random.pick(this.#harness.senderRanges);
    this.#callGenerator.setOptions(
      random.pick([0, 20, 50, 90]),
      random.pick([20, 100, 100]),
      senderCount,
    );
  }

  #applyWeights(): void {
    const created = weigh(this.#harness.created.listFunctions());
    this.#weighted = created.length > 0 ? [...this.#chosen, ...created] : this.#chosen;
    this.#callGenerator.setWeights(this.#weighted);
  }

  #remember(call: Call): void {
    const { targetFunction } = call;
    if (targetFunction === WAIT) return;
    this.#seedCalls[targetFunction.index] = [
      ...(this.#seedCalls[targetFunction.index] ?? []).slice(1 - MAX_SEED_CALLS),
      call,
    ];
    if (this.generator.isMadeByCore(targetFunction))
      this.#callGenerator.remember(targetFunction.index, call);
  }

  /** One of the function's seed calls, as it is or changed, in `share` percent of cases. */
  #recall(targetFunction: number, share: number): Call | undefined {
    const random = this.random;
    const calls = this.#seedCalls[targetFunction] as Call[];
    if (calls.length === 0 || !random.chance(share)) return undefined;
    const call = calls[calls.length - 1 - random.scaled(calls.length)] as Call;
    return random.chance(50) ? call : this.mutator.call(call);
  }

  #someCall(): Call {
    const choices = this.#weighted.length > 0 ? this.#weighted : weigh(this.#listOpenStateless());
    if (choices.length === 0) return this.generator.pause();
    const targetFunction = this.random.pick(choices);
    return (
      this.#recall(targetFunction, 25) ??
      this.generator.call(this.#harness.targetFunctions[targetFunction] as TargetFunction)
    );
  }

  readonly #complete = (draft: RawCall): Call =>
    this.#recall(draft.targetFunction, 20) ?? this.generator.complete(draft);

  #run(calls: readonly Call[], most: number): void {
    for (let index = 0; index < calls.length && index < most; index++)
      this.runner.step(calls[index] as Call);
  }

  #extend(length: number): void {
    if (this.#weighted.length > 0) this.runner.extend(length, this.#complete);
    else while (this.runner.length < length) this.runner.step(this.#someCall());
    if (length >= this.#seqLen) this.runner.end();
  }

  /** Many short continuations of one entry, each from the state that it leaves. */
  #branchOut({ calls }: CorpusEntry): void {
    const { runner } = this;
    this.#run(calls, calls.length - Number(this.random.chance(25)));
    const mark = runner.mark();
    for (const end = runner.executed + this.#seqLen; runner.executed < end; runner.back(mark)) {
      this.#extend(Math.min(this.#seqLen, mark.length + 1 + this.random.scaled(16)));
    }
  }

  /** Solves the last call of a new entry, or else some call in some state. */
  #solve(): void {
    const { runner, corpus } = this;
    const random = this.random;
    const entry = corpus.takeUnexamined();
    if (entry) {
      this.#examine(entry);
      return;
    }
    runner.restart();
    const calls = corpus.pick()?.calls.slice(0, this.#seqLen) ?? [];
    const last = calls.at(-1);
    if (last && last.targetFunction !== WAIT && random.chance(50)) {
      // From other arguments, the same checks may give way.
      this.#run(calls, calls.length - 1);
      this.#solver.solve(
        random.chance(50) ? this.mutator.call(last) : this.generator.call(last.targetFunction),
      );
      return;
    }
    this.#run(calls, this.#seqLen - 1);
    if (random.chance(30))
      this.#extend(Math.min(this.#seqLen - 1, runner.length + random.scaled(8)));
    this.#solver.solve(this.#someCall());
  }

  #examine(entry: CorpusEntry): void {
    const { runner } = this;
    const allowance = this.#budget.trimming();
    if (
      allowance > entry.calls.length &&
      entry.keepReason !== "optimum" &&
      entry.calls.length > 1
    ) {
      const before = runner.executed;
      trim(entry, runner, allowance);
      this.#budget.trimmed += runner.executed - before;
    }
    const calls = entry.calls.slice(0, this.#seqLen);
    const last = calls.at(-1) as Call;
    runner.restart();
    this.#run(calls, calls.length - 1);
    if (entry.keepReason === "coverage" && this.#deployed.includes(last.targetFunction))
      this.#learnDependencies(last);
    this.#solver.solve(last, entry.keepReason === "coverage" ? "thoroughly" : "briefly");
  }

  #learnDependencies(call: Call): void {
    const { evm } = this.#harness;
    const before = evm.checkpoint();
    evm.traced(this.#dependencies.tracer(call.targetFunction), () => this.#harness.send(call));
    evm.restore(before);
    for (const [writer, readers] of this.#dependencies.followers()) {
      this.#callGenerator.setFollowers(
        writer.index,
        readers.map(({ index }) => index),
      );
    }
  }
}
