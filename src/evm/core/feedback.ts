// What a fuzzer learns from a transaction: the blocks and branches that it passed, and how near
// each comparison came to a result that it has never had.

import { CallOutcome, Flow, Hook } from "../enums";
import {
  APPROACHED,
  DISCOVERED,
  MAGNITUDE,
  MAGNITUDE_BITS,
  MAGNITUDES,
  OPERANDS,
  OPERANDS_END,
  OPERANDS_ENTRY,
  OPERANDS_LIMIT,
  PROBE_SIZE,
  TRAIL,
  WORD,
} from "../layout";
import { stamp } from "./journal";
import { bitLength, copy, upperDifference, upperLimbs } from "./math/word";
import { logProbe } from "./read-log";
import { hooks } from "./settings";
import { Comparison, reserve } from "./shape";

/**
 * Counts the passes through a block or one side of a branch. Compiled code counts a whole path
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
  /** Of a block: the interpreter has run it up to this offset, which is short if it always halted. */
  reach: i32;
  /** The passes of the paths through it. Reports move them here, apart from what steers a run. */
  pathHits: u64;
}

/** The probes that this transaction has passed, each once. */
let trailEnd = TRAIL;
let newestPath = 0;

export function forgetFeedback(): void {
  newestPath = 0;
  trailEnd = TRAIL;
  memory.fill(MAGNITUDES, 0, 1 << MAGNITUDE_BITS);
}

/** @inline */
export function pass(at: i32): void {
  const probe = changetype<Probe>(at);
  probe.hits++;
  logProbe(at);
  if (probe.stamp !== stamp && trailEnd < OPERANDS) {
    probe.stamp = stamp;
    store<i32>(trailEnd, at);
    trailEnd += 4;
  }
}

/** @inline */
export function noteReach(at: i32, pc: i32, flow: Flow): void {
  const probe = changetype<Probe>(at);
  const halted = flow > Flow.Revert && flow < Flow.Next;
  probe.reach = max(probe.reach, halted ? pc + 1 : i32.MAX_VALUE);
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

/** Moves a path's count to its probes. The path of a cached view call has other paths among them. */
export function spreadPath(path: Probe): void {
  if (path.hits === 0) return;
  for (let i = 0; i < path.pathLength; i++) {
    const probe = load<Probe>(changetype<i32>(path) + i * 4, PROBE_SIZE);
    if (probe.pathLength) probe.hits += path.hits;
    else probe.pathHits += path.hits;
  }
  path.hits = 0;
}

export function spreadCompiledHits(): void {
  for (let at = newestPath; at; at = changetype<Probe>(at).nextPath) {
    spreadPath(changetype<Probe>(at));
  }
}

function discover(at: i32, outcome: i32): void {
  const probe = changetype<Probe>(at);
  if (probe.outcomes & outcome) return;
  probe.outcomes |= outcome;
  if (probe.pathLength === 0) store<i32>(DISCOVERED, at);
  for (let i = 0; i < probe.pathLength; i++) discover(load<i32>(at + i * 4, PROBE_SIZE), outcome);
}

/** Marks the trail with how its transaction ended. */
export function closeTrail(status: Flow): void {
  let outcome = CallOutcome.Error;
  if (status === Flow.Success) outcome = CallOutcome.Success;
  else if (status === Flow.Revert) outcome = CallOutcome.Revert;
  else if (status === Flow.OutOfGas) outcome = CallOutcome.OutOfGas;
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
  if (hooks & Hook.Operands) keepOperands(site, top, result);
  if (comparison.seen === 3) return;
  comparison.seen |= 1 << result;
  if (comparison.seen === 3) {
    comparison.gap = 0;
    store<i32>(DISCOVERED, site);
    return;
  }
  // Only near misses are measured here, because compiled code makes this test on every pass.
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

function keepOperands(site: i32, top: i32, result: i32): void {
  const entry = load<i32>(OPERANDS_END);
  if (entry >= OPERANDS_LIMIT) return;
  copy(entry, top);
  copy(entry + WORD, top - WORD);
  store<i32>(entry, site, 2 * WORD);
  store<i32>(entry, result, 2 * WORD + 4);
  store<i32>(OPERANDS_END, entry + OPERANDS_ENTRY);
}

/**
 * Notes how large a value a state variable is given. Mappings and arrays have hashes for keys,
 * and are left out.
 * @inline
 */
export function stored(shape: i32, key: i32, value: i32): void {
  if (upperLimbs(key) | (load<u64>(key) >> 10)) return;
  const bits = bitLength(value);
  const magnitude = bits <= 8 ? bits : 8 + (bits >> 4);
  const mixed = u32(shape + (load<i32>(key) * 32 + magnitude) * 0x10001) * u32(0x9e3779b1);
  const place = i32(mixed >> (32 - MAGNITUDE_BITS));
  if (load<u8>(place, MAGNITUDES)) return;
  store<u8>(place, 1, MAGNITUDES);
  store<i32>(MAGNITUDE, 1);
}
