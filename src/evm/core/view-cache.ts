// Answers a STATICCALL from an earlier run of it, if all that it read is as it was then. Harnesses
// take the same snapshots before and after every call, and properties ask the same getters.

import { Flow, Kind } from "../enums";
import {
  ACCOUNT_NONCE,
  MAX_DEPTH,
  VIEW_BUCKET_BITS,
  VIEW_BUCKETS,
  VIEW_MISS_BITS,
  VIEW_MISSES,
  VIEWS,
  VIEWS_END,
  WORD,
} from "../layout";
import { getAddress } from "./accounts";
import { hashRun } from "./bytes";
import { CachedView, MAX_HEIGHT, matches, measureView, replay, writeView } from "./cached-view";
import { spreadPath } from "./feedback";
import { Frame, getParent } from "./frame";
import { isInsideObserved } from "./interception";
import { SPREAD } from "./math/word";
import {
  coldGas,
  logProbe,
  logRead,
  probesEnd,
  ReadKind,
  readsEnd,
  recordedDepth,
  startRecording,
  stopRecording,
  truncateLogs,
} from "./read-log";
import { threshold } from "./settings";

const MAX_INPUT = 32 * WORD;
const MAX_VIEW = 256 * 1024;
/** A call has a record for each state that it ran in. The most recently used are tried. */
const MAX_TRIES = 6;

// A function whose calls keep missing is left alone for a while.
const MISSES_PER_HIT = 6;
const MAX_MISSES = 256;
const SKIPPED_CALLS = 4096;

let end = VIEWS;
let newest = 0;

/** Counts the replays so far as passes through their probes. Outer calls are the newer. */
export function spreadViewHits(): void {
  for (let at = newest; at; at = changetype<CachedView>(at).previous) {
    spreadPath(changetype<CachedView>(at).path);
  }
}

function dropViews(): void {
  if (newest) memory.fill(VIEW_BUCKETS, 0, 4 << VIEW_BUCKET_BITS);
  end = VIEWS;
  newest = 0;
}

export function resetViews(): void {
  dropViews();
  memory.fill(VIEW_MISSES, 0, 2 << VIEW_MISS_BITS);
}

/**
 * Before a transaction, since a running one holds on to the records that it has used.
 * @inline
 */
export function prepareViews(): void {
  stopRecording();
  if (end <= VIEWS_END - MAX_VIEW) return;
  spreadViewHits();
  dropViews();
}

/** @inline */
function hashCall(frame: Frame): i32 {
  const input = hashRun(frame.input, frame.inputSize);
  return i32((input + u64(getAddress(frame.account)) * SPREAD) >> 32);
}

/** @inline */
function getBucket(key: i32): i32 {
  return VIEW_BUCKETS + (key >>> (32 - VIEW_BUCKET_BITS)) * 4;
}

/**
 * Where the misses of the frame's function are counted. A negative count is of calls to skip.
 * @inline
 */
function getMissCounter(frame: Frame): i32 {
  const selector = frame.inputSize >= 4 && frame.code.size ? load<u32>(frame.input - 4) : 0;
  const mixed = ((u64(getAddress(frame.account)) << 32) | selector) * SPREAD;
  return VIEW_MISSES + i32(mixed >> (64 - VIEW_MISS_BITS)) * 2;
}

/** Moves what it finds to the front of its bucket. */
function find(frame: Frame): CachedView | null {
  const bucket = getBucket(frame.viewKey);
  let link = bucket;
  for (let tries = 0; tries < MAX_TRIES && load<i32>(link); tries++) {
    const view = load<CachedView>(link);
    if (view.key === frame.viewKey && matches(view, frame)) {
      store<i32>(link, view.next);
      view.next = load<i32>(bucket);
      store<CachedView>(bucket, view);
      return view;
    }
    link = changetype<i32>(view) + offsetof<CachedView>("next");
  }
  return null;
}

/** True if the static call has been answered. If not it has to run, and may be recorded. */
export function answerView(frame: Frame): bool {
  if (threshold < 0 || isInsideObserved(frame) || frame.inputSize > MAX_INPUT) return false;
  if (frame.depth === 0 || frame.depth + MAX_HEIGHT > MAX_DEPTH) return false;
  const counter = getMissCounter(frame);
  const misses = i32(load<i16>(counter));
  store<i16>(counter, misses === MAX_MISSES ? -SKIPPED_CALLS : misses + 1);
  if (misses < 0) return false;

  frame.viewKey = hashCall(frame);
  const view = find(frame);
  if (view) {
    store<i16>(counter, max(0, misses - MISSES_PER_HIT));
    replay(view, frame);
    return true;
  }
  if (!recordedDepth) startRecording(frame.depth);
  frame.readsMark = readsEnd;
  frame.probesMark = probesEnd;
  frame.coldMark = coldGas;
  // The identity says which slots are the account's.
  logRead(getAddress(frame.account) + ACCOUNT_NONCE + ReadKind.Cell);
  return false;
}

function keep(frame: Frame): void {
  if (frame.height > MAX_HEIGHT || measureView(frame) > min(MAX_VIEW, VIEWS_END - end)) return;
  const view = changetype<CachedView>(end);
  const viewEnd = writeView(view, frame);
  // With little to spare, a call within it may have been given less than it would get another time.
  if (frame.gasGiven < view.ampleGas) return;
  view.next = load<i32>(getBucket(view.key));
  store<CachedView>(getBucket(view.key), view);
  view.previous = newest;
  newest = end;
  end = viewEnd;
  truncateLogs(readsEnd, frame.probesMark);
  if (view.path.pathLength) logProbe(changetype<i32>(view.path));
}

/** To be called as any frame ends while calls are being recorded. */
export function closeRecorded(frame: Frame, ending: Flow): void {
  // A failure undoes the warming of what was read, which a replay would not.
  if (ending !== Flow.Success) {
    stopRecording();
    return;
  }
  if (frame.readsMark) keep(frame);
  if (frame.depth === recordedDepth) stopRecording();
  const parent = getParent(frame);
  parent.height = max(parent.height, frame.height + 1);
  if (frame.kind === Kind.DelegateCall) parent.usesCaller |= frame.usesCaller;
}
