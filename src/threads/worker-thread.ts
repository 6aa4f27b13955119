import { Worker, type WorkerOptions } from "node:worker_threads";
import { CupelError, fromFailure, getErrorMessage, toFailure } from "../primitives/errors.js";
import { shipped } from "../primitives/shipped.js";
import type { HostMessage, Methods, Settled, SyncChannel, WorkerMessage } from "./messages.js";
import { openSyncChannel, reply } from "./sync-channel.js";

export type Crash = { cause: string; isOutOfMemory: boolean };

export type ThreadOptions<Event> = Pick<
  WorkerOptions,
  "workerData" | "resourceLimits" | "stdout" | "stderr"
> & {
  /** Is given every event that the thread sent before it ended. */
  onEvent?: (event: Event) => void;
  /** The error of a call whose thread has crashed. */
  explainCrash?: (crash: Crash) => CupelError;
};

type RequestHandler<Request> = (request: Request) => Promise<unknown>;
type Pending<Request> = {
  handler: RequestHandler<Request>;
  settle(outcome: Settled<unknown>): void;
};

function explainEngineCrash({ cause, isOutOfMemory }: Crash): CupelError {
  if (isOutOfMemory) {
    const message =
      "The engine ran out of memory. Give the call less gas, or the engine more memory with NODE_OPTIONS=--max-old-space-size=MB.";
    return new CupelError("LIMIT_EXCEEDED", message);
  }
  const message = `The engine stopped: ${cause}. The next call starts a new one.`;
  return new CupelError("INTERNAL_ERROR", message);
}

const refuseRequest = () => Promise.reject(new Error("a thread asked for what its call lacks"));

/** Work in a thread of its own, where it may block and be stopped at any point. */
export class WorkerThread<Api extends Methods, Request = never, Event = never> {
  readonly #worker: Worker;
  readonly #channel: SyncChannel;
  #pending: Pending<Request> | undefined;
  #endedBy: CupelError | undefined;

  /** `entry` is a built file that calls `serveMethods`. */
  constructor(entry: string, options: ThreadOptions<Event> = {}) {
    const { onEvent, explainCrash = explainEngineCrash, workerData, ...rest } = options;
    const { host, worker: channel } = openSyncChannel();
    this.#channel = host;
    this.#worker = new Worker(shipped(entry), {
      ...rest,
      workerData: { ...workerData, channel },
      transferList: [channel.port],
      // The host's flags may be ones that a worker refuses, such as `--input-type`.
      execArgv: [],
    });
    this.#worker.on("message", (message: WorkerMessage<Request, Event>) => {
      if ("event" in message) onEvent?.(message.event);
      else if (!("request" in message)) this.#pending?.settle(message);
      else if (this.#pending) void reply(host, this.#pending.handler(message.request));
    });
    // An error can overtake the thread's last messages, and its exit cannot.
    let error: NodeJS.ErrnoException | undefined;
    this.#worker.on("error", (thrown: Error) => {
      error = thrown;
    });
    this.#worker.on("exit", (code) => {
      const cause = error ? getErrorMessage(error) : `it ended with code ${code}`;
      this.#close(
        explainCrash({ cause, isOutOfMemory: error?.code === "ERR_WORKER_OUT_OF_MEMORY" }),
      );
    });
    // Only work in hand keeps the process alive.
    this.#worker.unref();
  }

  get isAlive(): boolean {
    return this.#endedBy === undefined;
  }

  /** One call at a time. `handler` answers what the thread asks on the way. */
  async call<Name extends keyof Api & string>(
    name: Name,
    args: Parameters<Api[Name]>,
    handler: RequestHandler<Request> = refuseRequest,
  ): Promise<ReturnType<Api[Name]>> {
    if (this.#endedBy) throw this.#endedBy;
    this.#worker.ref();
    const outcome = await new Promise<Settled<unknown>>((settle) => {
      this.#pending = { handler, settle };
      this.#worker.postMessage({ name, args } satisfies HostMessage);
    });
    this.#pending = undefined;
    if (this.isAlive) this.#worker.unref();
    if ("failure" in outcome) throw fromFailure(outcome.failure);
    return outcome.value as ReturnType<Api[Name]>;
  }

  /** Leaves a command in the mailbox of the running call. */
  tell(command: unknown): void {
    this.#worker.postMessage({ command } satisfies HostMessage);
  }

  async end(): Promise<void> {
    this.#close(new CupelError("CANCELLED", "The work was cancelled."));
    await this.#worker.terminate();
  }

  #close(cause: CupelError): void {
    this.#endedBy ??= cause;
    this.#channel.port.close();
    this.#pending?.settle({ failure: toFailure(this.#endedBy) });
  }
}
