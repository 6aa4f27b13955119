// A remote thread's progress. It is the worker's word, so it is held to what is possible.
import { z } from "zod";
import { STATUSES } from "../../evm/types.js";
import { RECENT_REVERTS } from "../steering/sampler.js";
import type { WorkerProgress } from "../worker/messages.js";
import { data, hex, natural } from "./scalars.js";

/** Without what the replay validator does anew or alone: the coverage, the optima and shrinking. */
export type WireProgress = Omit<
  WorkerProgress,
  "coverage" | "constructors" | "optima" | "shrinkSeconds"
>;

export type Bounds = {
  calls: number;
  targetFunctions: number;
  tests: number;
  /** By id, the steps of each injection. */
  injections: ReadonlyMap<number, number>;
};

export const NO_PROGRESS: WireProgress = {
  calls: 0,
  sequences: 0,
  targetFunctions: [],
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

export const WIRE_PROGRESS: z.ZodType<WireProgress> = z.object({
  calls: natural,
  sequences: natural,
  targetFunctions: z.array(
    z.object({ calls: natural, reverts: natural, failures: z.array(REVERT).max(MAX_LISTED) }),
  ),
  corpusSize: natural,
  ignoredAsserts: z.array(natural),
  checked: z.array(natural),
  unchecked: z.array(natural),
  injections: z.array(INJECTION),
  samples: z.array(SAMPLE).max(MAX_LISTED),
});

/** The earlier progress was never sent, and may be the last word on an injection that was cleared. */
export function toWireProgress(
  progress: WorkerProgress,
  unsent: WireProgress | undefined,
): WireProgress {
  const { coverage, constructors, optima, shrinkSeconds, ...rest } = progress;
  const counts = [...(unsent?.injections ?? []), ...rest.injections];
  const latest = new Map(counts.map((count) => [count.id, count]));
  return { ...rest, injections: [...latest.values()] };
}

/** A thread's samples of reverts only grow, so each is sent once. */
export function withoutSent(
  progress: WireProgress,
  sent: WireProgress = NO_PROGRESS,
): WireProgress {
  const targetFunctions = progress.targetFunctions.map((targetFunction, index) => ({
    ...targetFunction,
    failures: targetFunction.failures.slice(sent.targetFunctions[index]?.failures.length),
  }));
  return { ...progress, targetFunctions };
}

/** The reverts that were sent earlier are put back. Those of target functions that are not `wanted` go. */
export function withEarlier(
  progress: WireProgress,
  earlier: WireProgress | undefined,
  wanted: (targetFunction: number) => boolean,
): WireProgress {
  const targetFunctions = progress.targetFunctions.map((counts, index) => {
    const all = [...(earlier?.targetFunctions[index]?.failures ?? []), ...counts.failures];
    return { ...counts, failures: all.length > 0 && wanted(index) ? all.slice(0, MAX_LISTED) : [] };
  });
  return { ...progress, targetFunctions };
}

export function isPossible(progress: WireProgress, bounds: Bounds): boolean {
  const { calls, targetFunctions, ignoredAsserts, checked, unchecked, injections } = progress;
  return (
    calls <= bounds.calls &&
    calls === targetFunctions.reduce((sum, counts) => sum + counts.calls, 0) &&
    targetFunctions.length === bounds.targetFunctions &&
    targetFunctions.every((counts) => counts.reverts <= counts.calls) &&
    ignoredAsserts.every((index) => index < bounds.targetFunctions) &&
    [...checked, ...unchecked].every((test) => test < bounds.tests) &&
    injections.every(({ id, steps }) => steps.length === bounds.injections.get(id))
  );
}

/** An injection is said to have broken only tests that are known to be broken. */
export function fromWireProgress(
  progress: WireProgress,
  closed: ReadonlySet<number>,
): WorkerProgress {
  const injections = progress.injections.map((count) => ({
    ...count,
    broke: count.broke.filter((test) => closed.has(test)),
  }));
  return {
    ...progress,
    injections,
    coverage: undefined,
    constructors: [],
    optima: new Map(),
    shrinkSeconds: 0,
  };
}
