import type { Account } from "../evm/types.js";
import type { Address, Hex } from "../primitives/bytes.js";
import type { Task } from "../primitives/task.js";
import type { Environment } from "../state/environment.js";
import type { StateProvider, StateRequest } from "../state/state-request.js";
import { ThreadPool } from "../threads/thread-pool.js";
import { WorkerThread } from "../threads/worker-thread.js";
import { unpackTrace } from "../trace/packed-trace.js";
import type { Trace } from "../trace/trace.js";
import type { SimulationMethods } from "./executor.js";
import type { Sendable, StateOverrides } from "./messages.js";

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
  readonly #pool = new ThreadPool({
    start: () => new WorkerThread<SimulationMethods, StateRequest>("simulation/worker.js"),
    maxIdle: 1,
    idleMs: 120_000,
    busy: { max: 4, message: "Waiting for other simulations to end" },
  });

  /** Lends `work` a sandbox, which it must use for one call at a time. */
  inSandbox<T>(
    world: SandboxState,
    task: Task,
    work: (sandbox: Sandbox) => Promise<T>,
  ): Promise<T> {
    const { environment, overrides, provider } = world;
    return this.#pool.use(undefined, task, async (thread) => {
      let isBloated = false;
      const run = async (transaction: Sendable): Promise<Trace> => {
        const trace = unpackTrace(await thread.call("run", [transaction], provider));
        isBloated ||= trace.frames.length > MAX_SPARE_FRAMES;
        return trace;
      };
      try {
        await thread.call("open", [environment, overrides], provider);
        return await work({
          run,
          pass: (transaction) => thread.call("pass", [transaction], provider),
          account: (address) => thread.call("account", [address], provider),
          view: (to, data) => thread.call("view", [to, data], provider),
        });
      } finally {
        if (isBloated) void thread.end();
      }
    });
  }

  close(): Promise<void> {
    return this.#pool.end();
  }
}
