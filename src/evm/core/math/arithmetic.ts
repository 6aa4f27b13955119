// Multiplying and dividing instructions.
import { Flow } from "../../enums";
import { WORD, ZERO } from "../../layout";
import { charge, Frame, OK } from "../frame";
import { divide, QUOTIENT, REMAINDER } from "./divide";
import { multiply, multiplyWide } from "./multiply";
import {
  add,
  bitLength,
  copy,
  isNegative,
  isZero,
  limbCount,
  setSmall,
  subtract,
  upperLimbs,
} from "./word";

const WIDE = i32(memory.data(64, 16));

export function mul(top: i32): void {
  multiply(top - WORD, top, top - WORD);
}

// Dividing by zero gives zero, which the divisor's place then holds already.

export function div(top: i32): void {
  if (isZero(top - WORD)) return;
  if ((upperLimbs(top) | upperLimbs(top - WORD)) === 0) {
    store<u64>(top - WORD, load<u64>(top) / load<u64>(top - WORD));
    return;
  }
  divide(top, limbCount(top), top - WORD);
  copy(top - WORD, QUOTIENT);
}

export function mod(top: i32): void {
  reduce(top, limbCount(top), top - WORD);
}

function reduce(value: i32, limbs: i32, modulus: i32): void {
  if (isZero(modulus)) return;
  divide(value, limbs, modulus);
  copy(modulus, REMAINDER);
}

/** Gives whether the word was negative. */
function dropSign(a: i32): bool {
  const negative = isNegative(a);
  if (negative) subtract(a, ZERO, a);
  return negative;
}

export function sdiv(top: i32): void {
  const negative = dropSign(top) !== dropSign(top - WORD);
  div(top);
  if (negative) subtract(top - WORD, ZERO, top - WORD);
}

export function smod(top: i32): void {
  const negative = dropSign(top);
  dropSign(top - WORD);
  mod(top);
  if (negative) subtract(top - WORD, ZERO, top - WORD);
}

export function addmod(top: i32): void {
  const carry = add(WIDE, top, top - WORD);
  store<u64>(WIDE, carry, 32);
  reduce(WIDE, carry ? 5 : limbCount(WIDE), top - 2 * WORD);
}

export function mulmod(top: i32): void {
  const aLimbs = limbCount(top);
  const bLimbs = limbCount(top - WORD);
  multiplyWide(WIDE, top, aLimbs, top - WORD, bLimbs);
  let limbs = aLimbs + bLimbs;
  while (limbs > 0 && load<u64>(WIDE + limbs * 8 - 8) === 0) limbs--;
  reduce(WIDE, limbs, top - 2 * WORD);
}

export function exp(frame: Frame, top: i32): Flow {
  const exponent = top - WORD;
  const bits = bitLength(exponent);
  if (!charge(frame, 50 * ((bits + 7) >> 3))) return Flow.OutOfGas;
  setSmall(WIDE, 1);
  for (let bit = bits - 1; bit >= 0; bit--) {
    multiply(WIDE, WIDE, WIDE);
    if ((i32(load<u8>(exponent + (bit >> 3))) >> (bit & 7)) & 1) multiply(WIDE, WIDE, top);
  }
  copy(exponent, WIDE);
  return OK;
}
