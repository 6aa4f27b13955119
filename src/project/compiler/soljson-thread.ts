import { CupelError } from "../../primitives/errors.js";
import { ThreadPool } from "../../threads/thread-pool.js";
import { WorkerThread } from "../../threads/worker-thread.js";
import type { Solc } from "./installed.js";

export type SoljsonMethods = { compile(version: string, input: string): string };

/** A loaded compiler holds hundreds of megabytes, and takes about a second to load again. */
const IDLE_MS = 30_000;

/** Runs JavaScript builds of solc off the main thread, one compile at a time. */
export class SoljsonThread {
  readonly #pool = new ThreadPool({ start, maxIdle: 1, idleMs: IDLE_MS });

  async compile({ path, version }: Solc, input: string, signal: AbortSignal): Promise<string> {
    await this.#pool.end((loaded) => loaded !== path);
    return this.#pool.use(path, { signal }, (thread) =>
      thread.call("compile", [version, input]).catch(async (error) => {
        await thread.end();
        throw error;
      }),
    );
  }

  stop(): Promise<void> {
    return this.#pool.end();
  }
}

function start(path: string): WorkerThread<SoljsonMethods> {
  return new WorkerThread("project/compiler/soljson-worker.js", {
    workerData: { path },
    // Whatever solc prints is dropped: stdout may belong to the protocol.
    stdout: true,
    stderr: true,
    resourceLimits: { stackSizeMb: 64 },
    explainCrash: ({ cause }) => new CupelError("COMPILE_ERROR", cause),
  });
}
