import { decodeSourceMap } from "../../project/bytecode/source-map.js";
import { type Definition, findFunctionAt, type Raise } from "../../project/syntax/source-index.js";
import type { Build, Bytecode } from "../../project/types.js";
import type { CallGraph } from "./call-graph.js";
import type { StackPosition } from "./inlined.js";

const [JUMP, JUMPI, PUSH2] = ["56", "57", "61"];
/** The end of every `require` and `revert`, of which the optimizer keeps one copy for all. */
const SHARED_ENDING = "5b60405180910390fd";
const SHARED_ENDING_STEPS = 8;

/** The instructions that a frame ran, with what is known about them. */
export type Walk = {
  build: Build;
  code: Bytecode;
  graph: CallGraph;
  pcs: Uint32Array;
  /** The functions that it may have started in. Without them, every one may have run. */
  entries: Definition[] | undefined;
  /** Present if the last instruction is a revert: the error's name or message, if it has one. */
  revert: { word: string | undefined } | undefined;
};

/** The last conditional jump, which unlike the code after it is seldom shared. */
type Branch = { stop: StackPosition; callers: number; target: number | undefined };

/**
 * The internal functions that a frame was in after its walk, outermost first, each with where it
 * stood. The source map marks jumps into and out of functions. But the optimizer keeps one copy of
 * alike code and constants, mapped to any one of their sources, so a place counts only if the
 * function that was called can lead there.
 */
export function positionsAfter(walk: Walk): StackPosition[] {
  const { graph, entries } = walk;
  const code = walk.code.object.slice(2);
  const ranges = decodeSourceMap(walk.code);
  const stopAt = stopFinder(walk);
  const endsShared = code.startsWith(SHARED_ENDING, 2 * (walk.pcs.at(-SHARED_ENDING_STEPS) ?? 0));
  const pcs = endsShared ? walk.pcs.subarray(0, -SHARED_ENDING_STEPS) : walk.pcs;
  let reachable = entries && graph.reach([...entries, ...graph.freeFunctions()]);

  const callers: (StackPosition | undefined)[] = [];
  let current: StackPosition | undefined;
  let branch: Branch | undefined;
  let jump: string | undefined;
  for (const [step, pc] of pcs.entries()) {
    const stop = stopAt(pc);
    // A function that is called through a pointer is named nowhere.
    const isEntered = jump === "i" && stop && stop.start === stop.scope.start;
    if (isEntered && reachable?.has(stop.scope) === false) {
      reachable = graph.reach([...reachable, stop.scope]);
    }
    if (stop && reachable?.has(stop.scope) !== false) current = stop;
    const opcode = code.slice(2 * pc, 2 * pc + 2);
    jump = opcode === JUMP ? ranges.get(pc)?.jump : undefined;
    if (jump === "i") callers.push(current);
    if (jump === "o") current = callers.pop() ?? current;
    if (opcode === JUMPI && current) {
      branch = { stop: current, callers: callers.length, target: pcs[step + 1] };
    }
    if (branch && callers.length < branch.callers) branch = undefined;
  }

  const last = callers.length === branch?.callers ? branch : undefined;
  const innermost = current ? getEnd(walk, current, last) : [];
  return withoutRepeats([...callers.filter((stop) => stop !== undefined), ...innermost]);
}

/** Where the walk ended, within the function that it last jumped into. */
function getEnd(
  { code, graph, revert }: Walk,
  current: StackPosition,
  branch: Branch | undefined,
): StackPosition[] {
  const [byCurrent, byBranch] = [current, branch?.stop].map((it) => raising(it, revert?.word));
  if (!branch) return [byCurrent ?? current];
  // A function that was inlined leaves no jump, but the statement that branched names it.
  const { scope, start, length } = branch.stop;
  const sites = current.scope === scope ? [] : graph.sites(scope, current.scope);
  const [site, rival] = sites.filter(({ offset }) => start <= offset && offset < start + length);
  const isDoubtful = revert && isShared(code.object, branch.target);
  if (byBranch && (isDoubtful || !byCurrent)) return [byBranch];
  if (site) {
    const caller = rival ? branch.stop : { scope, start: site.offset, length: 0 };
    return [caller, byCurrent ?? current];
  }
  return [isDoubtful ? branch.stop : (byCurrent ?? current)];
}

/** The function's first statement from this stop on that reverts with the word. */
function raising(
  stop: StackPosition | undefined,
  word: string | undefined,
): StackPosition | undefined {
  if (!stop || word === undefined) return undefined;
  const fits = ({ end, words }: Raise): boolean => end > stop.start && words.includes(word);
  const raise = stop.scope.raises?.find(fits);
  return raise && { scope: stop.scope, start: raise.start, length: raise.end - raise.start };
}

function stopFinder({ build, code }: Walk): (pc: number) => StackPosition | undefined {
  const ranges = decodeSourceMap(code);
  const stops = new Map<number, StackPosition | undefined>();
  return (pc) => {
    if (!stops.has(pc)) {
      const range = ranges.get(pc);
      const file = range && build.sources?.[range.file];
      const scope = range && file && findFunctionAt(file, range.start);
      stops.set(pc, range && scope && { scope, start: range.start, length: range.length });
    }
    return stops.get(pc);
  };
}

/** Code that several branches jump to is mapped to the source of just one of them. */
function isShared(code: string, target: number | undefined): boolean {
  if (target === undefined) return false;
  const jumpHere = `${PUSH2}${target.toString(16).padStart(4, "0")}${JUMPI}`;
  return code.indexOf(jumpHere) !== code.lastIndexOf(jumpHere);
}

/** A function that appears again (its own entry code, a compiler's routine, recursion) counts once. */
function withoutRepeats(stops: StackPosition[]): StackPosition[] {
  const kept: StackPosition[] = [];
  for (const stop of stops) {
    const earlier = kept.findIndex(({ scope }) => scope === stop.scope);
    if (earlier >= 0) kept.length = earlier;
    kept.push(stop);
  }
  return kept;
}
