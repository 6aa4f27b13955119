// The record of a view call that has run, from which the same call can be answered again.
import { Flow } from "../enums";
import {
  ACCOUNT_NONCE,
  BLOCK_END,
  BLOCK_TIMESTAMP,
  ENTRY_VALUE,
  ENTRY_WARMTH,
  RETURN_END,
  RETURN_SIZE,
  WORD,
} from "../layout";
import { Account } from "./accounts";
import { copyRun, equalRuns } from "./bytes";
import { Code } from "./code";
import { COLD_SURCHARGE } from "./environment";
import { Probe, pass } from "./feedback";
import { Frame } from "./frame";
import { warm, watch, watchBlock } from "./journal";
import { copy, equal, SPREAD } from "./math/word";
import {
  coldGas,
  logColdGas,
  logRead,
  probesEnd,
  READ_KIND_MASK,
  ReadKind,
  readsEnd,
  truncateLogs,
} from "./read-log";
import { generation } from "./settings";
import { COLD_SLOT_SURCHARGE } from "./storage";

/** It is followed by its input, its reads, its output, and a path of the probes that it passed. */
@unmanaged
export class CachedView {
  /** In the same bucket. */
  next: i32;
  /** The one that was recorded before it. */
  previous: i32;
  key: i32;
  generation: i32;
  account: Account;
  code: Code;
  /** Null if the call never asked who made it. */
  caller: Account | null;
  inputSize: i32;
  reads: i32;
  readsEnd: i32;
  outputSize: i32;
  path: Probe;
  /** Success or a revert. */
  ending: Flow;
  /** How deep the calls within it went. */
  height: i32;
  /** What it costs when all that it reads is warm. */
  warmGas: i64;
  /** With this much, none of its frames can run out, whatever is cold. */
  ampleGas: i64;
}

/** So many calls down, the rule of 63/64 still leaves a frame more than half of the gas. */
export const MAX_HEIGHT = 32;

/** An entry of the read log, then at 8 the word that was there. */
const READ_SIZE = 8 + WORD;

const SEEN_BITS = 10;
/** By hash, where in the log an entry was last kept. A duplicate that this misses does no harm. */
const SEEN = i32(memory.data(4 << SEEN_BITS, 16));

/** @inline */
function aligned(size: i32): i32 {
  return (size + 7) & ~7;
}

/** @inline */
function getInputEnd(view: CachedView): i32 {
  return changetype<i32>(view) + offsetof<CachedView>() + view.inputSize;
}

/** What the frame that has just ended would have cost if all that it read had been warm. */
export function getWarmGas(frame: Frame): i64 {
  return frame.gasGiven - frame.gas - (coldGas - frame.coldMark);
}

/** The most bytes that the record of the frame that has just ended can take. */
export function measureView(frame: Frame): i32 {
  const runs = aligned(frame.inputSize) + aligned(load<i32>(RETURN_SIZE));
  const reads = ((readsEnd - frame.readsMark) >> 2) * READ_SIZE;
  return (
    offsetof<CachedView>() + runs + reads + offsetof<Probe>() + probesEnd - frame.probesMark + 8
  );
}

/** Drops the frame's repeated reads from the log. */
function dropDuplicates(frame: Frame): void {
  let end = frame.readsMark;
  for (let at = end; at < readsEnd; at += 4) {
    const entry = load<i32>(at);
    const line = SEEN + i32((u64(entry) * SPREAD) >> (64 - SEEN_BITS)) * 4;
    const kept = load<i32>(line);
    if (kept >= frame.readsMark && kept < end && load<i32>(kept) === entry) continue;
    store<i32>(line, end);
    store<i32>(end, entry);
    end += 4;
  }
  truncateLogs(end, probesEnd);
}

