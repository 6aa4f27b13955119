import fc from "fast-check";
import { expect, test } from "vitest";
import { CallBudget } from "./call-budget.js";

type Thread = { granted: number; made: number; isWaiting: boolean; isGone: boolean };

test("exactly the limit is counted, whoever joins, dies or is dismissed", async () => {
  const event = fc.tuple(fc.nat(5), fc.constantFrom("ask", "ask", "ask", "die", "revoke"));
  const limits = fc.integer({ min: 1, max: 100_000 });
  const property = fc.asyncProperty(
    limits,
    fc.array(event, { size: "medium" }),
    async (limit, events) => {
      const budget = new CallBudget(limit);
      const threads = new Map<number, Thread>();
      const act = async (id: number, targetFunction: string) => {
        const thread = threads.get(id) ?? { granted: 0, made: 0, isWaiting: false, isGone: false };
        threads.set(id, thread);
        if (targetFunction === "revoke") {
          Object.assign(thread, { made: 0, isGone: true });
          budget.revoke(id);
        } else if (targetFunction === "die" && !thread.isGone) {
          thread.made = Math.floor((thread.made + thread.granted) / 2);
          thread.isGone = true;
          budget.release(id, thread.made);
        } else if (!thread.isGone && !thread.isWaiting) {
          Object.assign(thread, { made: thread.granted, isWaiting: true });
          void budget.ask(id).then((calls) => {
            Object.assign(thread, { granted: thread.granted + calls, isWaiting: false });
          });
        }
        await Promise.resolve();
      };
      for (const [id, targetFunction] of events) await act(id, targetFunction);
      // Thread 6 has had no chance to die.
      for (let turn = 0; !budget.isSpent && turn < 10_000; turn++) await act(turn % 7, "ask");
      expect([...threads.values()].reduce((sum, { made }) => sum + made, 0)).toBe(limit);
    },
  );
  await fc.assert(property, { seed: 1 });
});

test("a grant comes to last for the horizon, at the speed of its thread", async () => {
  const budget = new CallBudget(Number.MAX_SAFE_INTEGER);
  const callsPerMs = 700;
  let [now, calls] = [0, 0];
  for (let round = 0; round < 8; round++) {
    calls = await budget.ask(0, now);
    now += calls / callsPerMs;
  }
  expect(calls / callsPerMs).toBeCloseTo(budget.horizonMs, 0);
});
