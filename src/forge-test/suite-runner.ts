// The worker's side of a suite. An engine has one source of state, so when a test asks for a fork,
// everything is run again from the constructor with that fork underneath.

import type { ForkBlock } from "../cheatcodes/state.js";
import type { Evm } from "../evm/evm.js";
import type { Hex } from "../primitives/bytes.js";
import { CupelError } from "../primitives/errors.js";
import type { StateRequest, StateValue } from "../state/state-request.js";
import { toStateSource } from "../state/state-request.js";
import type { TestFork } from "./forks.js";
import { keptState } from "./kept-state.js";
import type { PlannedTest, SuiteOutcome, TestOutcome, TestRequest, TestSuite } from "./messages.js";
import { TestDeployment } from "./test-deployment.js";
import { TestRunner } from "./test-runner.js";

type Ask = (request: TestRequest) => unknown;

class ForkNeeded extends Error {
  readonly fork: TestFork;

  constructor(fork: TestFork) {
    super("the engine is not on that fork");
    this.fork = fork;
  }
}

export class SuiteRunner {
  readonly #evm: Evm;
  readonly #suite: TestSuite;
  readonly #ask: Ask;
  readonly #codes = new Map<string, Hex>();
  /** What the present engine has been told of its fork. */
  #read: [StateRequest, StateValue][] = [];
  #current: { on: TestFork | undefined; runner: TestRunner } | undefined;

  constructor(evm: Evm, suite: TestSuite, ask: Ask) {
    this.#evm = evm;
    this.#suite = suite;
    this.#ask = ask;
  }

  run(): SuiteOutcome {
    const { tests, chain, keepsState } = this.#suite;
    let runner: TestRunner;
    try {
      runner = this.#on(chain, (ready) => ready);
    } catch (error) {
      if (keepsState) throw error;
      return { outcomes: tests.map((test) => unrunnable(test, error)), state: undefined };
    }
    const { obstacle, deployment } = runner;
    if (obstacle) return { outcomes: [obstacle], state: undefined };

    const base = this.#current?.on;
    const state = keepsState ? keptState(deployment, base, this.#read) : undefined;
    const outcomes = tests.map((test) => {
      this.#ask({ about: "start", test: test.item.name });
      const { refusal: reason } = test.settings;
      if (reason) return { item: test.item, status: "error" as const, reason, logs: [] };
      try {
        return this.#on(base, (ready) => ready.obstacle ?? ready.test(test));
      } catch (error) {
        return unrunnable(test, error);
      }
    });
    return { outcomes, state };
  }

  #on<Result>(
    fork: TestFork | undefined,
    work: (ready: TestRunner) => Result,
    isRetry = false,
  ): Result {
    try {
      if (!this.#current || this.#current.on?.id !== fork?.id) {
        this.#current = undefined;
        this.#current = {
          on: fork,
          runner: new TestRunner(this.#deployment(fork), this.#suite),
        };
      }
      return work(this.#current.runner);
    } catch (error) {
      if (!(error instanceof ForkNeeded)) throw error;
      if (!isRetry) return this.#on(error.fork, work, true);
      const message = "The test forks another block each time that it runs. Give it a fixed one.";
      throw new CupelError("UNSUPPORTED", message);
    }
  }

  #deployment(on: TestFork | undefined): TestDeployment {
    const read: [StateRequest, StateValue][] = [];
    this.#read = read;
    const source =
      on &&
      toStateSource((request) => {
        const answer = this.#ask({ about: "state", fork: on.id, request }) as StateValue;
        if (this.#suite.keepsState) read.push([request, answer]);
        return answer;
      });
    const fork = (endpoint: string, block?: bigint): ForkBlock => {
      const wanted = this.#ask({ about: "fork", endpoint, block }) as TestFork;
      if (wanted.id !== on?.id) throw new ForkNeeded(wanted);
      return wanted.environment;
    };
    const code = (name: string, kind: "creation" | "runtime"): Hex => {
      const key = `${kind} ${name}`;
      const hex = this.#codes.get(key) ?? (this.#ask({ about: "code", name, kind }) as Hex);
      this.#codes.set(key, hex);
      return hex;
    };
    return new TestDeployment(this.#evm, this.#suite, { on, source, fork, code });
  }
}

function unrunnable({ item }: PlannedTest, error: unknown): TestOutcome {
  if (!(error instanceof CupelError) || error.code === "CANCELLED") throw error;
  return { item, status: "error", reason: error.message, logs: [] };
}
