import {
  HASH_CACHE,
  HASH_COUNT,
  LONG_HASH_CACHE,
  RECENT_HASH_COUNT,
  RECENT_HASHES,
  WORD,
} from "../../layout";
import { copyRun, equalRuns, hashRun, swapBytes, zeroRun } from "../bytes";
import { copy, equal, fold, SPREAD, set } from "../math/word";
import { permute } from "./permutation";

const RATE = 136;
const STATE = i32(memory.data(200, 16));

/** Keccak-256 of a reversed run. */
export function keccak(into: i32, end: i32, size: i32): void {
  zeroRun(STATE + 200, 200);
  let next = end;
  let left = size;
  let at = 0;
  for (; left >= 8; left -= 8) {
    next -= 8;
    store<u64>(STATE + at, load<u64>(STATE + at) ^ swapBytes(load<u64>(next)));
    at += 8;
    if (at === RATE) {
      permute(STATE);
      at = 0;
    }
  }
  const padding = u64(1) << (left * 8);
  const tail = swapBytes(load<u64>(next - 8)) & (padding - 1);
  store<u64>(STATE + at, load<u64>(STATE + at) ^ tail ^ padding);
  store<u64>(STATE, load<u64>(STATE, RATE - 8) ^ (u64(1) << 63), RATE - 8);
  permute(STATE);
  set(
    into,
    swapBytes(load<u64>(STATE, 24)),
    swapBytes(load<u64>(STATE, 16)),
    swapBytes(load<u64>(STATE, 8)),
    swapBytes(load<u64>(STATE)),
  );
}

// A line of the cache holds a preimage of one or two words, its digest, and its size.
const LINE = 128;
const LINE_BITS = 12;
const DIGEST = 2 * WORD;
const SIZE = 3 * WORD;

// A line for a longer preimage holds its digest, its size, and then the preimage.
const LONG_LINE = 256;
const LONG_LINE_BITS = 9;
const MAX_LONG = LONG_LINE - 2 * WORD;

/** The ids of markets, pools and orders are hashes of a few words, computed at each use. */
function cachedLongKeccak(into: i32, end: i32, size: i32): void {
  const line = LONG_HASH_CACHE + i32(hashRun(end, size) >> (64 - LONG_LINE_BITS)) * LONG_LINE;
  // An unused line must not pass for that of an empty preimage.
  if (load<i32>(line, WORD) !== size + 1 || !equalRuns(line + LONG_LINE, end, size)) {
    store<i32>(line, size + 1, WORD);
    copyRun(line + LONG_LINE, end, size);
    keccak(line, end, size);
  }
  copy(into, line);
}

/** Mappings hash the same few keys over and over, so short preimages go through a cache. */
export function cachedKeccak(into: i32, end: i32, size: i32): void {
  const first = end - WORD;
  const last = end - size;
  let digest: i32;
  if (size === WORD || size === 2 * WORD) {
    const mixed = (rotl(fold(first) * SPREAD, 32) + fold(last)) * SPREAD;
    const line = HASH_CACHE + i32(mixed >> (64 - LINE_BITS)) * LINE;
    digest = line + DIGEST;
    if (load<i32>(line, SIZE) !== size || !equal(line, first) || !equal(line + WORD, last)) {
      copy(line, first);
      copy(line + WORD, last);
      store<i32>(line, size, SIZE);
      keccak(digest, end, size);
    }
  } else {
    // Other digests rest in the cache only so that the fuzzer can find them there.
    if (size <= MAX_LONG) cachedLongKeccak(into, end, size);
    else keccak(into, end, size);
    const line = HASH_CACHE + i32(load<u64>(into) >> (64 - LINE_BITS)) * LINE;
    digest = line + DIGEST;
    store<i32>(line, 0, SIZE);
    copy(digest, into);
  }
  copy(into, digest);
  const count = load<i32>(HASH_COUNT);
  store<i32>((count & (RECENT_HASH_COUNT - 1)) * 4, digest, RECENT_HASHES);
  store<i32>(HASH_COUNT, count + 1);
}
