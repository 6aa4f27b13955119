import type { AbiFunction } from "viem";
import { decodeResult } from "../decode/functions.js";
import { checksumAddress } from "../decode/hex.js";
import type { Address, Hex } from "../evm/types.js";
import { actionsOf, type Frame, type Trace } from "../execution/trace.js";
import { callTree } from "./call-tree.js";
import { failurePath } from "./failure-path.js";
import type { Lookup } from "./lookup.js";
import { Participants } from "./participants.js";
import { Reader, type Scene } from "./reader.js";
import { explainFailure, warnOfNoCode } from "./silent-failures.js";
import type { OutputControls, SimulatedLog, Simulation } from "./simulation.js";
import { stackOf } from "./stack.js";
import { changedSlots, describeChange, variablesIn } from "./state-diff.js";
import type { Token } from "./tokens.js";
import { describeTransfer, transfersOf } from "./transfers.js";

/** The most logs, transfers and changed slots that a result lists. */
const MAX_LISTED = 1000;
const MAX_STACK_FRAMES = 32;

/** What a run leaves, from which it can be explained without the chain. */
export type Recording = {
  trace: Trace;
  tokens: Map<Address, Token>;
  blockNumber: bigint;
  hardfork: Simulation["hardfork"];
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
  lookup: Lookup,
): Promise<Simulation> {
  const { trace, tokens } = recording;
  const root = trace.frames[0] as Frame;
  const path = failurePath(trace);
  const participants = new Participants(trace, lookup);
  const reader = new Reader(lookup.knowledge, participants, called);
  const scene = { trace, participants, reader };
  const listed = <Item>(items: Item[], what: string, most = MAX_LISTED): Item[] => {
    if (items.length > most)
      lookup.notes.add(`Only ${most} of ${items.length} ${what} are listed.`);
    return items.slice(0, most);
  };

  const logs = listed(lastingLogs(trace), "logs");
  const innermost = listed(path.toReversed(), "frames of the stack", MAX_STACK_FRAMES).reverse();
  const storageLayout = controls.includeStateDiff || controls.includeOpcodeFrames;
  await participants.identify(trace.frames, { storageLayout });
  await participants.identify(innermost, { storageLayout, sourceMaps: true });
  const isUnread =
    (root.status === "revert" && !reader.revert(root).explained) ||
    logs.some(({ log, emitter }) => !reader.log(log, emitter));
  if (isUnread) await lookup.learnProject();

  const stack = stackOf(innermost, scene);
  const transfers = listed([...transfersOf(trace)], "transfers");
  const changes = controls.includeStateDiff ? listed(changedSlots(trace), "changed slots") : [];
  const nameSlot = (frame: Frame, slot: bigint): string => {
    const names = variablesIn(slot, frame, scene).map((variable) => variable.path);
    return names.join(", ") || `slot 0x${slot.toString(16)}`;
  };
  const warnings = [...recording.warnings, warnOfNoCode(root, participants) ?? []].flat();
  return {
    ...(warnings.length > 0 && { warnings }),
    reverted: trace.status !== "success",
    call: reader.callText(root),
    from: checksumAddress(root.caller),
    ...(path.length > 0 ? failureOf(path, scene) : successOf(root, called, scene)),
    gasUsed: `0x${trace.gasUsed.toString(16)}`,
    blockNumber: `${recording.blockNumber}`,
    hardfork: recording.hardfork,
    stack,
    logs: logs.map(({ log, emitter }) => {
      const decoded = reader.log(log, emitter);
      return { ...log, address: checksumAddress(log.address), ...(decoded && { decoded }) };
    }),
    transfers: transfers.map((transfer) => describeTransfer(transfer, tokens)),
    ...(controls.includeCallTrace && {
      callTrace: callTree(trace.frames, { controls, reader, nameSlot }),
    }),
    ...(controls.includeStateDiff && {
      stateDiff: changes.flatMap((change) => describeChange(change, scene)),
    }),
    contracts: participants.names(),
    ...(lookup.notes.size > 0 && { notes: [...lookup.notes] }),
  };
}

function lastingLogs(trace: Trace): { log: SimulatedLog; emitter: Frame }[] {
  const logs = [];
  for (const [action, emitter] of actionsOf(trace)) {
    if (action.type === "log" && emitter.lasts) logs.push({ log: action.log, emitter });
  }
  return logs;
}

function successOf(
  root: Frame,
  called: AbiFunction | undefined,
  { trace, reader }: Scene,
): Outcome {
  const result: Hex = trace.output;
  if (trace.created) return { result, contractAddress: checksumAddress(trace.created) };
  const declared = called ?? reader.functionOf(root);
  const decoded = declared && decodeResult(declared, result);
  if (decoded) return { result, decoded: decoded.value };
  if (!declared || declared.outputs.length === 0) return { result };
  const explanation = "What it returned does not fit the function's declared return types.";
  return { result, explanation };
}

function failureOf(path: Frame[], scene: Scene): Outcome {
  const [root, origin] = [path[0], path.at(-1)] as [Frame, Frame];
  const explanation = explainFailure(origin, scene);
  // An error that was passed on unchanged is best read with the ABI of the code that raised it.
  const raiser = origin.output === root.output && !origin.cut ? origin : root;
  return {
    result: "0x",
    revertReason: raiser.status === "revert" ? scene.reader.revert(raiser).reason : raiser.status,
    revertData: scene.trace.output,
    error: root.status === "revert" ? "Execution reverted" : `Execution halted: ${root.status}`,
    ...(explanation && { explanation }),
  };
}
