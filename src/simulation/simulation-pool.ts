import type { Account } from "../evm/types.js";
import type { Address, Hex } from "../primitives/bytes.js";
import type { Task } from "../primitives/task.js";
import type { Environment } from "../state/environment.js";
import type { StateProvider, StateRequest } from "../state/state-request.js";
import { WorkerThread } from "../threads/worker-thread.js";
import { unpackTrace } from "../trace/packed-trace.js";
import type { Trace } from "../trace/trace.js";
import type { Sendable, SimulationMethods, StateOverrides } from "./messages.js";

type Thread = WorkerThread<SimulationMethods, StateRequest>;

const MAX_THREADS = 4;
const IDLE_MS = 120_000;
/** An idle thread collects no garbage, so one that made a longer trace is not kept. */
const MAX_SPARE_FRAMES = 10_000;

/** A private copy of a chain. Each transaction sees the effects of those before it. */
export type Sandbox = {
  run(transaction: Sendable): Promise<Trace>;
  /** Runs it untraced, and gives the gas that it used. */
  pass(transaction: Sendable): Promise<bigint>;
  account(address: Address): Promise<Account>;
  /** What a call returns, if it succeeds on little gas. It leaves no effect. */
  view(to: Address, data: Hex): Promise<Hex | undefined>;
};

export type SandboxState = {
  environment: Environment;
  overrides: StateOverrides;
  provider: StateProvider;
};

/** Engine threads: a few at work at most, and one kept warm for the next simulation. */
export class SimulationPool {
  readonly #working = new Set<Thread>();
  readonly #waiting: (() => void)[] = [];
  #spare: { thread: Thread; expiry: NodeJS.Timeout } | undefined;

  /** Lends `work` a sandbox, which it must use for one call at a time. */
  async inSandbox<T>(
    world: SandboxState,
    task: Task,
    work: (sandbox: Sandbox) => Promise<T>,
  ): Promise<T> {
    const { environment, overrides, provider } = world;
    const thread = await this.#take(task);
    const cancel = (): void => void thread.end();
    task.signal?.addEventListener("abort", cancel);
    let isBloated = false;
    const run = async (transaction: Sendable): Promise<Trace> => {
      const trace = unpackTrace(await thread.call("run", [transaction], provider));
      isBloated ||= trace.frames.length > MAX_SPARE_FRAMES;
      return trace;
    };
    try {
      task.signal?.throwIfAborted();
      await thread.call("open", [environment, overrides], provider);
      return await work({
        run,
        pass: (transaction) => thread.call("pass", [transaction], provider),
        account: (address) => thread.call("account", [address], provider),
        view: (to, data) => thread.call("view", [to, data], provider),
      });
    } finally {
      task.signal?.removeEventListener("abort", cancel);
      if (isBloated) void thread.end();
      this.#giveBack(thread);
    }
  }

  async close(): Promise<void> {
    const threads = [...this.#working, this.#takeSpare()];
    await Promise.all(threads.map((thread) => thread?.end()));
  }

  async #take(task: Task): Promise<Thread> {
    while (this.#working.size >= MAX_THREADS) {
      task.progress?.("Waiting for other simulations to end");
      await new Promise<void>((wake) => this.#waiting.push(wake));
    }
    const thread =
      this.#takeSpare() ??
      new WorkerThread<SimulationMethods, StateRequest>("simulation/worker.js");
    this.#working.add(thread);
    return thread;
  }

  #takeSpare(): Thread | undefined {
    const spare = this.#spare;
    this.#spare = undefined;
    clearTimeout(spare?.expiry);
    return spare?.thread.isAlive ? spare.thread : undefined;
  }

  #giveBack(thread: Thread): void {
    this.#working.delete(thread);
    if (thread.isAlive && !this.#spare) {
      const expiry = setTimeout(() => void this.#takeSpare()?.end(), IDLE_MS).unref();
      this.#spare = { thread, expiry };
    } else {
      void thread.end();
    }
    this.#waiting.shift()?.();
  }
}
