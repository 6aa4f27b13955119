import { Flow, ForkLevel, Hook, Intercept, SlotAccess } from "../enums";
import { ENTRY_VALUE, TRANSIENT, TRANSIENT_ENTRY, WORD } from "../layout";
import { Account, access, getAddress, Holder } from "./accounts";
import { stored } from "./feedback";
import { charge, Frame, OK } from "./frame";
import { interceptSlot, loadSlot, traceRead, traceWrite } from "./host";
import { record, scope, watch } from "./journal";
import { copy, equal, isZero, setSmall } from "./math/word";
import { logColdGas, logRead, ReadKind, stopRecording } from "./read-log";
import { fork, hooks, intercepts, remote } from "./settings";
import { state, transient } from "./table";

@unmanaged
export class Slot extends Holder {
  /** The transaction at whose start the slot held the original value. */
  writtenIn: u64;
  original0: u64;
  original1: u64;
  original2: u64;
  original3: u64;
}

const FETCHED = i32(memory.data(32, 16));

const WARM_ACCESS = 100;
const COLD_SLOT = 2100;
export const COLD_SLOT_SURCHARGE = COLD_SLOT - WARM_ACCESS;
const SET = 20000;
const RESET = 2900;
const STIPEND = 2300;

function addSlot(account: Account, key: i32): i32 {
  const isRemote = remote && (account.storage & 1) === 0;
  if (isRemote) loadSlot(getAddress(account), key, FETCHED);
  const slot = state.add(account.storage, key, offsetof<Slot>());
  if (isRemote) copy(slot + ENTRY_VALUE, FETCHED);
  return slot;
}

/** @inline */
export function slotAt(account: Account, key: i32): i32 {
  let slot = state.find(account.storage, key);
  if (slot === 0) slot = addSlot(account, key);
  watch(slot + ENTRY_VALUE);
  return slot;
}

export function sload(frame: Frame, top: i32): Flow {
  const slot = slotAt(frame.account, top);
  const isCold = access(changetype<Slot>(slot));
  logRead(slot + ENTRY_VALUE + ReadKind.Slot);
  if (isCold) {
    logColdGas(COLD_SLOT_SURCHARGE);
    if (!charge(frame, COLD_SLOT_SURCHARGE)) return Flow.OutOfGas;
  }
  if (intercepts & Intercept.Slots) {
    interceptSlot(getAddress(frame.account), slot, isCold ? SlotAccess.ColdRead : SlotAccess.Read);
  }
  copy(top, slot + ENTRY_VALUE);
  if (hooks & Hook.Effects) traceRead(getAddress(frame.account), slot);
  return OK;
}

/**
 * The cost of a write that changes the value. Adjusts the refund too (EIP-2200, EIP-3529).
 * @inline
 */
function priceChange(frame: Frame, original: i32, current: i32, value: i32): i64 {
  const clearing = fork >= ForkLevel.London ? 4800 : 15000;
  const wasZero = isZero(original);
  const firstWrite = wasZero ? SET : RESET;
  if (!wasZero && isZero(value)) frame.refund += clearing;
  if (equal(original, current)) return firstWrite;
  if (!wasZero && isZero(current)) frame.refund -= clearing;
  if (equal(original, value)) frame.refund += firstWrite - WARM_ACCESS;
  return WARM_ACCESS;
}

/** To be called before a slot is written, since later writes are priced by what it first held. */
export function keepOriginal(at: i32): void {
  const slot = changetype<Slot>(at);
  if (slot.writtenIn >= scope) return;
  slot.writtenIn = scope;
  copy(at + offsetof<Slot>("original0"), at + ENTRY_VALUE);
}

export function sstore(frame: Frame, top: i32): Flow {
  if (frame.isStatic) return Flow.StaticWrite;
  stopRecording();
  if (frame.gas <= STIPEND) return Flow.OutOfGas;
  const at = slotAt(frame.account, top);
  const slot = changetype<Slot>(at);
  const current = at + ENTRY_VALUE;
  const original = at + offsetof<Slot>("original0");
  const value = top - WORD;
  keepOriginal(at);
  const changes = !equal(current, value);
  const cost = changes ? priceChange(frame, original, current, value) : i64(WARM_ACCESS);
  if (!charge(frame, access(slot) ? cost + COLD_SLOT : cost)) return Flow.OutOfGas;
  if (hooks & Hook.Effects) traceWrite(getAddress(frame.account), at, value);
  if (intercepts & Intercept.Slots) interceptSlot(getAddress(frame.account), at, SlotAccess.Write);
  if (changes) {
    record(current);
    copy(current, value);
    stored(frame.code.shape, top, value);
  }
  return OK;
}

/** Transient slots below this are an outer transaction's. */
let transientFloor = TRANSIENT;

/** Hides the transient slots, until `closeTransient` is given the result. */
export function openTransient(): i32 {
  const outer = transientFloor;
  transientFloor = transient.end;
  return outer;
}

export function closeTransient(outer: i32): void {
  // The journal still names these cells, and a snapshot would copy what was left in them.
  for (let slot = transientFloor; slot < transient.end; slot += TRANSIENT_ENTRY) {
    setSmall(slot + ENTRY_VALUE, 0);
  }
  transient.truncate(transientFloor);
  transientFloor = outer;
}

/** @inline */
export function clearTransient(): void {
  transientFloor = TRANSIENT;
  if (transient.newest) transient.truncate(TRANSIENT);
}

export function tload(frame: Frame, top: i32): Flow {
  stopRecording();
  const slot = transient.find(frame.account.storage, top);
  if (slot >= transientFloor) copy(top, slot + ENTRY_VALUE);
  else setSmall(top, 0);
  return OK;
}

export function tstore(frame: Frame, top: i32): Flow {
  if (frame.isStatic) return Flow.StaticWrite;
  stopRecording();
  // As lasting storage, it is apart in each state.
  const owner = frame.account.storage;
  let slot = transient.find(owner, top);
  if (slot < transientFloor) slot = transient.add(owner, top, TRANSIENT_ENTRY);
  if (equal(slot + ENTRY_VALUE, top - WORD)) return OK;
  record(slot + ENTRY_VALUE);
  copy(slot + ENTRY_VALUE, top - WORD);
  return OK;
}
