import { Worker } from "node:worker_threads";
import { type Failure, toFailure } from "../../primitives/errors.js";
import { shipped } from "../../primitives/shipped.js";
import { openSyncChannel, reply } from "../../threads/sync-channel.js";
import type { Step } from "../sequence/step.js";
import type {
  Assignment,
  StateQuery,
  WorkerCommand,
  WorkerEvent,
  WorkRequest,
} from "./messages.js";
import type { OnWorkerEvent, WorkerPlan, WorkerPool } from "./worker-pool.js";

/** For threads that are part of a larger pool: the first one's number, and what they live on. */
export type WorkSource = { first: number } & (
  | { what: "calls"; give(worker: number): Promise<number> }
  | { what: "sequences"; give(): Promise<Step[][]> }
);

function toCrashFailure(error: Error & { code?: string }): Failure {
  if (error.code !== "ERR_WORKER_OUT_OF_MEMORY") return toFailure(error);
  const message =
    "A worker ran out of memory. Lower seqLen, or give it more with NODE_OPTIONS=--max-old-space-size=MB.";
  return { code: "LIMIT_EXCEEDED", message };
}

/** The threads of a campaign. */
export class ThreadPool implements WorkerPool {
  readonly ended: Promise<unknown>;
  readonly total: number;
  readonly #threads = new Map<number, Worker>();
  readonly #stop = new Int32Array(new SharedArrayBuffer(4));
  #isKilled = false;

  /** Without a supply, each thread gets an equal part of the test limit. */
  constructor({ count, answer, ...plan }: WorkerPlan, receive: OnWorkerEvent, supply?: WorkSource) {
    const testLimit = supply ? 0 : plan.target.config.testLimit;
    const exits = Array.from({ length: count }, (_, place) => {
      const index = (supply?.first ?? 0) + place;
      const limit = Math.floor(testLimit / count) + Number(place < testLimit % count);
      const { host, worker: answers } = openSyncChannel();
      const workerData: Assignment = {
        ...plan,
        index,
        limit,
        asksFor: supply?.what,
        stop: this.#stop,
        answers,
      };
      // The host's flags may be ones that a worker refuses, such as `--input-type`.
      const thread = new Worker(shipped("fuzz/worker/main.js"), {
        workerData,
        transferList: [answers.port],
        execArgv: [],
      });
      this.#threads.set(index, thread);
      thread.on("message", (event: WorkerEvent | StateQuery | WorkRequest) => {
        if (event.type === "query") void (answer && reply(host, answer(event.request)));
        else if (event.type === "workRequest") void (supply && reply(host, supply.give(index)));
        else receive(index, event);
      });
      return this.#watch(thread, (failure) => receive(index, { type: "failed", failure }));
    });
    this.total = count;
    this.ended = Promise.all(exits);
  }

  get size(): number {
    return [...this.#threads.values()].filter(({ threadId }) => threadId >= 0).length;
  }

  tell(command: WorkerCommand, origin?: number): void {
    for (const [index, thread] of this.#threads) if (index !== origin) thread.postMessage(command);
  }

  stop(): void {
    Atomics.store(this.#stop, 0, 1);
  }

  kill(): void {
    this.#isKilled = true;
    for (const thread of this.#threads.values()) void thread.terminate();
  }

  /** A thread that ends in any way but its own or ours has left work undone, which is no pass. */
  #watch(thread: Worker, fail: (failure: Failure) => void): Promise<void> {
    let crash: Failure | undefined;
    thread.on("error", (error) => {
      crash = toCrashFailure(error);
    });
    return new Promise((resolve) => {
      thread.once("exit", (code) => {
        if (code !== 0 && !this.#isKilled) crash ??= toFailure(`a worker ended with code ${code}.`);
        if (crash) fail(crash);
        resolve();
      });
    });
  }
}
