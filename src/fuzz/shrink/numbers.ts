// Makes the numbers in a sequence small: one at a time, and together where they depend on each other.

import { Op, TypeKind } from "../../evm/enums.js";
import type { Call } from "../generation/call.js";
import { type Input, listInputs } from "../generation/inputs.js";
import type { FailingSequence } from "./failing-sequence.js";
import { clearDigits, minimize, type Precision, SMALL } from "./minimize.js";
import type { Resumable } from "./resumable.js";

/** An input, by its call's index and its place among that call's inputs. */
export type PlacedInput = Input & { index: number; place: number };

const MOST_MODULI = 3;
const MOST_TRACED_MODULI = 256;
/** The widths to which an argument may be cast. */
const CASTS = [8, 32, 64, 128, 160];
/** With more amounts than this, only neighbours are paired. */
const MOST_PAIRED = 8;

export function isAmount({ role, valueType }: Input): boolean {
  return role === "value" || (valueType !== undefined && valueType.kind <= TypeKind.Signed);
}

function abs(value: bigint): bigint {
  return value < 0n ? -value : value;
}

export function listNumbers(sequence: FailingSequence): PlacedInput[] {
  return sequence.calls.flatMap((_, index) =>
    sequence
      .listInputs(index)
      .map((input, place) => ({ ...input, index, place }))
      .filter(({ role, value }) => role !== "length" && value !== 0n),
  );
}

/** Tries other magnitudes for these inputs, which keep their signs. */
export function* tryMagnitudes(
  sequence: FailingSequence,
  inputs: PlacedInput[],
  magnitudes: bigint[],
): Resumable<boolean> {
  const calls = [...sequence.calls];
  for (const [at, { index, place, value }] of inputs.entries()) {
    const [call, magnitude = 0n] = [calls[index], magnitudes[at]];
    const input = call && listInputs(call, sequence.limits)[place];
    const changed = input?.set(value < 0n ? -magnitude : magnitude);
    if (!changed) return false;
    calls[index] = changed;
  }
  return yield* sequence.try(calls);
}

/** What the call divides the value by for a remainder, or failing that, a number near to it. */
function traceModuli(
  { calls, trials }: FailingSequence,
  index: number,
): (value: bigint) => bigint[] {
  const divisions: [dividend: bigint, modulus: bigint][] = [];
  trials.trace(calls, index, {
    step(_, opcode, machine) {
      if (opcode !== Op.MOD && opcode !== Op.SMOD) return;
      if (machine.stackHeight() < 2 || divisions.length >= MOST_TRACED_MODULI) return;
      const dividend = opcode === Op.MOD ? machine.peek(0) : BigInt.asIntN(256, machine.peek(0));
      divisions.push([abs(dividend), machine.peek(1)]);
    },
  });
  return (value) => {
    const moduli = divisions
      .filter(([, modulus]) => modulus > 1n && modulus <= value)
      .sort(([a], [b]) => Number(abs(a - value) - abs(b - value)))
      .map(([, modulus]) => modulus);
    return [...new Set(moduli)].slice(0, MOST_MODULI);
  };
}

/**
 * Replaces each argument by the remainder or the low bits that the call takes of it. Until then, any
 * change to an earlier call can change what the argument means.
 */
export function* reduceArguments(sequence: FailingSequence, index: number): Resumable {
  let findModuli: ((value: bigint) => bigint[]) | undefined;
  for (const [place, input] of sequence.listInputs(index).entries()) {
    const value = abs(input.value);
    if (index >= sequence.calls.length || !isAmount(input) || value <= SMALL) continue;
    const placed = [{ ...input, index, place }];
    if (yield* tryMagnitudes(sequence, placed, [0n])) continue;
    findModuli ??= traceModuli(sequence, index);
    const remainders = findModuli(value).flatMap((by) => [value % by, (value % by) + by]);
    for (const less of [...remainders, ...CASTS.map((bits) => BigInt.asUintN(bits, value))])
      if (less < value && (yield* tryMagnitudes(sequence, placed, [less]))) break;
  }
}

