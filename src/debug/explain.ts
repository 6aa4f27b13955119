import type { AbiFunction } from "viem";
import { decodeResult } from "../abi/functions.js";
import type { Hardfork } from "../evm/types.js";
import { type Address, checksumAddress, type Hex } from "../primitives/bytes.js";
import { type Frame, listTraceActions, type Trace } from "../trace/trace.js";
import { netChanges } from "./assets/net-changes.js";
import { describeTransfer, findTransfers, type Token } from "./assets/transfers.js";
import { callTree, isOpcodeFrame, type TreeOptions } from "./call-tree.js";
import { FrameDecoder, type TraceContext } from "./frame-decoder.js";
import type { BuildLookup } from "./lookup.js";
import { Participants } from "./participants.js";
import { explainFailure, warnOfNoCode } from "./silent-failures.js";
import type { OutputControls, SimulatedLog, Simulation } from "./simulation.js";
import { failurePath } from "./stack/failure-path.js";
import { buildSourceStack } from "./stack/stack.js";
import { changedSlots, describeChange, variablesIn } from "./state-diff.js";

/** The most logs, transfers and changed slots that a result lists. */
const MAX_LISTED = 1000;
export const MAX_STACK_FRAMES = 32;

/** What a run leaves, from which it can be explained without the chain. */
export type Recording = {
  trace: Trace;
  tokens: Map<Address, Token>;
  blockNumber: bigint;
  chainId?: bigint;
  hardfork: Hardfork;
  mined?: Required<Pick<Simulation, "txHash" | "matchesReceipt">>;
  warnings: string[];
};

type Outcome = Pick<
  Simulation,
  "result" | "decoded" | "contractAddress" | "revertReason" | "revertData" | "error" | "explanation"
>;

/** Puts a recording in the words of the source. `called` is its function, if the user said which. */
export async function explain(
  recording: Recording,
  called: AbiFunction | undefined,
  controls: OutputControls,
  lookup: BuildLookup,
): Promise<Simulation> {
  const { trace, tokens } = recording;
  const root = trace.frames[0] as Frame;
  const path = failurePath(trace);
  const logs = listed(lastingLogs(trace), "logs", lookup);
  const innermost = listed(path.toReversed(), "frames of the stack", lookup, MAX_STACK_FRAMES);
  const context = await buildTraceContext(trace, called, controls, lookup, innermost.reverse());
  const { participants, decoder } = context;
  const isUnread =
    (root.status === "revert" && !decoder.revert(root).explained) ||
    logs.some(({ log, emitter }) => !decoder.log(log, emitter)) ||
    decoder.innerCalls(root).some(({ text }) => /^0x./.test(text));
  if (isUnread) await lookup.learnProject();

  const stack = buildSourceStack(innermost, context);
  const transfers = [...findTransfers(trace)].map((transfer) => describeTransfer(transfer, tokens));
  const net = listed(netChanges(transfers), "net changes", lookup);
  const innerCalls = decoder.innerCalls(root);
  const warnings = [...recording.warnings, warnOfNoCode(root, participants) ?? []].flat();
  return {
    ...(warnings.length > 0 && { warnings }),
    reverted: trace.status !== "success",
    ...recording.mined,
    call: decoder.callText(root),
    from: checksumAddress(root.caller),
    ...(path.length > 0 ? describeFailure(path, context) : getSuccess(root, called, context)),
    gasUsed: `0x${trace.gasUsed.toString(16)}`,
    blockNumber: `${recording.blockNumber}`,
    ...(recording.chainId !== undefined && { chainId: `${recording.chainId}` }),
    hardfork: recording.hardfork,
    stack,
    logs: logs.map(({ log, emitter }) => {
      const decoded = decoder.log(log, emitter);
      return { ...log, address: checksumAddress(log.address), ...(decoded && { decoded }) };
    }),
    transfers: listed(transfers, "transfers", lookup),
    ...(net.length > 0 && { netChanges: net }),
    ...(innerCalls.length > 0 && { innerCalls }),
    ...describeDetail(context, controls, lookup),
    contracts: participants.names(),
    ...(lookup.notes.size > 0 && { notes: [...lookup.notes] }),
  };
}

