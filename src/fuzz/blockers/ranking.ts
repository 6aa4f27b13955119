// Which of the branches that were seen block something, and how much.
import type { CodeCoverage } from "../../evm/fuzz-loop/coverage.js";
import { lineOf } from "../../project/bytecode/source-map.js";
import { isDependency } from "../../project/sources/paths.js";
import { instructionsOf, mergeCoverage } from "../coverage/coverage.js";
import type { Blocker } from "./blocker.js";
import { compareWitnesses, type Sighting, type Survey } from "./branch-observer.js";
import { type Chart, conditionsOf } from "./mapped-code.js";
import { type Behind, type BranchHits, explore, type Sketch } from "./unreached-code.js";

export type Ranked = Pick<Blocker, "never" | "leadsTo" | "behind"> & { sighting: Sighting };

/** By the path of each file to report on, its lines that have code and have never run. */
export type UnrunLines = ReadonlyMap<string, ReadonlySet<number>>;

type Ran = { pcs: Set<number>; hits: BranchHits };

/** A revert and its arguments take no more. */
const LINES_OF_A_REVERT = 2;

/** The routes on which a jump has gone one way. With `isShared`, it has gone the other elsewhere. */
type Candidate = { routes: Sighting[]; isShared: boolean };

export function rank(survey: Survey, coverage: CodeCoverage[], unrun: UnrunLines): Ranked[] {
  const ran = ranByChart(survey, coverage);
  const jumps = survey.sightings().filter(([first]) => first && unrun.has(first.file.path));
  const candidates = jumps.flatMap((routes) => candidatesOf(routes, ran));
  const oneSided = new Set(
    candidates.flatMap(({ routes, isShared }) => (isShared ? [] : [routes])),
  );
  const turned = new Set(
    jumps.flatMap((routes) => (oneSided.has(routes) ? [] : routes.map(keyOf))),
  );
  const listed = new Set<string>();
  return candidates
    .flatMap((candidate) => measure(candidate, ran, unrun))
    .sort(
      (a, b) =>
        Math.sign(urgency(b)) - Math.sign(urgency(a)) ||
        Number(isDependency(a.sighting.file.path)) - Number(isDependency(b.sighting.file.path)) ||
        urgency(b) - urgency(a) ||
        b.behind.lines - a.behind.lines ||
        b.behind.instructions - a.behind.instructions ||
        a.sighting.condition.start - b.sighting.condition.start,
    )
    .filter((ranked) => {
      // Where a condition has gone both ways, it counts for each function whose code it keeps out.
      const { calls, test } = ranked.sighting.witness;
      const isTurned = turned.has(keyOf(ranked.sighting));
      const key =
        keyOf(ranked.sighting) + (isTurned ? ` ${test} ${calls.at(-1)?.action.index}` : "");
      const isNew = !listed.has(key) && !(isTurned && urgency(ranked) === 0);
      listed.add(key);
      return isNew;
    });
}

function keyOf({ file, condition }: Sighting): string {
  return `${file.path} ${condition.start}`;
}

function candidatesOf(routes: Sighting[], ran: Map<Chart, Ran>): Candidate[] {
  const { chart, pc } = routes[0] as Sighting;
  // The campaign's counts are of the instruction, which a compiler's routine shares among conditions.
  const hits = chart.placeOf(pc) ? ran.get(chart)?.hits.get(pc) : undefined;
  const isTaken = (side: number): boolean =>
    Boolean(hits?.[side]) || routes.some(({ sides }) => sides[side]);
  if (!isTaken(0) || !isTaken(1)) return [{ routes, isShared: false }];
  return routes
    .filter(({ sides, isFatal }) => isFatal && sides[0] !== sides[1])
    .map((route) => ({ routes: [route], isShared: true }));
}

function urgency({ leadsTo, behind, sighting }: Ranked): number {
  if (leadsTo === "revert" || behind.instructions === 0) return 0;
  return sighting.condition.keyword === "assert" && leadsTo === "assert" ? 1 : 2;
}

