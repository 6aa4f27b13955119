import { rangesOf, type SourceRange } from "../solidity/source-map.js";
import type { Build } from "../solidity/types.js";
import { type Scope, scopeAt } from "./scopes.js";

/** An instruction that came from a function of the source. */
export type Place = { pc: number; range: SourceRange; scope: Scope };

const [JUMP, JUMPI, PUSH2] = ["56", "57", "61"];
/** The end of every `require` and `revert`, of which the optimizer keeps one copy for all. */
const SHARED_ENDING = "5b60405180910390fd";
const SHARED_ENDING_STEPS = 8;

/**
 * The internal functions that a frame was in after running these instructions, outermost first,
 * each with the instruction at which it stood. The source map marks jumps into and out of functions.
 */
export function placesAfter(
  trail: Uint32Array,
  build: Build,
  part: "runtime" | "creation",
): Place[] {
  const code = build.contract[part].object.slice(2);
  const ranges = rangesOf(build.contract[part]);
  const placeOf = placeFinder(build, ranges);
  const endsShared = code.startsWith(SHARED_ENDING, 2 * (trail.at(-SHARED_ENDING_STEPS) ?? 0));
  const pcs = endsShared ? trail.subarray(0, -SHARED_ENDING_STEPS) : trail;

  const callers: (Place | undefined)[] = [];
  let current: Place | undefined;
  let branch: { place: Place; callers: number; target: number | undefined } | undefined;
  for (const [step, pc] of pcs.entries()) {
    const place = placeOf(pc);
    current = place ?? current;
    const opcode = code.slice(2 * pc, 2 * pc + 2);
    const jump = opcode === JUMP ? ranges.get(pc)?.jump : undefined;
    if (jump === "i") callers.push(current);
    if (jump === "o") current = callers.pop() ?? current;
    if (opcode === JUMPI)
      branch = place && { place, callers: callers.length, target: pcs[step + 1] };
    if (branch && callers.length < branch.callers) branch = undefined;
  }

  let places = [...callers, current];
  if (branch && current && callers.length === branch.callers) {
    // A function that was inlined leaves no jump, but the statement that branched names it.
    const isInlined = current.scope !== branch.place.scope && names(build, branch.place, current);
    if (isInlined) places = [...callers, branch.place, current];
    else if (isShared(code, branch.target)) places = [...callers, branch.place];
  }
  return withoutRepeats(places.filter((place) => place !== undefined));
}

function placeFinder(
  build: Build,
  ranges: Map<number, SourceRange>,
): (pc: number) => Place | undefined {
  const places = new Map<number, Place | undefined>();
  return (pc) => {
    if (!places.has(pc)) {
      const range = ranges.get(pc);
      const file = range && build.sources?.[range.file];
      const scope = range && file && scopeAt(file, range.start);
      places.set(pc, range && scope && { pc, range, scope });
    }
    return places.get(pc);
  };
}

function names(build: Build, { range }: Place, callee: Place): boolean {
  const source = Buffer.from(build.sources?.[range.file]?.content ?? "");
  return source.subarray(range.start, range.start + range.length).includes(callee.scope.name);
}

/** Code that several branches jump to is mapped to the source of just one of them. */
function isShared(code: string, target: number | undefined): boolean {
  if (target === undefined) return false;
  const jumpHere = `${PUSH2}${target.toString(16).padStart(4, "0")}${JUMPI}`;
  return code.indexOf(jumpHere) !== code.lastIndexOf(jumpHere);
}

/** A function that appears again (its own entry code, a compiler's routine, recursion) counts once. */
function withoutRepeats(places: Place[]): Place[] {
  const kept: Place[] = [];
  for (const place of places) {
    const earlier = kept.findIndex(({ scope }) => scope === place.scope);
    if (earlier >= 0) kept.length = earlier;
    kept.push(place);
  }
  return kept;
}
