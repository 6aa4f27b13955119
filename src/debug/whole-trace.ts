// A transaction with nothing left out, and the source that it ran: what a page shows.
import type { AbiFunction } from "viem";
import { inert, visible } from "../primitives/sanitize.js";
import type { Build } from "../project/types.js";
import type { Frame } from "../trace/trace.js";
import type { SourceFile } from "./call-graph.js";
import { declarationOf } from "./declaration.js";
import { detailOf, explain, MAX_STACK_FRAMES, type Recording, sceneOf } from "./explain.js";
import { failurePath } from "./failure-path.js";
import type { Scene } from "./frame-decoder.js";
import type { Lookup } from "./lookup.js";
import {
  DEFAULT_CONTROLS,
  type Simulation,
  type StackEntry,
  type TraceNode,
} from "./simulation.js";
import { stackOf } from "./stack.js";

export type { SourceFile };

/** `file` is a place in `WholeTrace.files`. */
type Place = { file: number; line: number };

/** `failure` numbers the calls on the way to the failure, from the transaction's own. */
export type Row = TraceNode & { declared?: Place; failure?: number };
export type Stop = StackEntry & { file?: number; failure: number };

/** Text from contracts has passed the gate. */
export type WholeTrace = {
  simulation: Simulation;
  rows: Row[];
  /** Innermost first. */
  stack: Stop[];
  files: SourceFile[];
};

const EFFECTS = { ...DEFAULT_CONTROLS, includeCallTrace: false, includeStateDiff: true };
const EVERY_ROW = {
  ...DEFAULT_CONTROLS,
  includeOpcodeFrames: true,
  maxTraceNodes: Number.POSITIVE_INFINITY,
  maxTraceDepth: Number.POSITIVE_INFINITY,
};

export async function wholeTrace(
  recording: Recording,
  called: AbiFunction | undefined,
  lookup: Lookup,
): Promise<WholeTrace> {
  const { trace } = recording;
  const scene = await sceneOf(trace, called, EVERY_ROW, lookup, trace.frames);
  const simulation = await explain(recording, called, EFFECTS, lookup);
  const path = failurePath(trace);
  const shelf = new Shelf();
  const annotate = (frame: Frame): Partial<Row> => {
    const build = scene.participants.buildOf(frame);
    const declared = build && shelf.declared(build, scene.reader.functionName(frame));
    const isFatal = path[frame.depth] === frame;
    return { ...(declared && { declared }), ...(isFatal && { failure: frame.depth }) };
  };
  const { callTrace: rows = [] } = detailOf(scene, EVERY_ROW, lookup, annotate);
  const innermost = path.slice(-MAX_STACK_FRAMES).reverse();
  const stack = innermost.flatMap((frame) => stopsIn(frame, path[frame.depth + 1], scene, shelf));
  return { simulation, rows, stack, files: shelf.files };
}

function stopsIn(frame: Frame, callee: Frame | undefined, scene: Scene, shelf: Shelf): Stop[] {
  const entries = callee
    ? stackOf([frame, callee], scene).slice(stackOf([callee], scene).length)
    : stackOf([frame], scene);
  const sources = Object.values(scene.participants.buildOf(frame)?.sources ?? {});
  return entries.map((entry) => {
    const source = sources.find(({ path }) => inert(path) === entry.path);
    return { ...entry, failure: frame.depth, ...(source && { file: shelf.add(source) }) };
  });
}

/** The files that rows point into. Two contracts may each have a file of one name. */
class Shelf {
  readonly files: SourceFile[] = [];
  readonly #originals: SourceFile[] = [];
  readonly #places = new Map<Build["contract"], Map<string, Place | undefined>>();

  add(source: SourceFile): number {
    const { path, content } = source;
    const known = this.#originals.findIndex((it) => it.path === path && it.content === content);
    if (known >= 0) return known;
    this.#originals.push(source);
    return this.files.push({ path: inert(path), content: visible(content) }) - 1;
  }

  declared(build: Build, name: string): Place | undefined {
    const places = this.#places.get(build.contract) ?? new Map<string, Place | undefined>();
    this.#places.set(build.contract, places);
    if (!places.has(name)) {
      const found = declarationOf(build, name);
      places.set(name, found && { file: this.add(found.file), line: found.line });
    }
    return places.get(name);
  }
}
