import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { ThreadPool } from "./thread-pool.js";

type Thread = { key: string; isAlive: boolean; end(): Promise<void> };

function createPool(maxIdle: number, maxBusy: number) {
  const threads: Thread[] = [];
  const start = (key: string): Thread => {
    const end = async () => {
      thread.isAlive = false;
    };
    const thread = { key, isAlive: true, end };
    threads.push(thread);
    return thread;
  };
  const busy = { max: maxBusy, message: "Waiting" };
  const pool = new ThreadPool({ start, maxIdle, idleMs: 1_000, busy });
  return { pool, alive: () => threads.filter(({ isAlive }) => isAlive).map(({ key }) => key) };
}

test("in any order of work, a thread is lent to one user of its own key, within the limits", async () => {
  const job = fc.record({
    key: fc.constantFrom("a", "b", "c"),
    outcome: fc.constantFrom("works", "ends its thread", "is cancelled"),
  });
  const limit = fc.integer({ min: 1, max: 3 });
  const law = fc.asyncProperty(
    fc.scheduler(),
    fc.array(job),
    limit,
    limit,
    async (order, jobs, maxIdle, maxBusy) => {
      const { pool, alive } = createPool(maxIdle, maxBusy);
      const [lent, seen] = [new Set<Thread>(), new Set<Thread>()];
      const results = jobs.map(async ({ key, outcome }) => {
        const controller = new AbortController();
        await order.schedule(Promise.resolve());
        const result = pool.use(key, { signal: controller.signal }, async (thread, isNew) => {
          expect([thread.key, thread.isAlive, lent.has(thread), isNew]).toEqual([
            key,
            true,
            false,
            !seen.has(thread),
          ]);
          seen.add(thread);
          expect(lent.add(thread).size).toBeLessThanOrEqual(maxBusy);
          await order.schedule(Promise.resolve());
          if (outcome === "ends its thread") await thread.end();
          expect(thread.isAlive).toBe(outcome === "works");
          lent.delete(thread);
        });
        if (outcome === "is cancelled") controller.abort();
        await result.catch((error) => expect(error).toBe(controller.signal.reason));
      });
      await order.waitFor(Promise.all(results));
      expect(alive().length).toBeLessThanOrEqual(maxIdle);
      await pool.end();
      expect(alive()).toEqual([]);
    },
  );
  await fc.assert(law, { seed: 1 });
});

test("the thread that has been idle longest goes first, and the others when their time is up", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const { pool, alive } = createPool(2, 1);
  for (const key of "abac") await pool.use(key, {}, async () => {});
  expect(alive()).toEqual(["a", "c"]);
  await pool.use("a", {}, async () => void vi.advanceTimersByTime(1_000));
  expect(alive()).toEqual(["a"]);
  vi.advanceTimersByTime(1_000);
  expect(alive()).toEqual([]);
});
