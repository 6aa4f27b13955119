import { checksumAddress } from "../decode/hex.js";
import { type Frame, isCreation } from "../execution/trace.js";
import { lineAt } from "../solidity/source-map.js";
import type { Build } from "../solidity/types.js";
import { inert } from "../untrusted.js";
import { entryStop, type Stop, withInlined } from "./inlined.js";
import type { Scene } from "./reader.js";
import type { Scope } from "./scopes.js";
import type { StackEntry } from "./simulation.js";
import { placesAfter } from "./source-stack.js";

/**
 * Where each frame on the way to a failure stood, innermost first: the last one where it failed,
 * the others where they made the call.
 */
export function stackOf(path: Frame[], scene: Scene): StackEntry[] {
  return path.flatMap((frame) => entriesOf(frame, frame === path.at(-1), scene)).reverse();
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
  const trail = trace.trails.find((candidate) => trace.frames[candidate.frame] === frame);
  if (!build?.sources || !trail) return [unplaced];

  const part = isCreation(frame) ? "creation" : "runtime";
  const pcs = isOrigin ? trail.pcs : trail.pcs.subarray(0, trail.lastCallAt);
  const stops = placesAfter(pcs, build, part).map(({ scope, range }): Stop => {
    return { scope, file: build.sources?.[range.file] as Stop["file"], range };
  });
  // Inlining can hide even the function that was called, which the calldata still names.
  const outermost = stops[0]?.scope;
  const isNamed = reader.functionOf(frame) !== undefined;
  const isHidden = !outermost || (isNamed && !mayBeEntry(outermost, unplaced.function, build));
  const entry = isHidden && outermost ? entryStop(build, unplaced.function) : undefined;
  const entries = withInlined(entry ? [entry, ...stops] : stops, build).map((stop) => {
    const { scope, file, range } = stop;
    const location = range && lineAt(file, range.start);
    return {
      contract: scope.contract === undefined ? unplaced.contract : inert(scope.contract, 80),
      function: inert(scope.name, 120),
      address,
      ...(location && { path: inert(location.path), line: location.line }),
      ...(location && { text: inert(location.text, 160) }),
    };
  });
  return isHidden && !entry ? [unplaced, ...entries] : entries;
}

function mayBeEntry({ contract, name }: Scope, called: string, build: Build): boolean {
  const isInLibrary = build.contracts.some((it) => it.kind === "library" && it.name === contract);
  if (isInLibrary && contract !== build.contract.name) return false;
  return name === called || name === "fallback";
}
