import type { Task } from "../../primitives/task.js";
import type { StateProvider, StateRequest } from "../../state/state-request.js";
import { WorkerThread } from "../../threads/worker-thread.js";
import type { Target } from "../campaign/target.js";
import type { ReplayMethods } from "./replay-service.js";

export type CallReplayWorker = <Name extends keyof ReplayMethods>(
  name: Name,
  ...args: Parameters<ReplayMethods[Name]>
) => Promise<ReturnType<ReplayMethods[Name]>>;

const IDLE_MS = 120_000;
/** A server keeps dozens of campaigns, and a thread holds tens of megabytes. */
const MAX_IDLE = 4;

/** The replay workers whose threads wait for a question, the longest first. */
const idle = new Set<ReplayWorker>();

const noFork: StateProvider = () => Promise.reject(new Error("state was asked for without a fork"));

/** A thread with its own deployment, so that no question waits for a worker or disturbs one. */
export class ReplayWorker {
  readonly #target: Target;
  readonly #answer: StateProvider;
  #thread: WorkerThread<ReplayMethods, StateRequest> | undefined;
  #turn: Promise<unknown> = Promise.resolve();
  #expiry: NodeJS.Timeout | undefined;

  constructor(target: Target, answer: StateProvider = noFork) {
    this.#target = target;
    this.#answer = answer;
  }

  /** One at a time. `isNew` says that the thread knows nothing of earlier work. */
  use<T>(task: Task, work: (ask: CallReplayWorker, isNew: boolean) => Promise<T>): Promise<T> {
    const result = this.#turn.then(() => this.#take(task, work));
    this.#turn = result.catch(() => {});
    return result;
  }

  async close(): Promise<void> {
    this.#wake();
    await this.#thread?.end();
  }

  async #take<T>(
    { signal }: Task,
    work: (ask: CallReplayWorker, isNew: boolean) => Promise<T>,
  ): Promise<T> {
    signal?.throwIfAborted();
    this.#wake();
    const kept = this.#thread?.isAlive ? this.#thread : undefined;
    const thread = kept ?? new WorkerThread<ReplayMethods, StateRequest>("fuzz/replay/main.js");
    const ask: CallReplayWorker = (name, ...args) => thread.call(name, args, this.#answer);
    const end = (): void => void thread.end();
    this.#thread = thread;
    signal?.addEventListener("abort", end);
    try {
      if (!kept) await ask("open", this.#target);
      return await work(ask, !kept);
    } catch (error) {
      // Its engine may have been left in mid-transaction.
      end();
      throw error;
    } finally {
      signal?.removeEventListener("abort", end);
      this.#rest();
    }
  }

  #rest(): void {
    this.#expiry = setTimeout(() => void this.close(), IDLE_MS).unref();
    const [longest] = idle.add(this);
    if (idle.size > MAX_IDLE) void longest?.close();
  }

  #wake(): void {
    clearTimeout(this.#expiry);
    idle.delete(this);
  }
}
