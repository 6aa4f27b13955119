// The worker's side of a suite. An engine has one source of state, so when a test asks for a fork,
// everything is run again from the constructor with that fork underneath.

import type { ForkBlock } from "../cheatcodes/state.js";
import type { Evm } from "../evm/evm.js";
import type { Hex } from "../primitives/bytes.js";
import { CupelError } from "../primitives/errors.js";
import type { Answer, Question } from "../state/state-request.js";
import { sourceOf } from "../state/state-request.js";
import { keptState } from "./kept-state.js";
import type { Fork, Outcome, PlannedTest, Request, Suite, SuiteOutcome } from "./messages.js";
import { Stage } from "./test-deployment.js";
import { Performance } from "./test-runner.js";

type Ask = (request: Request) => unknown;

class ForkNeeded extends Error {
  readonly fork: Fork;

  constructor(fork: Fork) {
    super("the engine is not on that fork");
    this.fork = fork;
  }
}

export class SuiteRunner {
  readonly #evm: Evm;
  readonly #suite: Suite;
  readonly #ask: Ask;
  readonly #codes = new Map<string, Hex>();
  /** What the present engine has been told of its fork. */
  #read: [Question, Answer][] = [];
  #current: { on: Fork | undefined; performance: Performance } | undefined;

  constructor(evm: Evm, suite: Suite, ask: Ask) {
    this.#evm = evm;
    this.#suite = suite;
    this.#ask = ask;
  }

  run(): SuiteOutcome {
    const { tests, chain, keepsState } = this.#suite;
    let performance: Performance;
    try {
      performance = this.#on(chain, (ready) => ready);
    } catch (error) {
      if (keepsState) throw error;
      return { outcomes: tests.map((test) => unrunnable(test, error)), state: undefined };
    }
    const { obstacle, stage } = performance;
    if (obstacle) return { outcomes: [obstacle], state: undefined };

    const base = this.#current?.on;
    const state = keepsState ? keptState(stage, base, this.#read) : undefined;
    const outcomes = tests.map((test) => {
      this.#ask({ about: "start", test: test.item.name });
      try {
        return this.#on(base, (ready) => ready.obstacle ?? ready.test(test));
      } catch (error) {
        return unrunnable(test, error);
      }
    });
    return { outcomes, state };
  }

  #on<Result>(
    fork: Fork | undefined,
    work: (ready: Performance) => Result,
    isRetry = false,
  ): Result {
    try {
      if (!this.#current || this.#current.on?.id !== fork?.id) {
        this.#current = undefined;
        this.#current = { on: fork, performance: new Performance(this.#stage(fork), this.#suite) };
      }
      return work(this.#current.performance);
    } catch (error) {
      if (!(error instanceof ForkNeeded)) throw error;
      if (!isRetry) return this.#on(error.fork, work, true);
      const message = "The test forks another block each time that it runs. Give it a fixed one.";
      throw new CupelError("UNSUPPORTED", message);
    }
  }

  #stage(on: Fork | undefined): Stage {
    const read: [Question, Answer][] = [];
    this.#read = read;
    const source =
      on &&
      sourceOf((question) => {
        const answer = this.#ask({ about: "state", fork: on.id, question }) as Answer;
        if (this.#suite.keepsState) read.push([question, answer]);
        return answer;
      });
    const fork = (endpoint: string, block?: bigint): ForkBlock => {
      const wanted = this.#ask({ about: "fork", endpoint, block }) as Fork;
      if (wanted.id !== on?.id) throw new ForkNeeded(wanted);
      return wanted.environment;
    };
    const code = (name: string, kind: "creation" | "runtime"): Hex => {
      const key = `${kind} ${name}`;
      const hex = this.#codes.get(key) ?? (this.#ask({ about: "code", name, kind }) as Hex);
      this.#codes.set(key, hex);
      return hex;
    };
    return new Stage(this.#evm, this.#suite, { on, source, fork, code });
  }
}

function unrunnable({ item }: PlannedTest, error: unknown): Outcome {
  if (!(error instanceof CupelError) || error.code === "CANCELLED") throw error;
  return { item, status: "error", reason: error.message, logs: [] };
}
