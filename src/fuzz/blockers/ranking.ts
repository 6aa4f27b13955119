// Which of the branches that were seen block something, and how much.
import type { CodeCoverage } from "../../evm/fuzz-loop/coverage.js";
import { groupBy } from "../../primitives/group-by.js";
import { getLineNumber } from "../../project/bytecode/source-map.js";
import { isDependency } from "../../project/sources/paths.js";
import { readSpan } from "../../project/syntax/source-index.js";
import { listCoveredInstructions, mergeCoverage } from "../coverage/coverage.js";
import type { Blocker } from "./blocker.js";
import {
  type BranchObservation,
  type BranchObserver,
  compareWitnesses,
} from "./branch-observer.js";
import type { MappedCode } from "./mapped-code.js";
import {
  type BranchHits,
  type CodePath,
  findUnreachedCode,
  type UnreachedCode,
} from "./unreached-code.js";

export type Ranked = Pick<Blocker, "never" | "leadsTo" | "behind"> & {
  observation: BranchObservation;
};

/** By the path of each file to report on, its lines that have code and have never run. */
export type UnrunLines = ReadonlyMap<string, ReadonlySet<number>>;

type Ran = { pcs: Set<number>; hits: BranchHits };

/** A revert and its arguments take no more. */
const LINES_OF_A_REVERT = 2;

/** The routes on which a jump has gone one way. With `isShared`, it has gone the other elsewhere. */
type Candidate = { routes: BranchObservation[]; isShared: boolean };

export function rank(
  observer: BranchObserver,
  coverage: CodeCoverage[],
  unrun: UnrunLines,
): Ranked[] {
  const ran = ranByCode(observer, coverage);
  const jumps = observer.observations().filter(([first]) => first && unrun.has(first.file.path));
  const candidates = jumps.flatMap((routes) => findCandidates(routes, ran));
  const oneSided = new Set(
    candidates.flatMap(({ routes, isShared }) => (isShared ? [] : [routes])),
  );
  const turned = new Set(
    jumps.flatMap((routes) => (oneSided.has(routes) ? [] : routes.map(getKey))),
  );
  const listed = new Set<string>();
  return candidates
    .flatMap((candidate) => measure(candidate, ran, unrun))
    .sort(
      (a, b) =>
        Math.sign(urgency(b)) - Math.sign(urgency(a)) ||
        Number(isDependency(a.observation.file.path)) -
          Number(isDependency(b.observation.file.path)) ||
        urgency(b) - urgency(a) ||
        b.behind.lines - a.behind.lines ||
        b.behind.instructions - a.behind.instructions ||
        a.observation.condition.start - b.observation.condition.start,
    )
    .filter((ranked) => {
      // Where a condition has gone both ways, it counts for each function whose code it keeps out.
      const { calls, test } = ranked.observation.witness;
      const isTurned = turned.has(getKey(ranked.observation));
      const key =
        getKey(ranked.observation) +
        (isTurned ? ` ${test} ${calls.at(-1)?.targetFunction.index}` : "");
      const isNew = !listed.has(key) && !(isTurned && urgency(ranked) === 0);
      listed.add(key);
      return isNew;
    });
}

function getKey({ file, condition }: BranchObservation): string {
  return `${file.path} ${condition.start}`;
}

function findCandidates(routes: BranchObservation[], ran: Map<MappedCode, Ran>): Candidate[] {
  const { mapped, pc } = routes[0] as BranchObservation;
  // The campaign's counts are of the instruction, which a compiler's routine shares among conditions.
  const hits = mapped.getPlace(pc) ? ran.get(mapped)?.hits.get(pc) : undefined;
  const isTaken = (side: number): boolean =>
    Boolean(hits?.[side]) || routes.some(({ sides }) => sides[side]);
  if (!isTaken(0) || !isTaken(1)) return [{ routes, isShared: false }];
  return routes
    .filter(({ sides, isFatal }) => isFatal && sides[0] !== sides[1])
    .map((route) => ({ routes: [route], isShared: true }));
}

function urgency({ leadsTo, behind, observation }: Ranked): number {
  if (leadsTo === "revert" || behind.instructions === 0) return 0;
  return observation.condition.keyword === "assert" && leadsTo === "assert" ? 1 : 2;
}

