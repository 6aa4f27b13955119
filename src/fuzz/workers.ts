import { Worker } from "node:worker_threads";
import { toFailure } from "../errors.js";
import { openLine, reply } from "../execution/state-line.js";
import { shipped } from "../shipped.js";
import type { Crew, Inbox, Plan } from "./crew.js";
import type { Assignment, News, Order, Query } from "./messages.js";

/** The threads of a campaign. */
export class Workers implements Crew {
  readonly ended: Promise<unknown>;
  readonly #threads: Worker[];
  readonly #stop = new Int32Array(new SharedArrayBuffer(4));

  constructor({ count, answer, ...plan }: Plan, receive: Inbox) {
    const { testLimit } = plan.target.config;
    this.#threads = Array.from({ length: count }, (_, index) => {
      const limit = Math.floor(testLimit / count) + Number(index < testLimit % count);
      const { host, worker: answers } = openLine();
      const workerData: Assignment = { ...plan, index, limit, stop: this.#stop, answers };
      // The host's flags may be ones that a worker refuses, such as `--input-type`.
      const thread = new Worker(shipped("fuzz/worker.js"), {
        workerData,
        transferList: [answers.port],
        execArgv: [],
      });
      thread.on("message", (news: News | Query) => {
        if (news.type !== "query") receive(index, news);
        else if (answer) void reply(host, answer(news.question));
      });
      thread.on("error", (error) => receive(index, { type: "failed", failure: toFailure(error) }));
      return thread;
    });
    this.ended = Promise.all(
      this.#threads.map((thread) => new Promise((resolve) => thread.once("exit", resolve))),
    );
  }

  get size(): number {
    return this.#threads.filter(({ threadId }) => threadId >= 0).length;
  }

  tell(order: Order, origin?: number): void {
    for (const [index, thread] of this.#threads.entries())
      if (index !== origin) thread.postMessage(order);
  }

  stop(): void {
    Atomics.store(this.#stop, 0, 1);
  }

  kill(): void {
    for (const thread of this.#threads) void thread.terminate();
  }
}
