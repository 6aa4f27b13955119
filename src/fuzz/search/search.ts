import {
  type CallGenerator,
  LONGEST_SEQUENCE,
  type RawCall,
} from "../../evm/fuzz-loop/call-generator.js";
import { readProbeHits } from "../../evm/fuzz-loop/coverage.js";
import { Corpus, type CorpusEntry } from "../corpus/corpus.js";
import { type Call, type TargetFunction, WAIT } from "../generation/call.js";
import { extractConstants } from "../generation/constants.js";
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
import { trim } from "./trimming.js";

/** An entry is branched out from until it has been picked this often, and seldom after that. */
const FRESH_PICKS = 200;
const MAX_SEED_CALLS = 32;
/** The percentage of rounds that go to injected sequences. Their runs are short. */
const INJECTED_SHARE = 70;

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
  /** The index of each target function, as many times as it weighs. */
  readonly #everything: number[];
  readonly #seqLen: number;
  /** What the present sequence chooses from. */
  #weighted: number[] = [];

  constructor(
    harness: Harness,
    { seed, stream, limit }: { seed: number; stream: number; limit: number },
    onTick: OnTick,
  ) {
    const { targetFunctions, senders, codes, driver, evm, target, oracles } = harness;
    const { config } = target;
    const constants = extractConstants([...codes.values()], target.build);
    const addresses = [config.deployer, ...codes.keys()];
    const dictionary = {
      driver,
      config,
      targetFunctions,
      senders,
      addresses,
      constants,
      panics: oracles.panics,
      pausesOnRevert: oracles.judgesReverts,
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
    this.#everything = targetFunctions.flatMap(({ index, weight }) =>
      new Array(weight).fill(index),
    );
    this.counter = new CallCounter(targetFunctions.length, limit, callGenerator);
    this.corpus = new Corpus(random, (probe) => readProbeHits(evm.core, probe));
    this.runner = new CallRunner(
      { harness, callGenerator, corpus: this.corpus, counter: this.counter },
      onTick,
    );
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
      // A stateless test that ran after another call could fail for no fault of its own.
      this.#run(calls, this.#harness.target.suite?.stateless ? 1 : LONGEST_SEQUENCE);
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
    if (this.#budget.maySolve()) {
      this.#solve();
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

  /** A bug may need one sender, no time to pass, or no call of the functions that undo progress. */
  #chooseGenerationOptions(): void {
    const random = this.random;
    const { length } = this.#harness.targetFunctions;
    this.#weighted = this.#everything;
    if (length > 1 && random.chance(40)) {
      this.#weighted = [];
      for (let left = 1 + random.scaled(length); left > 0; left--)
        this.#weighted.push(random.pick(this.#everything));
    }
    this.#callGenerator.setGenerationOptions(
      this.#weighted,
      random.pick([0, 20, 50, 90]),
      random.pick([20, 100, 100]),
    );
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
    if (this.#weighted.length === 0) return this.generator.pause();
    const targetFunction = this.random.pick(this.#weighted);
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
    else while (this.runner.length < length) this.runner.step(this.generator.pause());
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
    if (entry.keepReason === "coverage" && last.targetFunction !== WAIT)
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
