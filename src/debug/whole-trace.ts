// A transaction with nothing left out, and the source that it ran: what a page shows.
import type { AbiFunction } from "viem";
import { sanitize, sanitizeLines } from "../primitives/sanitize.js";
import type { Build } from "../project/types.js";
import type { Frame } from "../trace/trace.js";
import {
  buildTraceContext,
  describeDetail,
  explain,
  MAX_STACK_FRAMES,
  type Recording,
} from "./explain.js";
import type { TraceContext } from "./frame-decoder.js";
import type { BuildLookup } from "./lookup.js";
import {
  DEFAULT_CONTROLS,
  type Simulation,
  type StackEntry,
  type TraceNode,
} from "./simulation.js";
import { findDeclaration } from "./stack/declaration.js";
import { failurePath } from "./stack/failure-path.js";
import { buildSourceStack } from "./stack/stack.js";

export type TracedFile = { path: string; content: string };

/** `file` is a place in `WholeTrace.files`. */
type Place = { file: number; line: number };

/** `failure` numbers the calls on the way to the failure, from the transaction's own. */
export type Row = TraceNode & { declared?: Place; failure?: number };
export type TraceStop = StackEntry & { file?: number; failure: number };

/** Text from contracts is sanitized. */
export type WholeTrace = {
  simulation: Simulation;
  rows: Row[];
  /** Innermost first. */
  stack: TraceStop[];
  files: TracedFile[];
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
  lookup: BuildLookup,
): Promise<WholeTrace> {
  const { trace } = recording;
  const context = await buildTraceContext(trace, called, EVERY_ROW, lookup, trace.frames);
  const simulation = await explain(recording, called, EFFECTS, lookup);
  const path = failurePath(trace);
  const sourceTable = new SourceTable();
  const annotate = (frame: Frame): Partial<Row> => {
    const build = context.participants.findBuild(frame);
    const declared = build && sourceTable.declared(build, context.decoder.functionName(frame));
    const isFatal = path[frame.depth] === frame;
    return { ...(declared && { declared }), ...(isFatal && { failure: frame.depth }) };
  };
  const { callTrace: rows = [] } = describeDetail(context, EVERY_ROW, lookup, annotate);
  const innermost = path.slice(-MAX_STACK_FRAMES).reverse();
  const stack = innermost.flatMap((frame) =>
    stopsIn(frame, path[frame.depth + 1], context, sourceTable),
  );
  return { simulation, rows, stack, files: sourceTable.files };
}

function stopsIn(
  frame: Frame,
  callee: Frame | undefined,
  context: TraceContext,
  sourceTable: SourceTable,
): TraceStop[] {
  const entries = callee
    ? buildSourceStack([frame, callee], context).slice(buildSourceStack([callee], context).length)
    : buildSourceStack([frame], context);
  const sources = Object.values(context.participants.findBuild(frame)?.sources ?? {});
  return entries.map((entry) => {
    const source = sources.find(({ path }) => sanitize(path) === entry.path);
    return { ...entry, failure: frame.depth, ...(source && { file: sourceTable.add(source) }) };
  });
}

/** The files that rows point into. Two contracts may each have a file of one name. */
class SourceTable {
  readonly files: TracedFile[] = [];
  readonly #originals: TracedFile[] = [];
  readonly #places = new Map<Build["contract"], Map<string, Place | undefined>>();

  add(source: TracedFile): number {
    const { path, content } = source;
    const known = this.#originals.findIndex((it) => it.path === path && it.content === content);
    if (known >= 0) return known;
    this.#originals.push(source);
    return this.files.push({ path: sanitize(path), content: sanitizeLines(content) }) - 1;
  }

  declared(build: Build, name: string): Place | undefined {
    const places = this.#places.get(build.contract) ?? new Map<string, Place | undefined>();
    this.#places.set(build.contract, places);
    if (!places.has(name)) {
      const found = findDeclaration(build, name);
      places.set(name, found && { file: this.add(found.file), line: found.line });
    }
    return places.get(name);
  }
}