/** Nothing can have changed during the call, so what it read is still in place. */
function writeReads(view: CachedView, frame: Frame): void {
  dropDuplicates(frame);
  let read = view.reads;
  let surcharges = 0;
  for (let at = frame.readsMark; at < readsEnd; at += 4, read += READ_SIZE) {
    const entry = load<i32>(at);
    // The time is the likeliest word to have changed, so it is compared first.
    const place = entry === BLOCK_TIMESTAMP + ReadKind.Field ? view.reads : read;
    if (place !== read) copyRun(read + READ_SIZE, place + READ_SIZE, READ_SIZE);
    store<i32>(place, entry);
    copy(place + 8, entry & ~READ_KIND_MASK);
    if ((entry & READ_KIND_MASK) === ReadKind.Slot) surcharges += COLD_SLOT_SURCHARGE;
    if ((entry & READ_KIND_MASK) === ReadKind.Account) surcharges += COLD_SURCHARGE;
  }
  view.readsEnd = read;
  view.warmGas = getWarmGas(frame);
  view.ampleGas = 2 * (view.warmGas + surcharges);
}

/** Records the frame that has just ended, and gives the end of the record. */
export function writeView(view: CachedView, frame: Frame): i32 {
  view.key = frame.viewKey;
  view.generation = generation;
  view.account = frame.account;
  view.code = frame.code;
  view.caller = frame.usesCaller ? frame.caller : null;
  view.height = frame.height;
  view.inputSize = frame.inputSize;
  copyRun(getInputEnd(view), frame.input, frame.inputSize);
  view.reads = aligned(getInputEnd(view));
  writeReads(view, frame);
  view.outputSize = load<i32>(RETURN_SIZE);
  copyRun(view.readsEnd + view.outputSize, RETURN_END, view.outputSize);

  const path = changetype<Probe>(aligned(view.readsEnd + view.outputSize));
  const size = probesEnd - frame.probesMark;
  const end = changetype<i32>(path) + offsetof<Probe>() + size;
  path.hits = 0;
  path.stamp = 0;
  path.outcomes = 0;
  path.pathLength = size >> 2;
  copyRun(end, probesEnd, size);
  view.path = path;
  return aligned(end);
}

/** Whether the frame, which has not started, would do just what the recorded one did. */
export function matches(view: CachedView, frame: Frame): bool {
  if (view.generation !== generation || view.account !== frame.account) return false;
  if (view.code !== frame.code || (view.caller && view.caller !== frame.caller)) return false;
  if (view.inputSize !== frame.inputSize || frame.gas < view.ampleGas) return false;
  for (let read = view.reads; read < view.readsEnd; read += READ_SIZE) {
    if (!equal(read + 8, load<i32>(read) & ~READ_KIND_MASK)) return false;
  }
  return equalRuns(getInputEnd(view), frame.input, frame.inputSize);
}

/** Has every effect that running the frame would: on gas, warmth, watchers, coverage and output. */
export function replay(view: CachedView, frame: Frame): void {
  let surcharges = 0;
  for (let read = view.reads; read < view.readsEnd; read += READ_SIZE) {
    const entry = load<i32>(read);
    const kind = entry & READ_KIND_MASK;
    const word = entry - kind;
    logRead(entry);
    if (kind !== ReadKind.Field) watch(word);
    else if (word < BLOCK_END) watchBlock();
    if (kind === ReadKind.Slot && warm(word - ENTRY_VALUE + ENTRY_WARMTH))
      surcharges += COLD_SLOT_SURCHARGE;
    if (kind === ReadKind.Account && warm(word - ACCOUNT_NONCE + ENTRY_WARMTH))
      surcharges += COLD_SURCHARGE;
  }
  logColdGas(surcharges);
  frame.gas -= view.warmGas + surcharges;
  frame.height = view.height;
  if (view.path.pathLength) pass(changetype<i32>(view.path));
  copyRun(RETURN_END, view.readsEnd + view.outputSize, view.outputSize);
  store<i32>(RETURN_SIZE, view.outputSize);
}
