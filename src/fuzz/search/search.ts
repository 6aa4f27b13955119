import { hitsOf } from "../../evm/coverage.js";
import { type Action, type Call, WAIT } from "../calls/call.js";
import { constantsOf } from "../calls/constants.js";
import { Dictionary } from "../calls/dictionary.js";
import { Generator } from "../calls/generator.js";
import { Mutator } from "../calls/mutator.js";
import type { Random } from "../calls/random.js";
import { sourcesOf } from "../target.js";
import type { Testbed } from "../testbed/testbed.js";
import { Corpus, type Entry } from "./corpus.js";
import { Dependencies } from "./dependencies.js";
import { type Pulse, Runner } from "./runner.js";
import { Solver } from "./solver.js";
import type { Tally } from "./tally.js";
import { trim } from "./trimming.js";

// A probe costs some twenty calls. The solver gets a large share of a short campaign, a small share
// of a long one, and more whenever coverage grows. All budgets are in calls, so a seed repeats.
const PROBES_PER_ROOT_OF_CALLS = 20;
const PROBES_PER_DISCOVERY = 60;
const TRIMMING_SHARE = 0.1;
const FREE_TRIMMING = 20_000;

/** One worker's search: each round makes and runs a sequence, or a few related ones. */
export class Search {
  readonly corpus: Corpus;
  readonly runner: Runner;
  readonly mutator: Mutator;
  readonly #testbed: Testbed;
  readonly #tally: Tally;
  readonly #random: Random;
  readonly #generator: Generator;
  readonly #solver: Solver;
  readonly #dependencies = new Dependencies();
  /** Each action as many times as it weighs. */
  readonly #everything: Action[];
  readonly #seqLen: number;
  /** What the present sequence chooses from. */
  #menu: Action[];
  #discoveries = 0;
  #trimmed = 0;

  constructor(testbed: Testbed, tally: Tally, random: Random, pulse: Pulse) {
    const { actions, senders, codes, driver, evm, target } = testbed;
    const { config } = target;
    const dictionary = new Dictionary(
      {
        constants: constantsOf([...codes.values()], sourcesOf(target.build)),
        addresses: [...senders, ...senders, config.deployer, "0", ...codes.keys()].map(BigInt),
        memory: driver.ints,
        historyStart: driver.historyEnd(),
      },
      random,
    );
    this.#testbed = testbed;
    this.#tally = tally;
    this.#random = random;
    this.#seqLen = config.seqLen;
    this.#everything =
      actions.length > 0
        ? actions.flatMap((action) => new Array(action.weight).fill(action))
        : [WAIT];
    this.#menu = this.#everything;
    this.corpus = new Corpus(random, (probe) => hitsOf(evm.core, probe));
    this.runner = new Runner({ testbed, corpus: this.corpus, dictionary, tally }, pulse);
    this.#generator = new Generator(
      { config, senders: senders.length, actions },
      dictionary,
      random,
    );
    this.mutator = new Mutator(this.#generator, random, config);
    this.#solver = new Solver({ testbed, runner: this.runner, corpus: this.corpus, random });
  }

  /** The sequences with new coverage since the last time. */
  takeDiscoveries(): Call[][] {
    this.#discoveries += this.runner.discoveries.length;
    return this.runner.discoveries.splice(0);
  }

  /** Runs a sequence from elsewhere. It joins the corpus as far as it does anything new. */
  adopt(calls: readonly Call[]): void {
    this.runner.uncounted(() => {
      this.runner.restart();
      for (const call of calls) this.runner.step(call);
    });
  }

  round(): void {
    const random = this.#random;
    this.#chooseMenu();
    this.#generator.startSequence();
    const allowance =
      PROBES_PER_ROOT_OF_CALLS * Math.sqrt(this.#tally.calls) +
      PROBES_PER_DISCOVERY * this.#discoveries;
    if (this.#solver.probes < Math.min(allowance, this.#tally.calls / 2)) {
      this.#solve();
      return;
    }
    const entry = random.chance(70) ? this.corpus.pick() : undefined;
    this.runner.restart();
    if (!entry) this.#extend(this.#seqLen);
    else if (entry.calls.length < this.#seqLen && random.chance(45)) this.#branchOut(entry);
    else {
      const other = this.corpus.pick() ?? entry;
      this.#run(
        this.mutator.sequence(entry.calls, other.calls, () => this.#nextCall()),
        this.#seqLen,
      );
      this.#extend(this.#seqLen);
    }
  }

  /** Leaving functions out lets a sequence get far in a direction that they would undo. */
  #chooseMenu(): void {
    const random = this.#random;
    const { actions } = this.#testbed;
    this.#menu = this.#everything;
    if (actions.length < 2 || random.chance(60)) return;
    const size = 1 + random.scaled(actions.length);
    this.#menu = Array.from({ length: size }, () => random.pick(this.#everything));
  }

  #nextCall(): Call {
    const random = this.#random;
    const { last } = this.runner;
    const roll = random.below(100);
    if (last && roll < 5) return last;
    const followers = last && roll < 20 ? this.#dependencies.followersOf(last.action) : this.#menu;
    const action = random.pick(followers.length > 0 ? followers : this.#menu);
    const notable = roll >= 82 ? this.corpus.notable(action.index) : undefined;
    if (!notable) return this.#generator.call(action);
    return roll >= 90 ? notable : this.mutator.call(notable);
  }

  #run(calls: readonly Call[], most: number): void {
    for (let index = 0; index < calls.length && index < most; index++)
      this.runner.step(calls[index] as Call);
  }

  #extend(length: number): void {
    while (this.runner.length < length) this.runner.step(this.#nextCall());
  }

  /** Many short continuations of one entry, each from the state that it leaves. */
  #branchOut({ calls }: Entry): void {
    const { runner } = this;
    this.#run(calls, calls.length - Number(this.#random.chance(25)));
    const mark = runner.mark();
    for (const end = runner.executed + this.#seqLen; runner.executed < end; runner.back(mark)) {
      this.#extend(Math.min(this.#seqLen, mark.length + 1 + this.#random.scaled(16)));
    }
  }

  /** Solves the last call of a new entry, or else some call in some state. */
  #solve(): void {
    const { runner, corpus } = this;
    const random = this.#random;
    let entry = random.chance(75) ? corpus.unexamined.pop() : undefined;
    while (entry?.outdone) entry = corpus.unexamined.pop();
    if (entry) {
      this.#examine(entry);
      return;
    }
    runner.restart();
    this.#run(corpus.pick()?.calls ?? [], this.#seqLen - 1);
    if (random.chance(30))
      this.#extend(Math.min(this.#seqLen - 1, runner.length + random.scaled(8)));
    this.#solver.solve(this.#nextCall());
  }

  #examine(entry: Entry): void {
    const { runner } = this;
    const mayTrim = this.#trimmed < FREE_TRIMMING + TRIMMING_SHARE * this.#tally.calls;
    if (mayTrim && entry.merit !== "optimum" && entry.calls.length > 1) {
      const before = runner.executed;
      trim(entry, runner);
      this.#trimmed += runner.executed - before;
    }
    const calls = entry.calls.slice(0, this.#seqLen);
    const last = calls.at(-1) as Call;
    runner.restart();
    this.#run(calls, calls.length - 1);
    const mark = runner.mark();
    this.#testbed.evm.traced(this.#dependencies.tracer(last.action), () =>
      this.#testbed.send(last),
    );
    runner.back(mark);
    this.#solver.solve(last);
  }
}