/** Lowers each input of a call by itself, but for its delay. */
export function* lowerInputs(
  sequence: FailingSequence,
  index: number,
  precision: Precision,
): Resumable {
  let findModuli: ((value: bigint) => bigint[]) | undefined;
  for (let place = 0; ; place++) {
    const input = sequence.listInputs(index)[place];
    if (!input) return;
    if (input.role === "length" || input.role === "delay" || input.value === 0n) continue;
    const value = abs(input.value);
    const accepts = (less: bigint): Resumable<boolean> =>
      tryMagnitudes(sequence, [{ ...input, index, place }], [less]);
    if (input.valueType?.kind === TypeKind.Address) {
      yield* accepts(0n);
      continue;
    }
    if (input.value < 0n && (yield* sequence.tryCall(index, input.set(value)))) place--;
    else {
      if (precision === "exact" && value > SMALL) findModuli ??= traceModuli(sequence, index);
      const periods = findModuli?.(value) ?? [];
      const least = yield* minimize(value, accepts, { precision, periods });
      if (precision === "exact") yield* clearDigits(least, accepts);
    }
  }
}

/** An amount or an address that stands in several places may have to stay the same in all. */
export function* lowerEqual(sequence: FailingSequence, precision: Precision): Resumable {
  const listPassed = (): PlacedInput[] =>
    listNumbers(sequence).filter(({ role }) => role === "argument" || role === "value");
  const values = listPassed().map(({ value }) => value);
  for (const value of new Set(values.filter((one, at) => values.indexOf(one) < at))) {
    const equal = listPassed().filter((input) => input.value === value);
    if (equal.length < 2) continue;
    const accepts = (less: bigint): Resumable<boolean> =>
      tryMagnitudes(sequence, equal, new Array(equal.length).fill(less));
    if (equal.some(({ valueType }) => valueType?.kind === TypeKind.Address)) yield* accepts(0n);
    else yield* minimize(abs(value), accepts, { precision });
  }
}

export function listAmounts(sequence: FailingSequence): PlacedInput[] {
  return listNumbers(sequence).filter((input) => isAmount(input) && abs(input.value) > SMALL);
}

/** Amounts that have to keep their proportions hardly move one at a time. */
export function* scaleDown(sequence: FailingSequence, amounts = listAmounts(sequence)): Resumable {
  if (amounts.length < 2) return;
  const magnitudes = amounts.map(({ value }) => abs(value));
  const greatest = magnitudes.reduce((a, b) => (a > b ? a : b));
  function* accepts(less: bigint): Resumable<boolean> {
    const scaled = magnitudes.map((one) => (one * less) / greatest || 1n);
    return less > 0n && (yield* tryMagnitudes(sequence, amounts, scaled));
  }
  yield* minimize(greatest, accepts, { precision: "rough" });
}

/** Lowers two amounts in proportion, by as much each, or the first by what the second gains. */
export function* lowerPairs(sequence: FailingSequence, precision: Precision): Resumable {
  const { length } = listAmounts(sequence);
  for (let second = length - 1; second > 0; second--) {
    for (let first = second - 1; first >= (length > MOST_PAIRED ? second - 1 : 0); first--) {
      for (const lower of [scaleDown, keepDifference, keepSum]) {
        const pair = listAmounts(sequence).filter((_, at) => at === first || at === second);
        if (pair.length === 2) yield* lower(sequence, pair, precision);
      }
    }
  }
}

function* keepDifference(
  sequence: FailingSequence,
  pair: PlacedInput[],
  precision: Precision,
): Resumable {
  const [a, b] = pair.map(({ value }) => abs(value)) as [bigint, bigint];
  const least = a < b ? a : b;
  const accepts = (less: bigint): Resumable<boolean> =>
    tryMagnitudes(sequence, pair, [a - least + less, b - least + less]);
  if (abs(a - b) < least) yield* minimize(least, accepts, { precision });
}

function* keepSum(sequence: FailingSequence, pair: PlacedInput[], precision: Precision): Resumable {
  const [a, b] = pair.map(({ value }) => abs(value)) as [bigint, bigint];
  const [mine, theirs] = pair.map(({ index }) => sequence.calls[index]) as [Call, Call];
  const accepts = (less: bigint): Resumable<boolean> =>
    tryMagnitudes(sequence, pair, [less, b + a - less]);
  if (mine.targetFunction === theirs.targetFunction) yield* minimize(a, accepts, { precision });
}
