import type { Task } from "../primitives/task.js";

type Endable = { readonly isAlive: boolean; end(): Promise<void> };

export type PoolOptions<Thread, Key> = {
  start(key: Key): Thread;
  /** How many threads are kept for later work, and for how long. */
  maxIdle: number;
  idleMs: number;
  /** With that many at work, further work waits, and its task is told `message`. */
  busy?: { max: number; message: string };
};

/** Lends threads, and keeps a few warm. A thread is only ever lent for the key it was started for. */
export class ThreadPool<Thread extends Endable, Key = undefined> {
  readonly #options: PoolOptions<Thread, Key>;
  readonly #busy = new Map<Thread, { key: Key }>();
  /** The longest idle is first. */
  readonly #idle = new Map<Thread, { key: Key; expiry: NodeJS.Timeout }>();
  readonly #waiting: (() => void)[] = [];

  constructor(options: PoolOptions<Thread, Key>) {
    this.#options = options;
  }

  /** Cancelling the task ends the thread. `work` ends one that should not be lent again. */
  async use<T>(
    key: Key,
    { signal, progress }: Task,
    work: (thread: Thread, isNew: boolean) => Promise<T>,
  ): Promise<T> {
    const { busy, start } = this.#options;
    while (busy && this.#busy.size >= busy.max) {
      progress?.(busy.message);
      await new Promise<void>((wake) => this.#waiting.push(wake));
    }
    let thread: Thread | undefined;
    const cancel = (): void => void thread?.end();
    try {
      signal?.throwIfAborted();
      const [kept] = [...this.#idle].find(([it, idle]) => idle.key === key && it.isAlive) ?? [];
      thread = kept ?? start(key);
      this.#removeIdle(thread);
      this.#busy.set(thread, { key });
      signal?.addEventListener("abort", cancel);
      return await work(thread, !kept);
    } finally {
      signal?.removeEventListener("abort", cancel);
      if (thread) this.#takeBack(thread, key);
      this.#waiting.shift()?.();
    }
  }

  /** Ends the threads of the keys that match, busy or not. The pool can still be used. */
  async end(matches: (key: Key) => boolean = () => true): Promise<void> {
    const threads = [...this.#busy, ...this.#idle].filter(([, { key }]) => matches(key));
    await Promise.all(threads.map(([thread]) => this.#endThread(thread)));
  }

  #takeBack(thread: Thread, key: Key): void {
    this.#busy.delete(thread);
    if (!thread.isAlive) return;
    const { idleMs, maxIdle } = this.#options;
    const expiry = setTimeout(() => void this.#endThread(thread), idleMs).unref();
    const [oldest = thread] = this.#idle.set(thread, { key, expiry }).keys();
    if (this.#idle.size > maxIdle) void this.#endThread(oldest);
  }

  #endThread(thread: Thread): Promise<void> {
    this.#removeIdle(thread);
    return thread.end();
  }

  #removeIdle(thread: Thread): void {
    clearTimeout(this.#idle.get(thread)?.expiry);
    this.#idle.delete(thread);
  }
}
