// While a view call is being recorded for the cache: all that it reads, and the probes that it
// passes. Calls within it append to the same two lists.
import { PROBE_LOG, PROBE_LOG_END, READ_LOG, READ_LOG_END } from "../layout";

/** An entry of the log is the address of the word that was read, plus one of these. */
export enum ReadKind {
  /** A cell that costs the same whenever it is read. */
  Cell,
  /** A slot's value. The slot is warm afterwards. */
  Slot,
  /** An account's identity. The account is warm afterwards. */
  Account,
  /** A word of the block or the transaction. */
  Field,
}

export const READ_KIND_MASK = 3;

/** The frame of the outermost call that is being recorded, or zero. */
export let recorded = 0;
export let readsEnd = READ_LOG;
export let probesEnd = PROBE_LOG;
/** What cold accesses have cost on top of warm ones. */
export let coldGas = 0;

export function startRecording(frame: i32): void {
  recorded = frame;
  readsEnd = READ_LOG;
  probesEnd = PROBE_LOG;
  coldGas = 0;
}

/**
 * None of the open calls is cached, as when one changes something, or depends on what the log
 * cannot hold.
 * @inline
 */
export function stopRecording(): void {
  recorded = 0;
}

/** @inline */
export function logRead(entry: i32): void {
  if (!recorded) return;
  store<i32>(readsEnd, entry);
  readsEnd += 4;
  if (readsEnd === READ_LOG_END) stopRecording();
}

/** @inline */
export function logProbe(probe: i32): void {
  if (!recorded) return;
  store<i32>(probesEnd, probe);
  probesEnd += 4;
  if (probesEnd === PROBE_LOG_END) stopRecording();
}

/** @inline */
export function logColdGas(gas: i32): void {
  coldGas += gas;
}

export function truncateLogs(reads: i32, probes: i32): void {
  readsEnd = reads;
  probesEnd = probes;
}