/** A simulation as it was explained, with the parts that depend on the controls made anew. */
export async function explainAgain(
  simulation: Simulation,
  trace: Trace,
  called: AbiFunction | undefined,
  controls: OutputControls,
  lookup: BuildLookup,
): Promise<Simulation> {
  for (const note of simulation.notes ?? []) lookup.notes.add(note);
  const context = await buildTraceContext(trace, called, controls, lookup, []);
  const detail = describeDetail(context, controls, lookup);
  return { ...simulation, ...detail, ...(lookup.notes.size > 0 && { notes: [...lookup.notes] }) };
}

/** Only the frames that need lines cost a compile with source maps. */
export async function buildTraceContext(
  trace: Trace,
  called: AbiFunction | undefined,
  controls: OutputControls,
  lookup: BuildLookup,
  needingLines: Frame[],
): Promise<TraceContext> {
  const participants = new Participants(trace, lookup);
  const storageLayout = controls.includeStateDiff || controls.includeOpcodeFrames;
  await participants.identify(trace.frames, { storageLayout });
  await participants.identify(needingLines, { storageLayout, sourceMaps: true });
  const decoder = new FrameDecoder(lookup.abiRegistry, participants, called);
  return { trace, participants, decoder };
}

export function describeDetail(
  context: TraceContext,
  controls: OutputControls,
  lookup: BuildLookup,
  annotate?: TreeOptions["annotate"],
): Partial<Simulation> {
  const { trace, decoder } = context;
  const nameSlot = (frame: Frame, slot: bigint): string => {
    const names = variablesIn(slot, frame, context).map((variable) => variable.path);
    return names.join(", ") || `slot 0x${slot.toString(16)}`;
  };
  const detail: Partial<Simulation> = {};
  if (controls.includeCallTrace) {
    detail.callTrace = callTree(trace, { controls, decoder, nameSlot, annotate });
    const hidden = trace.frames.flatMap(({ actions }) => actions).filter(isOpcodeFrame).length;
    if (hidden > 0 && !controls.includeOpcodeFrames) detail.hiddenOpcodeFrames = hidden;
  }
  if (controls.includeStateDiff) {
    const changes = listed(changedSlots(trace), "changed slots", lookup);
    detail.stateDiff = changes.flatMap((change) => describeChange(change, context));
  }
  return detail;
}

function listed<Item>(
  items: Item[],
  what: string,
  { notes }: BuildLookup,
  most = MAX_LISTED,
): Item[] {
  if (items.length > most) notes.add(`Only ${most} of ${items.length} ${what} are listed.`);
  return items.slice(0, most);
}

function lastingLogs(trace: Trace): { log: SimulatedLog; emitter: Frame }[] {
  const logs = [];
  for (const [action, emitter] of listTraceActions(trace)) {
    if (action.type === "log" && emitter.lasts) logs.push({ log: action.log, emitter });
  }
  return logs;
}

function getSuccess(
  root: Frame,
  called: AbiFunction | undefined,
  { trace, decoder }: TraceContext,
): Outcome {
  const result: Hex = trace.output;
  if (trace.created) return { result, contractAddress: checksumAddress(trace.created) };
  const declared = called?.outputs.length ? called : (decoder.getFunction(root) ?? called);
  const decoded = declared && decodeResult(declared, result);
  if (decoded) return { result, decoded: decoded.value };
  const hasCode = trace.codes.get(root.codeAddress) !== "0x";
  if (!declared || declared.outputs.length === 0 || !hasCode) return { result };
  const explanation = "What it returned does not fit the function's declared return types.";
  return { result, explanation };
}

function describeFailure(path: Frame[], context: TraceContext): Outcome {
  const [root, origin] = [path[0], path.at(-1)] as [Frame, Frame];
  const explanation = explainFailure(origin, context);
  // An error that was passed on unchanged is best read with the ABI of the code that raised it.
  const raiser = origin.output === root.output && !origin.cut ? origin : root;
  return {
    result: "0x",
    revertReason:
      raiser.status === "revert" ? context.decoder.revert(raiser).reason : raiser.status,
    revertData: context.trace.output,
    error: root.status === "revert" ? "Execution reverted" : `Execution halted: ${root.status}`,
    ...(explanation && { explanation }),
  };
}
