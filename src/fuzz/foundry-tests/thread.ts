import { Worker } from "node:worker_threads";
import { CupelError, fromFailure, messageOf } from "../../errors.js";
import { openLine, reply } from "../../execution/state-line.js";
import { shipped } from "../../shipped.js";
import type { Task } from "../../task.js";
import { inert } from "../../untrusted.js";
import type { News, Request, Suite } from "./messages.js";

type Done = Extract<News, { type: "done" }>;

/** The thread in which tests run, one suite at a time. It can be stopped at any point. */
export class TestThread {
  readonly #line = openLine();
  readonly #worker = new Worker(shipped("fuzz/foundry-tests/worker.js"), {
    workerData: this.#line.worker,
    transferList: [this.#line.worker.port],
    // The host's flags may be ones that a worker refuses, such as `--input-type`.
    execArgv: [],
  });
  readonly #death = new Promise<never>((_resolve, reject) => {
    this.#worker.on("error", (error) => {
      reject(new CupelError("INTERNAL_ERROR", `The engine stopped: ${messageOf(error)}`));
    });
    this.#worker.on("exit", () => reject(new CupelError("CANCELLED", "The tests were cancelled.")));
  });

  constructor() {
    this.#death.catch(() => {});
  }

  async run(
    suite: Suite,
    answer: (request: Request) => Promise<unknown>,
    task: Task,
  ): Promise<Done> {
    const contract = inert(suite.build.contract.name, 80);
    const done = new Promise<Done>((resolve, reject) => {
      this.#worker.on("message", (news: News) => {
        if (news.type === "request") void reply(this.#line.host, answer(news.request));
        else if (news.type === "started")
          task.progress?.(`Running ${contract}.${inert(news.name, 80)}`);
        else if (news.type === "failed") reject(fromFailure(news.failure));
        else resolve(news);
      });
    });
    task.progress?.(`Setting up ${contract}`);
    this.#worker.postMessage(suite);
    try {
      return await Promise.race([done, this.#death]);
    } finally {
      this.#worker.removeAllListeners("message");
    }
  }

  async end(): Promise<void> {
    await this.#worker.terminate();
    this.#line.host.port.close();
  }
}
