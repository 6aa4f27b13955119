import { listFunctions, toSelector } from "../../abi/functions.js";
import { checksumAddress } from "../../primitives/bytes.js";
import { sanitize } from "../../primitives/sanitize.js";
import { locationAt } from "../../project/bytecode/source-map.js";
import type { Definition } from "../../project/syntax/source-index.js";
import type { Contract } from "../../project/types.js";
import { type Frame, getTrail, isCreation } from "../../trace/trace.js";
import type { TraceContext } from "../frame-decoder.js";
import type { StackEntry } from "../simulation.js";
import { CallGraph } from "./call-graph.js";
import { positionIn, withInlined } from "./inlined.js";
import { positionsAfter } from "./source-stack.js";

/**
 * Where each frame on the way to a failure stood, innermost first: the last one where it failed,
 * the others where they made the call. A call that failed before any code ran has no place.
 */
export function buildSourceStack(path: Frame[], context: TraceContext): StackEntry[] {
  const ran = path.filter((it) => it.depth === 0 || getTrail(context.trace, it)?.pcs.length !== 0);
  return ran.flatMap((frame) => listEntries(frame, frame === path.at(-1), context)).reverse();
}

function listEntries(frame: Frame, isOrigin: boolean, context: TraceContext): StackEntry[] {
  const { trace, participants, decoder } = context;
  const address = checksumAddress(frame.codeAddress);
  const unplaced = {
    contract: participants.getName(frame),
    function: decoder.functionName(frame),
    address,
  };
  const build = participants.findBuild(frame);
  const trail = getTrail(trace, frame);
  if (!build?.sources || !trail) return [unplaced];

  const code = build.contract[isCreation(frame) ? "creation" : "runtime"];
  const graph = CallGraph.of(build, code);
  const entries = entriesFor(frame, build.contract, graph);
  const reverts = isOrigin && frame.status === "revert";
  const stops = positionsAfter({
    build,
    code,
    graph,
    entries,
    pcs: isOrigin ? trail.pcs : trail.pcs.subarray(0, trail.lastCallAt),
    revert: reverts ? { word: computeWord(frame, context) } : undefined,
  });
  // Inlining can hide even the function that was called, which the calldata still names.
  const outermost = stops[0]?.scope;
  const isHidden = !outermost || entries?.includes(outermost) === false;
  const entry = isHidden ? getOutermost(entries ?? [], graph) : undefined;
  const placed = withInlined(entry ? [positionIn(entry), ...stops] : stops, graph).map((stop) => {
    const { contract, name } = stop.scope;
    const { path, line, text } = locationAt(graph.getFile(stop.scope), stop.start);
    return {
      contract: contract === undefined ? unplaced.contract : sanitize(contract, 80),
      function: sanitize(name, 120),
      address,
      path: sanitize(path),
      line,
      text: sanitize(text, 160),
    };
  });
  const isNamed = outermost?.name === unplaced.function;
  return isHidden && !entry && !isNamed ? [unplaced, ...placed] : placed;
}

/** The functions that the frame's calldata leads to; nothing if that cannot be told. */
function entriesFor(
  frame: Frame,
  { abi, kind }: Contract,
  graph: CallGraph,
): Definition[] | undefined {
  if (isCreation(frame)) return undefined;
  const called = listFunctions(abi).find((item) => frame.input.startsWith(toSelector(item)));
  if (called) return graph.entries(called.name, called.inputs.length);
  // A library's ABI leaves out the functions that take storage.
  if (kind === "library") return undefined;
  const receives = frame.input === "0x" && abi.some(({ type }) => type === "receive");
  return graph.entries(receives ? "receive" : "fallback");
}

/** The only one, or the only override that no other reaches through `super`. */
function getOutermost(entries: Definition[], graph: CallGraph): Definition | undefined {
  const callsSuper = (it: Definition): boolean => graph.sites(it, it).length > 0;
  const choices = entries.length > 1 ? entries.filter(callsSuper) : entries;
  return choices.length === 1 ? choices[0] : undefined;
}

/** What the statement that reverted must hold: the error's name, or its message. */
function computeWord(frame: Frame, { decoder }: TraceContext): string | undefined {
  const { kind, reason, signature } = decoder.revert(frame);
  if (kind === "error") return reason;
  return kind === "custom" ? signature?.replace(/\(.*/, "") : undefined;
}
