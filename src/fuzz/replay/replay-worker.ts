import type { Task } from "../../primitives/task.js";
import type { StateProvider, StateRequest } from "../../state/state-request.js";
import { ThreadPool } from "../../threads/thread-pool.js";
import { WorkerThread } from "../../threads/worker-thread.js";
import type { Target } from "../campaign/target.js";
import type { ReplayMethods } from "./replay-service.js";

export type CallReplayWorker = <Name extends keyof ReplayMethods>(
  name: Name,
  ...args: Parameters<ReplayMethods[Name]>
) => Promise<ReturnType<ReplayMethods[Name]>>;

const pool = new ThreadPool<WorkerThread<ReplayMethods, StateRequest>, ReplayWorker>({
  start: () => new WorkerThread("fuzz/replay/main.js"),
  // A server keeps dozens of campaigns, and a thread holds tens of megabytes.
  maxIdle: 4,
  idleMs: 120_000,
});

/** A thread with its own deployment, so that no question waits for a worker or disturbs one. */
export class ReplayWorker {
  readonly #target: Target;
  readonly #answer: StateProvider | undefined;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(target: Target, answer?: StateProvider) {
    this.#target = target;
    this.#answer = answer;
  }

  /** One at a time. `isNew` says that the thread knows nothing of earlier work. */
  use<T>(task: Task, work: (ask: CallReplayWorker, isNew: boolean) => Promise<T>): Promise<T> {
    const result = this.#turn.then(() => this.#run(task, work));
    this.#turn = result.catch(() => {});
    return result;
  }

  close(): Promise<void> {
    return pool.end((owner) => owner === this);
  }

  #run<T>(task: Task, work: (ask: CallReplayWorker, isNew: boolean) => Promise<T>): Promise<T> {
    return pool.use(this, task, async (thread, isNew) => {
      const ask: CallReplayWorker = (name, ...args) => thread.call(name, args, this.#answer);
      try {
        if (isNew) await ask("open", this.#target);
        return await work(ask, isNew);
      } catch (error) {
        // Its engine may have been left in mid-transaction.
        void thread.end();
        throw error;
      }
    });
  }
}
