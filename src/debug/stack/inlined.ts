import type { Definition } from "../../project/syntax/source-index.js";
import type { CallGraph } from "./call-graph.js";

const MAX_INLINED = 6;
const MAX_CHAINS = 5_000;

/** A function on the stack, and the bytes of its source at which it stood. */
export type StackPosition = { scope: Definition; start: number; length: number };

/** In the function, but at no statement that is known. */
export function positionIn(scope: Definition): StackPosition {
  return { scope, start: scope.start, length: scope.end - scope.start };
}

/**
 * Mends a stack, outermost first, where the optimizer blurred it. An inlined function leaves no
 * jump in the source map: where one function does not call the next, and the source has exactly one
 * chain of calls between them, that chain is put in.
 */
export function withInlined(stops: StackPosition[], graph: CallGraph): StackPosition[] {
  const whole = withoutStrays(stops, graph).flatMap((stop, index, all) => {
    const next = all[index + 1];
    const between = next ? onlyChain(stop.scope, next.scope, graph) : [];
    return [stop, ...between.map(positionIn)];
  });
  return whole.map((stop, index) => getAtCall(stop, whole[index + 1], graph));
}

/** Leaves out a function that cannot lead to the next, when the one before it can. */
function withoutStrays(stops: StackPosition[], graph: CallGraph): StackPosition[] {
  const kept: StackPosition[] = [];
  for (const [index, stop] of stops.entries()) {
    const [before, next] = [kept.at(-1), stops[index + 1]];
    const leadsOn = ({ scope }: StackPosition): boolean =>
      !next || graph.reach([scope]).has(next.scope);
    if (!before || leadsOn(stop) || !leadsOn(before)) kept.push(stop);
  }
  return kept;
}

/** The functions between two, or none if the first calls the second itself or there is a doubt. */
function onlyChain(from: Definition, to: Definition, graph: CallGraph): Definition[] {
  if (graph.callees(from).includes(to)) return [];
  const found: Definition[][] = [];
  let chains = [[from]];
  for (let length = 0; length < MAX_INLINED; length++) {
    chains = chains.flatMap((chain) => {
      const callees = graph.callees(chain.at(-1) as Definition);
      return callees.filter((it) => it !== to && !chain.includes(it)).map((it) => [...chain, it]);
    });
    if (chains.length > MAX_CHAINS) return [];
    found.push(...chains.filter((chain) => graph.callees(chain.at(-1) as Definition).includes(to)));
  }
  return found.length === 1 ? (found[0] as Definition[]).slice(1) : [];
}

/** A caller that calls the next function in one place stood there, whatever the map says. */
function getAtCall(
  stop: StackPosition,
  next: StackPosition | undefined,
  graph: CallGraph,
): StackPosition {
  const { scope, start, length } = stop;
  const [site, ...others] = next ? graph.sites(scope, next.scope) : [];
  if (!site || others.length > 0) return stop;
  const holdsSite = start > scope.start && start <= site.offset && site.offset < start + length;
  return holdsSite ? stop : { scope, start: site.offset, length: 0 };
}
