import { checksumAddress, wordToHex } from "../primitives/bytes.js";
import type { StorageLocation } from "../storage-layout/layout.js";
import { nameUsedSlot } from "../storage-layout/name-slot.js";
import { decodeInSlot } from "../storage-layout/packed.js";
import { type Frame, listTraceActions, type Trace } from "../trace/trace.js";
import type { TraceContext } from "./frame-decoder.js";
import type { StateChange } from "./simulation.js";

export type SlotChange = { writer: Frame; slot: bigint; before: bigint; after: bigint };

/** The slots that the transaction leaves changed, in the order of their first write. */
export function changedSlots(trace: Trace): SlotChange[] {
  const changes = new Map<string, SlotChange>();
  for (const [action, writer] of listTraceActions(trace)) {
    if (action.type !== "sstore" || !writer.lasts) continue;
    const { slot, after } = action;
    const key = `${writer.address} ${slot}`;
    changes.set(key, { writer, slot, before: changes.get(key)?.before ?? action.before, after });
  }
  return [...changes.values()].filter(({ before, after }) => before !== after);
}

/** By the layout of the code that ran, which behind a proxy is the implementation's. */
export function variablesIn(
  slot: bigint,
  frame: Frame,
  { trace, participants }: TraceContext,
): StorageLocation[] {
  return nameUsedSlot(participants.getLayout(frame), slot, trace.preimages);
}

/** One entry for each variable of the slot that changed; the raw words for what has no name. */
export function describeChange(change: SlotChange, context: TraceContext): StateChange[] {
  const { writer, slot, before, after } = change;
  const place = { address: checksumAddress(writer.address), slot: wordToHex(slot) };
  const entries: StateChange[] = [];
  let unexplained = before ^ after;
  for (const location of variablesIn(slot, writer, context)) {
    const was = decodeInSlot(location, before).value as string | boolean;
    const is = decodeInSlot(location, after).value as string | boolean;
    if (was === is) continue;
    entries.push({ ...place, variable: location.path, before: was, after: is });
    const bits = BigInt.asUintN(8 * Number(location.type.numberOfBytes), -1n);
    unexplained &= ~(bits << BigInt(8 * location.offset));
  }
  if (unexplained !== 0n)
    entries.push({ ...place, before: wordToHex(before), after: wordToHex(after) });
  return entries;
}
