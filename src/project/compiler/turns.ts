import { availableParallelism, totalmem } from "node:os";
import { CupelError } from "../../primitives/errors.js";

/** What one run of solc on a large project may take. */
const BYTES_PER_RUN = 2 * 1024 ** 3;
const MAX_RUNS = 8;

/** How many compiles run at once: one to a core, within half of the memory. */
export function countParallelRuns(): number {
  const memory = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  const affordable = Math.floor(memory / 2 / BYTES_PER_RUN);
  return Math.max(1, Math.min(availableParallelism(), affordable, MAX_RUNS));
}

/** Lets a few jobs run at once, in the order in which they came. Those of one key never overlap. */
export class Turns {
  readonly #size: number;
  readonly #running = new Map<string, Promise<unknown>>();

  constructor(size: number) {
    this.#size = size;
  }

  /** A job that is cancelled while it waits does not wait for those before it. */
  take<Value>(key: string, signal: AbortSignal, run: () => Promise<Value>): Promise<Value> {
    return new Promise((resolve, reject) => {
      const cancel = (): void => reject(new CupelError("CANCELLED", "The compile was cancelled."));
      if (signal.aborted) return cancel();
      signal.addEventListener("abort", cancel);
      this.#runInTurn(key, signal, run)
        .then(resolve, reject)
        .finally(() => signal.removeEventListener("abort", cancel));
    });
  }

  async waitForRunning(): Promise<void> {
    await Promise.all(this.#running.values());
  }

  async #runInTurn<Value>(
    key: string,
    signal: AbortSignal,
    run: () => Promise<Value>,
  ): Promise<Value> {
    while (this.#running.has(key) || this.#running.size >= this.#size)
      await Promise.race(this.#running.values());
    signal.throwIfAborted();
    const result = run();
    const leave = (): boolean => this.#running.delete(key);
    this.#running.set(key, result.then(leave, leave));
    return result;
  }
}
