// Makes and changes values that fit one word.
import { TypeKind } from "../../enums";
import { ENUM_BITS } from "../../fuzz-loop/records";
import { WORD, ZERO } from "../../layout";
import { shl } from "../math/bits";
import { multiply } from "../math/multiply";
import { add, copy, set, setSmall, subtract } from "../math/word";
import { dictionaryShare, draw, knownAddress } from "./dictionary";
import { below, chance, random, scaled } from "./random";

const ONES = u64.MAX_VALUE;
const OPERANDS = i32(memory.data(2 * WORD, 16));

/** Most numbers of the present sequence have no more bits than this. */
let usualBits = 256;

export function setUsualBits(bits: i32): void {
  usualBits = bits;
}

/** Whether the last value that was made is one of the five greatest of its type. */
let isNearLimit = false;

/**
 * Of the limb that starts at bit `from`, the bits under `bits`.
 * @inline
 */
function getMask(bits: i32, from: i32): u64 {
  const kept = bits - from;
  return select<u64>(ONES, select<u64>((u64(1) << kept) - 1, 0, kept > 0), kept >= 64);
}

/** Replaces all above the low `bits` with `fill`. */
function truncate(word: i32, bits: i32, fill: u64): void {
  store<u64>(word, fill ^ ((load<u64>(word) ^ fill) & getMask(bits, 0)));
  store<u64>(word, fill ^ ((load<u64>(word, 8) ^ fill) & getMask(bits, 64)), 8);
  store<u64>(word, fill ^ ((load<u64>(word, 16) ^ fill) & getMask(bits, 128)), 16);
  store<u64>(word, fill ^ ((load<u64>(word, 24) ^ fill) & getMask(bits, 192)), 24);
}

function nudge(word: i32, by: i64): void {
  set(OPERANDS, by, by >> 63, by >> 63, by >> 63);
  add(word, word, OPERANDS);
}

/** By fewer than 64 bits. */
function shiftDown(word: i32, by: u64): void {
  for (let at = 0; at < WORD; at += 8) {
    const above = at < WORD - 8 ? load<u64>(word + at, 8) << (64 - by) : 0;
    store<u64>(word + at, (load<u64>(word + at) >> by) | above);
  }
}

/** Fixed bytes are at the top of their word. A number that lies lower is moved there. */
function alignBytes(word: i32, bits: i32): void {
  const unused = 256 - bits;
  if (load<u64>(word, 24) >> 32 === 0) {
    copy(OPERANDS, word);
    setSmall(OPERANDS + WORD, unused);
    shl(OPERANDS + WORD);
    copy(word, OPERANDS);
  }
  for (let at = 0; at < WORD; at += 8) {
    store<u64>(word + at, load<u64>(word + at) & ~getMask(unused, at * 8));
  }
}

/**
 * Makes any word a valid value of the type.
 * @inline
 */
function fit(word: i32, kind: TypeKind, bits: i32): void {
  if (bits === 256) return;
  if (kind === TypeKind.FixedBytes) alignBytes(word, bits);
  else if (kind !== TypeKind.Signed) truncate(word, bits, 0);
  else truncate(word, bits, (load<i64>(word + ((bits - 1) >> 6) * 8) << (64 - bits)) >> 63);
}

/** One to nine times a power of ten up to 10^27. */
function makeRound(word: i32, bits: i32): void {
  const zeros = below(min(28, 1 + (bits * 3) / 10));
  let low = u64(1 + below(9));
  let high: u64 = 1;
  for (let i = 0; i < zeros; i++) {
    if (i < 18) low *= 10;
    else high *= 10;
  }
  setSmall(word, low);
  setSmall(OPERANDS, high);
  if (high > 1) multiply(word, word, OPERANDS);
}

/** @inline */
function invent(word: i32, bits: i32): void {
  const roll = below(100);
  if (roll >= 37) {
    // Amounts of tokens are the commonest numbers, and have less than 100 bits.
    const length = roll < 50 ? bits : 1 + below(roll < 75 ? min(bits, 96) : bits);
    set(word, random(), random(), random(), random());
    truncate(word, length, 0);
  } else if (roll >= 25) makeRound(word, bits);
  else if (roll < 15) setSmall(word, scaled(256));
  else {
    // Next to a power of two, most often the type's own limit or half of it.
    set(word, ONES, ONES, ONES, ONES);
    truncate(word, roll < 21 ? bits - (roll & 1) : 1 + below(bits), 0);
    nudge(word, below(4) - 1);
  }
}

export function makeScalar(word: i32, kind: TypeKind, bits: i32): void {
  if (bits > ENUM_BITS) {
    setSmall(word, below(bits - ENUM_BITS));
    return;
  }
  // An overflow often takes several operands near the limit, so one of them makes the next likely.
  isNearLimit = kind === TypeKind.Unsigned && chance(isNearLimit ? 50 : 1);
  if (isNearLimit) set(word, ONES - u64(below(5)), ONES, ONES, ONES);
  else if (kind === TypeKind.Bool) setSmall(word, random());
  else if (kind === TypeKind.Address && chance(80)) copy(word, knownAddress());
  else if (kind === TypeKind.Unsigned && usualBits < bits && chance(70)) {
    set(word, random(), random(), 0, 0);
    truncate(word, usualBits, 0);
  } else if (chance(dictionaryShare)) {
    copy(word, draw(kind === TypeKind.FixedBytes && bits === 256 ? 40 : 4));
    if (kind <= TypeKind.Signed && chance(30)) nudge(word, below(5) - 2);
  } else {
    invent(word, bits);
    if (kind === TypeKind.Signed && chance(50)) subtract(word, ZERO, word);
  }
  fit(word, kind, bits);
}

export function varyScalar(word: i32, kind: TypeKind, bits: i32): void {
  if (kind === TypeKind.Address || bits > ENUM_BITS || chance(55)) {
    makeScalar(word, kind, bits);
    return;
  }
  if (kind === TypeKind.Unsigned && chance(35)) {
    // From a sixteenth of the amount to twice as much.
    setSmall(OPERANDS, 1 + below(32));
    multiply(word, word, OPERANDS);
    shiftDown(word, 4);
  } else if (kind <= TypeKind.Signed && chance(70)) {
    nudge(word, (1 + scaled(64)) * (chance(50) ? 1 : -1));
  } else {
    const bit = kind === TypeKind.FixedBytes ? 255 - below(bits) : below(bits);
    const limb = word + (bit >> 6) * 8;
    store<u64>(limb, load<u64>(limb) ^ (u64(1) << bit));
  }
  fit(word, kind, bits);
}
