import { CupelError } from "../../primitives/errors.js";
import { ThreadPool } from "../../threads/thread-pool.js";
import { WorkerThread } from "../../threads/worker-thread.js";
import type { Solc } from "./installed.js";

export type SoljsonMethods = { compile(version: string, input: string): string };

/**
 * A loaded compiler holds hundreds of megabytes. But a new one costs seconds until V8 has optimised
 * it again, and an agent may think for minutes between two edits.
 */
const IDLE_MS = 600_000;
/** WebAssembly never gives memory back, so a thread that has made this much output is not kept. */
const LARGE_OUTPUT = 64 * 1024 * 1024;

/** Runs JavaScript builds of solc off the main thread: a thread for each compile, and one kept warm. */
export class SoljsonThread {
  readonly #pool = new ThreadPool({ start, maxIdle: 1, idleMs: IDLE_MS });

  compile({ path, version }: Solc, input: string, signal: AbortSignal): Promise<string> {
    return this.#pool.use(path, { signal }, async (thread) => {
      let output: string | undefined;
      try {
        output = await thread.call("compile", [version, input]);
        return output;
      } finally {
        if (output === undefined || output.length > LARGE_OUTPUT) await thread.end();
      }
    });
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
