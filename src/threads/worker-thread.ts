import { Worker } from "node:worker_threads";
import { CupelError, fromFailure, messageOf, toFailure } from "../primitives/errors.js";
import { shipped } from "../primitives/shipped.js";
import type { AnswerLine, Order, OrderBook, Settled, WorkerMessage } from "./messages.js";
import { openLine, reply } from "./sync-channel.js";

type Answerer<Asked> = (question: Asked) => Promise<unknown>;
type Pending<Asked> = { answerer: Answerer<Asked>; settle(outcome: Settled<unknown>): void };

function engineStopped(cause: unknown): CupelError {
  if ((cause as NodeJS.ErrnoException).code === "ERR_WORKER_OUT_OF_MEMORY") {
    const message =
      "The engine ran out of memory. Give the call less gas, or the engine more memory with NODE_OPTIONS=--max-old-space-size=MB.";
    return new CupelError("LIMIT_EXCEEDED", message);
  }
  const message = `The engine stopped: ${messageOf(cause)}. The next call starts a new one.`;
  return new CupelError("INTERNAL_ERROR", message);
}

/** The engine in a thread of its own, where it may block on state and be stopped at any point. */
export class EngineThread<Orders extends OrderBook, Asked> {
  readonly #worker: Worker;
  readonly #line: AnswerLine;
  #pending: Pending<Asked> | undefined;
  #death: CupelError | undefined;

  /** `entry` is a built file that calls `obeyOrders`. */
  constructor(entry: string) {
    const { host, worker } = openLine();
    this.#line = host;
    this.#worker = new Worker(shipped(entry), {
      workerData: worker,
      transferList: [worker.port],
      // The host's flags may be ones that a worker refuses, such as `--input-type`.
      execArgv: [],
    });
    this.#worker.on("message", (message: WorkerMessage<Asked>) => void this.#receive(message));
    this.#worker.on("error", (error) => this.#die(engineStopped(error)));
    this.#worker.on("exit", (code) => this.#die(engineStopped(`it ended with code ${code}`)));
    // Only work in hand keeps the process alive.
    this.#worker.unref();
  }

  get isAlive(): boolean {
    return this.#death === undefined;
  }

  /** One order at a time. `answerer` gives the state that it turns out to need. */
  async order<Name extends keyof Orders>(
    name: Name,
    args: Parameters<Orders[Name]>,
    answerer: Answerer<Asked>,
  ): Promise<ReturnType<Orders[Name]>> {
    if (this.#death) throw this.#death;
    this.#worker.ref();
    const outcome = await new Promise<Settled<unknown>>((settle) => {
      this.#pending = { answerer, settle };
      this.#worker.postMessage({ name, args } as Order);
    });
    this.#pending = undefined;
    if (this.isAlive) this.#worker.unref();
    if ("failure" in outcome) throw fromFailure(outcome.failure);
    return outcome.value as ReturnType<Orders[Name]>;
  }

  async end(): Promise<void> {
    this.#die(new CupelError("CANCELLED", "The work was cancelled."));
    await this.#worker.terminate();
  }

  #die(cause: CupelError): void {
    this.#death ??= cause;
    this.#line.port.close();
    this.#pending?.settle({ failure: toFailure(cause) });
  }

  async #receive(message: WorkerMessage<Asked>): Promise<void> {
    if (!this.#pending) return;
    if (!("question" in message)) return this.#pending.settle(message);
    await reply(this.#line, this.#pending.answerer(message.question));
  }
}
