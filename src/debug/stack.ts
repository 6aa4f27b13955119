import { selectorOf } from "../abi/functions.js";
import { checksumAddress } from "../primitives/hex.js";
import { inert } from "../primitives/sanitize.js";
import { locationAt } from "../project/bytecode/source-map.js";
import type { Contract } from "../project/types.js";
import { type Frame, isCreation, trailOf } from "../trace/trace.js";
import { CallGraph } from "./call-graph.js";
import type { Scene } from "./frame-decoder.js";
import { stopIn, withInlined } from "./inlined.js";
import type { Scope } from "./scopes.js";
import type { StackEntry } from "./simulation.js";
import { stopsAfter } from "./source-stack.js";

/**
 * Where each frame on the way to a failure stood, innermost first: the last one where it failed,
 * the others where they made the call. A call that failed before any code ran has no place.
 */
export function stackOf(path: Frame[], scene: Scene): StackEntry[] {
  const ran = path.filter((it) => it.depth === 0 || trailOf(scene.trace, it)?.pcs.length !== 0);
  return ran.flatMap((frame) => entriesOf(frame, frame === path.at(-1), scene)).reverse();
}

function entriesOf(frame: Frame, isOrigin: boolean, scene: Scene): StackEntry[] {
  const { trace, participants, reader } = scene;
  const address = checksumAddress(frame.codeAddress);
  const unplaced = {
    contract: participants.nameOf(frame),
    function: reader.functionName(frame),
    address,
  };
  const build = participants.buildOf(frame);
  const trail = trailOf(trace, frame);
  if (!build?.sources || !trail) return [unplaced];

  const code = build.contract[isCreation(frame) ? "creation" : "runtime"];
  const graph = CallGraph.of(build, code);
  const entries = entriesFor(frame, build.contract, graph);
  const reverts = isOrigin && frame.status === "revert";
  const stops = stopsAfter({
    build,
    code,
    graph,
    entries,
    pcs: isOrigin ? trail.pcs : trail.pcs.subarray(0, trail.lastCallAt),
    revert: reverts ? { word: wordOf(frame, scene) } : undefined,
  });
  // Inlining can hide even the function that was called, which the calldata still names.
  const outermost = stops[0]?.scope;
  const isHidden = !outermost || entries?.includes(outermost) === false;
  const entry = isHidden ? outermostOf(entries ?? [], graph) : undefined;
  const placed = withInlined(entry ? [stopIn(entry), ...stops] : stops, graph).map((stop) => {
    const { contract, name } = stop.scope;
    const { path, line, text } = locationAt(graph.fileOf(stop.scope), stop.start);
    return {
      contract: contract === undefined ? unplaced.contract : inert(contract, 80),
      function: inert(name, 120),
      address,
      path: inert(path),
      line,
      text: inert(text, 160),
    };
  });
  const isNamed = outermost?.name === unplaced.function;
  return isHidden && !entry && !isNamed ? [unplaced, ...placed] : placed;
}

/** The functions that the frame's calldata leads to; nothing if that cannot be told. */
function entriesFor(frame: Frame, { abi, kind }: Contract, graph: CallGraph): Scope[] | undefined {
  if (isCreation(frame)) return undefined;
  const functions = abi.filter((item) => item.type === "function");
  const called = functions.find((item) => frame.input.startsWith(selectorOf(item)));
  if (called) return graph.entries(called.name, called.inputs.length);
  // A library's ABI leaves out the functions that take storage.
  if (kind === "library") return undefined;
  const receives = frame.input === "0x" && abi.some(({ type }) => type === "receive");
  return graph.entries(receives ? "receive" : "fallback");
}

/** The only one, or the only override that no other reaches through `super`. */
function outermostOf(entries: Scope[], graph: CallGraph): Scope | undefined {
  const callsSuper = (it: Scope): boolean => graph.sites(it, it).length > 0;
  const choices = entries.length > 1 ? entries.filter(callsSuper) : entries;
  return choices.length === 1 ? choices[0] : undefined;
}

/** What the statement that reverted must hold: the error's name, or its message. */
function wordOf(frame: Frame, { reader }: Scene): string | undefined {
  const { kind, reason, signature } = reader.revert(frame);
  if (kind === "error") return reason;
  return kind === "custom" ? signature?.replace(/\(.*/, "") : undefined;
}