function ranByChart(survey: Survey, coverage: CodeCoverage[]): Map<Chart, Ran> {
  const parts = new Map<Chart, CodeCoverage[]>();
  for (const covered of coverage) {
    const chart = survey.chartFor(covered.code);
    const own = chart && { ...covered, code: chart.contract.runtime.object };
    if (chart && own) parts.set(chart, [...(parts.get(chart) ?? []), own]);
  }
  return new Map(
    [...parts].map(([chart, codes]) => {
      const merged = mergeCoverage([codes])[0] as CodeCoverage;
      const pcs = new Set([...instructionsOf(merged)].map(({ pc }) => pc));
      return [chart, { pcs, hits: new Map(merged.branches.map(({ pc, hits }) => [pc, hits])) }];
    }),
  );
}

function measure(
  { routes, isShared }: Candidate,
  ran: Map<Chart, Ran>,
  unrun: UnrunLines,
): Ranked[] {
  const sighting = routes.toSorted(compareWitnesses)[0] as Sighting;
  const { chart, pc, destination, sides } = sighting;
  const from = (where: Chart, starts: [number, Sketch][]): Behind =>
    explore(where, ran.get(where)?.hits ?? new Map(), starts);
  const side = (jumps: boolean): Behind =>
    from(
      chart,
      routes.map(({ stack }) => [jumps ? destination : pc + 1, stack]),
    );
  const untaken = side(sides[0]);
  if (!ran.has(chart) || untaken.onlyPanics) return [];

  const reached = new Map([[chart, new Set(untaken.pcs)]]);
  // What makes a call fail also keeps out what its callers would do next.
  const callers = routes.flatMap((route) => (route.isFatal && untaken.acts ? route.callers : []));
  for (const where of new Set(callers.map((caller) => caller.chart))) {
    const starts = callers.filter((caller) => caller.chart === where);
    const { pcs } = from(
      where,
      starts.map((caller) => [caller.pc, caller.stack]),
    );
    reached.set(where, new Set([...(reached.get(where) ?? []), ...pcs]));
  }
  const behind = freshAmong(reached, ran, unrun);
  const goesOn = untaken.acts || behind.lines > LINES_OF_A_REVERT;
  const leadsTo = goesOn ? "code" : untaken.asserts ? "assert" : "revert";
  if (isShared && (leadsTo !== "code" || behind.instructions === 0)) return [];
  const never = neverOf(sighting, leadsTo, untaken, () => side(!sides[0]));
  return [{ sighting, leadsTo, behind, ...(never && { never }) }];
}

function freshAmong(
  reached: Map<Chart, Set<number>>,
  ran: Map<Chart, Ran>,
  unrun: UnrunLines,
): Ranked["behind"] {
  const lines = new Set<string>();
  let instructions = 0;
  for (const [chart, pcs] of reached) {
    const fresh = [...pcs].filter((pc) => !ran.get(chart)?.pcs.has(pc));
    instructions += fresh.length;
    for (const { file, range } of fresh.flatMap((pc) => chart.placeOf(pc) ?? [])) {
      const line = lineOf(file, range.start);
      if (unrun.get(file.path)?.has(line)) lines.add(`${file.path} ${line}`);
    }
  }
  return { lines: lines.size, instructions };
}

/** Jumps are negated and reordered at will, so this is told from where each side leads. */
function neverOf(
  { chart, file, condition }: Sighting,
  leadsTo: Ranked["leadsTo"],
  untaken: Behind,
  taken: () => Behind,
): Ranked["never"] {
  const { keyword, end, bodyEnd } = condition;
  if (keyword === "require") return leadsTo === "revert" ? "false" : "true";
  if (keyword === "assert") return leadsTo === "assert" ? "false" : "true";
  if (!["if", "while", "for"].includes(keyword)) return undefined;
  const entersBody = ({ pcs }: Behind): boolean =>
    [...pcs].some((pc) => {
      const place = chart.placeOf(pc);
      return place?.file === file && place.range.start >= end && place.range.start < bodyEnd;
    });
  const [unseen, seen] = [entersBody(untaken), entersBody(taken())];
  if (unseen !== seen) return unseen ? "true" : "false";
  // The optimizer leaves a body that only reverts no code of its own, or code that others share.
  const body = conditionsOf(file).textOf({ start: end, end: bodyEnd });
  return leadsTo !== "code" && /\b(revert|assert)\b/.test(body) ? "true" : undefined;
}