function ranByCode(observer: BranchObserver, coverage: CodeCoverage[]): Map<MappedCode, Ran> {
  const parts = new Map<MappedCode, CodeCoverage[]>();
  for (const covered of coverage) {
    const mapped = observer.getMappedCode(covered.code);
    const own = mapped && { ...covered, code: mapped.contract.runtime.object };
    if (mapped && own) parts.set(mapped, [...(parts.get(mapped) ?? []), own]);
  }
  return new Map(
    [...parts].map(([mapped, codes]) => {
      const merged = mergeCoverage([codes])[0] as CodeCoverage;
      const pcs = new Set([...listCoveredInstructions(merged)].map(({ pc }) => pc));
      return [mapped, { pcs, hits: new Map(merged.branches.map(({ pc, hits }) => [pc, hits])) }];
    }),
  );
}

function measure(
  { routes, isShared }: Candidate,
  ran: Map<MappedCode, Ran>,
  unrun: UnrunLines,
): Ranked[] {
  const observation = routes.toSorted(compareWitnesses)[0] as BranchObservation;
  const { mapped, pc, destination, sides } = observation;
  const from = (where: MappedCode, starts: CodePath[]): UnreachedCode =>
    findUnreachedCode(where, ran.get(where)?.hits ?? new Map(), starts);
  const side = (jumps: boolean): UnreachedCode =>
    from(
      mapped,
      routes.map(({ stack }) => ({ pc: jumps ? destination : pc + 1, stack })),
    );
  const untaken = side(sides[0]);
  if (!ran.has(mapped) || untaken.onlyPanics) return [];

  const reached = new Map([[mapped, new Set(untaken.pcs)]]);
  // What makes a call fail also keeps out what its callers would do next.
  const callers = routes.flatMap((route) => (route.isFatal && untaken.acts ? route.callers : []));
  for (const [where, starts] of groupBy(callers, (caller) => caller.mapped)) {
    const { pcs } = from(where, starts);
    reached.set(where, new Set([...(reached.get(where) ?? []), ...pcs]));
  }
  const behind = freshAmong(reached, ran, unrun);
  const goesOn = untaken.acts || behind.lines > LINES_OF_A_REVERT;
  const leadsTo = goesOn ? "code" : untaken.asserts ? "assert" : "revert";
  if (isShared && (leadsTo !== "code" || behind.instructions === 0)) return [];
  const never = getNever(observation, leadsTo, untaken, () => side(!sides[0]));
  return [{ observation, leadsTo, behind, ...(never && { never }) }];
}

function freshAmong(
  reached: Map<MappedCode, Set<number>>,
  ran: Map<MappedCode, Ran>,
  unrun: UnrunLines,
): Ranked["behind"] {
  const lines = new Set<string>();
  let instructions = 0;
  for (const [mapped, pcs] of reached) {
    const fresh = [...pcs].filter((pc) => !ran.get(mapped)?.pcs.has(pc));
    instructions += fresh.length;
    for (const { file, range } of fresh.flatMap((pc) => mapped.getPlace(pc) ?? [])) {
      const line = getLineNumber(file, range.start);
      if (unrun.get(file.path)?.has(line)) lines.add(`${file.path} ${line}`);
    }
  }
  return { lines: lines.size, instructions };
}

/** Jumps are negated and reordered at will, so this is told from where each side leads. */
function getNever(
  { mapped, file, condition }: BranchObservation,
  leadsTo: Ranked["leadsTo"],
  untaken: UnreachedCode,
  taken: () => UnreachedCode,
): Ranked["never"] {
  const { keyword, end, bodyEnd } = condition;
  if (keyword === "require") return leadsTo === "revert" ? "false" : "true";
  if (keyword === "assert") return leadsTo === "assert" ? "false" : "true";
  if (!["if", "while", "for"].includes(keyword)) return undefined;
  const entersBody = ({ pcs }: UnreachedCode): boolean =>
    [...pcs].some((pc) => {
      const place = mapped.getPlace(pc);
      return place?.file === file && place.range.start >= end && place.range.start < bodyEnd;
    });
  const [unseen, seen] = [entersBody(untaken), entersBody(taken())];
  if (unseen !== seen) return unseen ? "true" : "false";
  // The optimizer leaves a body that only reverts no code of its own, or code that others share.
  const body = readSpan(file, { start: end, end: bodyEnd });
  return leadsTo !== "code" && /\b(revert|assert)\b/.test(body) ? "true" : undefined;
}
