// What a fuzzer learns from a transaction: the blocks and branches that it passed, and how near
// each comparison came to a result that it has never had.
import { Flow, Hook, Outcome } from "../enums";
import {
  APPROACHED,
  DISCOVERIES,
  OPERANDS,
  OPERANDS_END,
  OPERANDS_ENTRY,
  OPERANDS_LIMIT,
  PROBE_SIZE,
  TRAIL,
  WORD,
} from "../layout";
import { stamp } from "./journal";
import { hooks } from "./settings";
import { Comparison, reserve } from "./shape";
import { copy, upperDifference } from "./word";

/**
 * Counts the passes through a block or one side of a branch. Translated code counts a whole path
 * with one probe, which the addresses of the probes on that path follow.
 */
@unmanaged
export class Probe {
  hits: u64;
  /** The last transaction that passed. */
  stamp: u64;
  outcomes: i32;
  pathLength: i32;
  nextPath: i32;
}

/** The probes that this transaction has passed, each once. */
let trailEnd = TRAIL;
let newestPath = 0;

export function forgetPaths(): void {
  newestPath = 0;
  trailEnd = TRAIL;
}

/** @inline */
export function pass(at: i32): void {
  const probe = changetype<Probe>(at);
  probe.hits++;
  if (probe.stamp !== stamp && trailEnd < OPERANDS) {
    probe.stamp = stamp;
    store<i32>(trailEnd, at);
    trailEnd += 4;
  }
}

/** The host writes the addresses of the path's probes after it. Zero when there is no room. */
export function addPath(length: i32): i32 {
  const at = reserve(PROBE_SIZE + length * 4);
  if (at === 0) return 0;
  changetype<Probe>(at).pathLength = length;
  changetype<Probe>(at).nextPath = newestPath;
  newestPath = at;
  return at;
}

/** Moves the counts of paths to their probes, where a coverage report reads them. */
export function spreadHits(): void {
  for (let at = newestPath; at; at = changetype<Probe>(at).nextPath) {
    const path = changetype<Probe>(at);
    for (let i = 0; i < path.pathLength; i++) load<Probe>(at + i * 4, PROBE_SIZE).hits += path.hits;
    path.hits = 0;
  }
}

function discover(at: i32, outcome: i32): void {
  const probe = changetype<Probe>(at);
  if (probe.outcomes & outcome) return;
  probe.outcomes |= outcome;
  if (probe.pathLength === 0) store<i32>(DISCOVERIES, load<i32>(DISCOVERIES) + 1);
  for (let i = 0; i < probe.pathLength; i++) discover(load<i32>(at + i * 4, PROBE_SIZE), outcome);
}

/** Marks the trail with how its transaction ended. */
export function closeTrail(status: Flow): void {
  let outcome = Outcome.Error;
  if (status === Flow.Success) outcome = Outcome.Success;
  else if (status === Flow.Revert) outcome = Outcome.Revert;
  else if (status === Flow.OutOfGas) outcome = Outcome.OutOfGas;
  for (let at = TRAIL; at < trailEnd; at += 4) {
    if (!(load<Probe>(at).outcomes & outcome)) discover(load<i32>(at), outcome);
  }
  dropTrail();
}

export function dropTrail(): void {
  trailEnd = TRAIL;
}

/** Notes the two operands at the top of the stack. For an equality, `result` is "equal". */
export function compared(site: i32, top: i32, result: i32): void {
  const comparison = changetype<Comparison>(site);
  if (hooks & Hook.Operands) keepOperands(site, top);
  if (comparison.seen === 3) return;
  comparison.seen |= 1 << result;
  if (comparison.seen === 3) {
    comparison.gap = 0;
    store<i32>(DISCOVERIES, load<i32>(DISCOVERIES) + 1);
    return;
  }
  // Only near misses are measured here, because translated code makes this test on every pass.
  if (upperDifference(top, top - WORD)) return;
  const a = load<u64>(top);
  const b = load<u64>(top - WORD);
  const gap = a > b ? a - b : b - a;
  if (gap >= comparison.gap) return;
  comparison.gap = gap;
  copy(site, top);
  copy(site + WORD, top - WORD);
  store<i32>(APPROACHED, site);
}

function keepOperands(site: i32, top: i32): void {
  const entry = load<i32>(OPERANDS_END);
  if (entry >= OPERANDS_LIMIT) return;
  copy(entry, top);
  copy(entry + WORD, top - WORD);
  store<i32>(entry, site, 2 * WORD);
  store<i32>(OPERANDS_END, entry + OPERANDS_ENTRY);
}
