// Which of the branches that were seen block something, and how much.
import type { CodeCoverage } from "../../evm/coverage.js";
import { lineOf } from "../../solidity/source-map.js";
import { instructionsOf, mergeCoverage } from "../coverage.js";
import { type Behind, type BranchHits, explore, type Sketch } from "./behind.js";
import type { Blocker } from "./blocker.js";
import { type Chart, conditionsOf } from "./chart.js";
import type { Sighting, Survey } from "./survey.js";

export type Ranked = Pick<Blocker, "never" | "leadsTo" | "behind"> & { sighting: Sighting };

/** By the path of each file to report on, its lines that have code and have never run. */
export type UnrunLines = ReadonlyMap<string, ReadonlySet<number>>;

type Ran = { pcs: Set<number>; hits: BranchHits };

/** A revert and its arguments take no more. */
const LINES_OF_A_REVERT = 2;

export function rank(survey: Survey, coverage: CodeCoverage[], unrun: UnrunLines): Ranked[] {
  const ran = ranByChart(survey, coverage);
  const sightings = survey.sightings().filter(({ file }) => unrun.has(file.path));
  const keyOf = ({ file, condition }: Sighting): string => `${file.path} ${condition.start}`;
  const isOneSided = ({ chart, pc, sides }: Sighting): boolean => {
    // The campaign's counts are of the instruction, which a routine shares among its callers.
    const hits = chart.placeOf(pc) ? ran.get(chart)?.hits.get(pc) : undefined;
    return !sides.every((side, index) => side || hits?.[index]);
  };
  const turned = new Set(sightings.filter((one) => !isOneSided(one)).map(keyOf));
  const candidates = sightings
    .filter(isOneSided)
    .flatMap((sighting) => measure(sighting, ran.get(sighting.chart), unrun))
    // Another copy or another part of its condition has gone both ways, so only new lines count.
    .filter(({ sighting, behind, leadsTo }) => {
      return !turned.has(keyOf(sighting)) || behind.lines > 0 || leadsTo !== "revert";
    })
    .sort(
      (a, b) =>
        urgency(b) - urgency(a) ||
        b.behind.lines - a.behind.lines ||
        b.behind.instructions - a.behind.instructions ||
        a.sighting.condition.start - b.sighting.condition.start,
    );
  const listed = new Set<string>();
  return candidates.filter(({ sighting }) => {
    const isNew = !listed.has(keyOf(sighting));
    listed.add(keyOf(sighting));
    return isNew;
  });
}

function urgency({ leadsTo, sighting }: Ranked): number {
  if (leadsTo === "revert") return 0;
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

function measure(sighting: Sighting, ran: Ran | undefined, unrun: UnrunLines): Ranked[] {
  if (!ran) return [];
  const { chart, pc, destination, sides, stacks } = sighting;
  const side = (jumps: boolean): Behind =>
    explore(
      chart,
      ran.hits,
      [...stacks.values()].map((stack): [number, Sketch] => [jumps ? destination : pc + 1, stack]),
    );
  const untaken = side(sides[0]);
  if (untaken.onlyPanics) return [];

  const fresh = [...untaken.pcs].filter((at) => !ran.pcs.has(at));
  const lines = new Set<string>();
  for (const { file, range } of fresh.flatMap((at) => chart.placeOf(at) ?? [])) {
    const line = lineOf(file, range.start);
    if (unrun.get(file.path)?.has(line)) lines.add(`${file.path} ${line}`);
  }
  const goesOn = untaken.acts || lines.size > LINES_OF_A_REVERT;
  const leadsTo = goesOn ? "code" : untaken.asserts ? "assert" : "revert";
  const never = neverOf(sighting, leadsTo, untaken, () => side(!sides[0]));
  const behind = { lines: lines.size, instructions: fresh.length };
  return [{ sighting, leadsTo, behind, ...(never && { never }) }];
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
  if (keyword !== "if") return undefined;
  const entersBody = ({ pcs }: Behind): boolean =>
    [...pcs].some((pc) => {
      const place = chart.placeOf(pc);
      return place?.file === file && place.range.start >= end && place.range.start < bodyEnd;
    });
  const [unseen, seen] = [entersBody(untaken), entersBody(taken())];
  if (unseen !== seen) return unseen ? "true" : "false";
  // The optimizer leaves a body that only reverts no code of its own.
  const body = conditionsOf(file).textOf({ start: end, end: bodyEnd });
  return !seen && leadsTo !== "code" && /\b(revert|assert)\b/.test(body) ? "true" : undefined;
}
