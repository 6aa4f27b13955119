import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { shipped } from "../../primitives/shipped.js";
import type { Solc } from "./installed.js";

/** A loaded compiler holds hundreds of megabytes, and takes about a second to load again. */
const IDLE_MS = 30_000;

/** Runs JavaScript builds of solc off the main thread, one compile at a time. */
export class SoljsonThread {
  #loaded: { path: string; worker: Worker } | undefined;
  #idle: NodeJS.Timeout | undefined;

  async compile({ path, version }: Solc, input: string, signal: AbortSignal): Promise<string> {
    clearTimeout(this.#idle);
    if (this.#loaded?.path !== path) await this.stop();
    this.#loaded ??= { path, worker: start(path, version) };
    const { worker } = this.#loaded;
    const finished = new AbortController();
    const until = { signal: AbortSignal.any([signal, finished.signal]) };
    try {
      worker.ref();
      worker.postMessage(input);
      const ended = once(worker, "exit", until).then(() => Promise.reject(new Error("it stopped")));
      const [output] = await Promise.race([once(worker, "message", until), ended]);
      worker.unref();
      this.#idle = setTimeout(() => this.stop(), IDLE_MS).unref();
      return output;
    } catch (error) {
      await this.stop();
      throw error;
    } finally {
      finished.abort();
    }
  }

  async stop(): Promise<void> {
    clearTimeout(this.#idle);
    const worker = this.#loaded?.worker;
    this.#loaded = undefined;
    await worker?.terminate();
  }
}

function start(path: string, version: string): Worker {
  const worker = new Worker(shipped("project/compiler/soljson-worker.js"), {
    workerData: { path, version },
    execArgv: [],
    // Whatever solc prints is dropped: stdout may belong to the protocol.
    stdout: true,
    stderr: true,
    resourceLimits: { stackSizeMb: 64 },
  });
  return worker.on("error", () => {});
}
