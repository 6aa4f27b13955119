// Answers a call from an earlier run of it that changed nothing, if all that it read is as it was
// then. Harnesses take the same snapshots before and after every call, and properties ask the same
// getters. Such a call is a view here, whether or not it is static.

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
import {
  CachedView,
  getWarmGas,
  MAX_HEIGHT,
  matches,
  measureView,
  replay,
  writeView,
} from "./cached-view";
import { spreadPath } from "./feedback";
import { Frame, getParent, valueIn } from "./frame";
import { isInsideObserved } from "./interception";
import { isZero, SPREAD } from "./math/word";
import {
  coldGas,
  logProbe,
  logRead,
  probesEnd,
  ReadKind,
  readsEnd,
  recorded,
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
const MAX_MISSES = 192;
const SKIPPED_CALLS = 16384;
/** A hit makes up for a miss for each `LEAST_GAS` that it has saved, and for at most so many. */
const MISSES_PER_HIT = 8;
/** Code that costs less runs as quickly as it is looked up. Such a call counts as several misses. */
const LEAST_GAS = 1000;
const MISSES_PER_CHEAP_CALL = 4;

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

/**
 * How a frame that has not started ends, if it is known. `Next` if it has to run.
 * @inline
 */
export function answerView(frame: Frame): Flow {
  if (frame.kind !== Kind.StaticCall && frame.kind !== Kind.Call) return Flow.Next;
  const counter = getMissCounter(frame);
  const misses = i32(load<i16>(counter));
  if (misses >= 0) return isCacheable(frame) ? replayOrRecord(frame, counter) : Flow.Next;
  store<i16>(counter, misses + 1);
  return Flow.Next;
}

function isCacheable(frame: Frame): bool {
  if (threshold < 0 || isInsideObserved(frame) || !isZero(valueIn(frame))) return false;
  return frame.inputSize <= MAX_INPUT && frame.depth + MAX_HEIGHT <= MAX_DEPTH;
}

function replayOrRecord(frame: Frame, counter: i32): Flow {
  frame.viewKey = hashCall(frame);
  const view = find(frame);
  const misses = i32(load<i16>(counter));
  if (view) {
    const worth = frame.codeAccount.host ? MISSES_PER_HIT : view.warmGas / LEAST_GAS;
    store<i16>(counter, max(0, misses - i32(min<i64>(worth, MISSES_PER_HIT))));
    replay(view, frame);
    return view.ending;
  }
  store<i16>(counter, misses >= MAX_MISSES ? -SKIPPED_CALLS : misses + 1);
  if (!recorded) startRecording(changetype<i32>(frame));
  frame.readsMark = readsEnd;
  frame.probesMark = probesEnd;
  frame.coldMark = coldGas;
  // The identity says which slots are the account's.
  logRead(getAddress(frame.account) + ACCOUNT_NONCE + ReadKind.Cell);
  return Flow.Next;
}

function keep(frame: Frame, ending: Flow): void {
  if (!frame.codeAccount.host && getWarmGas(frame) < LEAST_GAS) {
    const counter = getMissCounter(frame);
    store<i16>(counter, load<i16>(counter) + MISSES_PER_CHEAP_CALL);
    return;
  }
  if (frame.height > MAX_HEIGHT || measureView(frame) > min(MAX_VIEW, VIEWS_END - end)) return;
  const view = changetype<CachedView>(end);
  const viewEnd = writeView(view, frame);
  // With little to spare, a call within it may have been given less than it would get another time.
  if (frame.gasGiven < view.ampleGas) return;
  view.next = load<i32>(getBucket(view.key));
  store<CachedView>(getBucket(view.key), view);
  view.ending = ending;
  view.previous = newest;
  newest = end;
  end = viewEnd;
  truncateLogs(readsEnd, frame.probesMark);
  if (view.path.pathLength) logProbe(changetype<i32>(view.path));
}

/** To be called as any frame ends while calls are being recorded. */
export function closeRecorded(frame: Frame, ending: Flow): void {
  if (frame.readsMark && ending <= Flow.Revert) keep(frame, ending);
  // A failure undoes the warming of what was read, which the replay of an outer call would not.
  if (ending !== Flow.Success || changetype<i32>(frame) === recorded) {
    stopRecording();
    return;
  }
  const parent = getParent(frame);
  parent.height = max(parent.height, frame.height + 1);
  if (frame.kind === Kind.DelegateCall) parent.usesCaller |= frame.usesCaller;
}
