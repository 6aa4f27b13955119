type Share = {
  granted: number;
  /** How many of them are known to have been made. */
  used: number;
  /** The size of the last grant, and when it was made. */
  last?: { calls: number; at: number };
  workRequest?: { grant(calls: number): void; calls: number };
};

const FIRST_GRANT = 2000;
const LEAST_GRANT = 100;
const MAX_GROWTH = 16;

/**
 * Shares out a test limit among threads that come and go. Exactly that many calls are made: what a
 * thread has left when it goes is granted again.
 */
export class CallBudget {
  /** For how long a grant should last. */
  horizonMs = 5000;
  #left: number;
  #isClosed = false;
  readonly #shares = new Map<number, Share>();
  /** The calls of threads that are gone. */
  readonly #departed = new Map<number, number>();
  readonly #waiting = new Set<Share>();

  constructor(limit: number) {
    this.#left = limit;
  }

  get isSpent(): boolean {
    return this.#left === 0 && this.#waiting.size === this.#shares.size;
  }

  /** Whether some thread waits for calls that others hold. */
  get isShort(): boolean {
    return this.#left === 0 && this.#waiting.size > 0;
  }

  grantedTo(thread: number): number {
    return this.#shares.get(thread)?.granted ?? 0;
  }

  /** The thread has used all that it had. It gets 0 once there will be no more. */
  ask(thread: number, now = performance.now()): Promise<number> {
    const share: Share = this.#shares.get(thread) ?? { granted: 0, used: 0 };
    this.#shares.set(thread, share);
    share.used = share.granted;
    const { last } = share;
    const growth = last && Math.min(MAX_GROWTH, this.horizonMs / Math.max(1, now - last.at));
    const calls = last && growth ? Math.ceil(last.calls * growth) : FIRST_GRANT;
    return new Promise((grant) => {
      share.workRequest = { grant, calls };
      this.#waiting.add(share);
      this.#serve(now);
    });
  }

  /** The thread is gone, having made at least so many calls. */
  release(thread: number, calls: number): void {
    const share = this.#shares.get(thread);
    if (!share) return;
    this.#shares.delete(thread);
    this.#waiting.delete(share);
    const used = Math.max(share.used, calls);
    this.#departed.set(thread, used);
    this.#left += share.granted - used;
    this.#serve(performance.now());
  }

  /** None of the thread's calls count, whether or not it is gone. */
  revoke(thread: number): void {
    const share = this.#shares.get(thread);
    this.#left += share?.granted ?? this.#departed.get(thread) ?? 0;
    this.#shares.delete(thread);
    this.#departed.delete(thread);
    if (share) this.#waiting.delete(share);
    this.#serve(performance.now());
  }

  close(): void {
    this.#isClosed = true;
    for (const { workRequest } of this.#waiting) workRequest?.grant(0);
    this.#waiting.clear();
  }

  #serve(now: number): void {
    if (this.#isClosed) this.close();
    for (const share of this.#waiting) {
      if (this.#left === 0 || !share.workRequest) break;
      // Grants shrink towards the end, so that all threads finish together.
      const fair = Math.ceil(this.#left / (2 * this.#shares.size));
      const wanted = Math.max(LEAST_GRANT, Math.min(share.workRequest.calls, fair));
      const calls = Math.min(this.#left, wanted);
      this.#left -= calls;
      share.granted += calls;
      share.last = { calls, at: now };
      this.#waiting.delete(share);
      share.workRequest.grant(calls);
    }
  }
}
