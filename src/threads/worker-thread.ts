import { Worker } from "node:worker_threads";
import { CupelError, fromFailure, getErrorMessage, toFailure } from "../primitives/errors.js";
import { shipped } from "../primitives/shipped.js";
import type { MethodCall, Methods, Settled, SyncChannel, WorkerMessage } from "./messages.js";
import { openSyncChannel, reply } from "./sync-channel.js";

type RequestHandler<Request> = (request: Request) => Promise<unknown>;
type Pending<Request> = {
  handler: RequestHandler<Request>;
  settle(outcome: Settled<unknown>): void;
};

function engineStopped(cause: unknown): CupelError {
  if ((cause as NodeJS.ErrnoException).code === "ERR_WORKER_OUT_OF_MEMORY") {
    const message =
      "The engine ran out of memory. Give the call less gas, or the engine more memory with NODE_OPTIONS=--max-old-space-size=MB.";
    return new CupelError("LIMIT_EXCEEDED", message);
  }
  const message = `The engine stopped: ${getErrorMessage(cause)}. The next call starts a new one.`;
  return new CupelError("INTERNAL_ERROR", message);
}

/** The engine in a thread of its own, where it may block on state and be stopped at any point. */
export class WorkerThread<Api extends Methods, Request> {
  readonly #worker: Worker;
  readonly #line: SyncChannel;
  #pending: Pending<Request> | undefined;
  #death: CupelError | undefined;

  /** `entry` is a built file that calls `obeyOrders`. */
  constructor(entry: string) {
    const { host, worker } = openSyncChannel();
    this.#line = host;
    this.#worker = new Worker(shipped(entry), {
      workerData: worker,
      transferList: [worker.port],
      // The host's flags may be ones that a worker refuses, such as `--input-type`.
      execArgv: [],
    });
    this.#worker.on("message", (message: WorkerMessage<Request>) => void this.#receive(message));
    this.#worker.on("error", (error) => this.#die(engineStopped(error)));
    this.#worker.on("exit", (code) => this.#die(engineStopped(`it ended with code ${code}`)));
    // Only work in hand keeps the process alive.
    this.#worker.unref();
  }

  get isAlive(): boolean {
    return this.#death === undefined;
  }

  /** One call at a time. `handler` gives the state that it turns out to need. */
  async call<Name extends keyof Api>(
    name: Name,
    args: Parameters<Api[Name]>,
    handler: RequestHandler<Request>,
  ): Promise<ReturnType<Api[Name]>> {
    if (this.#death) throw this.#death;
    this.#worker.ref();
    const outcome = await new Promise<Settled<unknown>>((settle) => {
      this.#pending = { handler, settle };
      this.#worker.postMessage({ name, args } as MethodCall);
    });
    this.#pending = undefined;
    if (this.isAlive) this.#worker.unref();
    if ("failure" in outcome) throw fromFailure(outcome.failure);
    return outcome.value as ReturnType<Api[Name]>;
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

  async #receive(message: WorkerMessage<Request>): Promise<void> {
    if (!this.#pending) return;
    if (!("request" in message)) return this.#pending.settle(message);
    await reply(this.#line, this.#pending.handler(message.request));
  }
}
