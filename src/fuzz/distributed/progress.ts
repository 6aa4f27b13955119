// A remote thread's progress. It is the worker's word, so it is held to what is possible.
import { z } from "zod";
import { STATUSES } from "../../evm/types.js";
import { RECENT_REVERTS } from "../steering/sampler.js";
import type { Progress } from "../worker/messages.js";
import { data, hex, natural } from "./scalars.js";

/** Without the coverage and the optima, which the referee works out anew. */
export type Tidings = Omit<Progress, "coverage" | "constructors" | "optima">;

export type Bounds = {
  calls: number;
  actions: number;
  tests: number;
  /** By id, the steps of each injection. */
  injections: ReadonlyMap<number, number>;
};

export const NO_TIDINGS: Tidings = {
  calls: 0,
  sequences: 0,
  actions: [],
  corpusSize: 0,
  ignoredAsserts: [],
  checked: [],
  unchecked: [],
  injections: [],
  samples: [],
};

const MAX_LISTED = 64;
const REVERT = z.object({ status: z.enum(STATUSES), output: hex(/^0x[0-9a-f]{0,2048}$/) });

const INJECTION = z.object({
  id: natural,
  runs: natural,
  completed: natural,
  discoveries: natural,
  broke: z.array(natural),
  steps: z.array(
    z.object({
      reverts: natural,
      reasons: z.array(REVERT.extend({ count: natural })).max(MAX_LISTED),
    }),
  ),
});

const SAMPLE = z.object({
  id: natural,
  calls: natural,
  reverts: natural,
  range: z.union([z.tuple([z.bigint(), z.bigint()]), z.undefined()]),
  recent: z.array(REVERT.extend({ data })).max(RECENT_REVERTS),
});

export const TIDINGS: z.ZodType<Tidings> = z.object({
  calls: natural,
  sequences: natural,
  actions: z.array(
    z.object({ calls: natural, reverts: natural, failures: z.array(REVERT).max(MAX_LISTED) }),
  ),
  corpusSize: natural,
  ignoredAsserts: z.array(natural),
  checked: z.array(natural),
  unchecked: z.array(natural),
  injections: z.array(INJECTION),
  samples: z.array(SAMPLE).max(MAX_LISTED),
});

/** The earlier tidings were never sent, and may be the last word on an injection that was cleared. */
export function tidingsOf(progress: Progress, unsent: Tidings | undefined): Tidings {
  const { coverage, constructors, optima, ...tidings } = progress;
  const counts = [...(unsent?.injections ?? []), ...tidings.injections];
  const latest = new Map(counts.map((count) => [count.id, count]));
  return { ...tidings, injections: [...latest.values()] };
}

/** A thread's samples of reverts only grow, so each is sent once. */
export function withoutSent(tidings: Tidings, sent: Tidings = NO_TIDINGS): Tidings {
  const actions = tidings.actions.map((action, index) => ({
    ...action,
    failures: action.failures.slice(sent.actions[index]?.failures.length),
  }));
  return { ...tidings, actions };
}

/** The reverts that were sent earlier are put back. Those of actions that are not `wanted` go. */
export function withEarlier(
  tidings: Tidings,
  earlier: Tidings | undefined,
  wanted: (action: number) => boolean,
): Tidings {
  const actions = tidings.actions.map((action, index) => {
    const all = [...(earlier?.actions[index]?.failures ?? []), ...action.failures];
    return {
      ...action,
      failures: all.length > 0 && wanted(index) ? all.slice(0, MAX_LISTED) : [],
    };
  });
  return { ...tidings, actions };
}

export function isPossible(tidings: Tidings, bounds: Bounds): boolean {
  const { calls, actions, ignoredAsserts, checked, unchecked, injections } = tidings;
  return (
    calls <= bounds.calls &&
    calls === actions.reduce((sum, action) => sum + action.calls, 0) &&
    actions.length === bounds.actions &&
    actions.every((action) => action.reverts <= action.calls) &&
    ignoredAsserts.every((action) => action < bounds.actions) &&
    [...checked, ...unchecked].every((test) => test < bounds.tests) &&
    injections.every(({ id, steps }) => steps.length === bounds.injections.get(id))
  );
}

/** An injection is said to have broken only tests that are known to be broken. */
export function progressOf(tidings: Tidings, closed: ReadonlySet<number>): Progress {
  const injections = tidings.injections.map((count) => ({
    ...count,
    broke: count.broke.filter((test) => closed.has(test)),
  }));
  return { ...tidings, injections, coverage: undefined, constructors: [], optima: new Map() };
}
