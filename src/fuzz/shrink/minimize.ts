// Finds the least number that will do. It tries round numbers first, so where it ends depends little
// on where it starts, even if the numbers that will do lie scattered.

import type { Resumable } from "./resumable.js";

/** With `rough`, only numbers with two significant digits are tried. */
export type Precision = "rough" | "exact";

export type Accepts = (value: bigint) => Resumable<boolean>;

/** Up to here, every number is tried. */
export const SMALL = 16n;
const ALWAYS_TRIED = 3n;

function countDigits(value: bigint): bigint {
  return BigInt(`${value}`.length);
}

/** Rounds down to so many significant digits. */
function roundDown(value: bigint, digits: bigint): bigint {
  const dropped = countDigits(value) - digits;
  return dropped > 0n ? value - (value % 10n ** dropped) : value;
}

/** A round number between the two that halves the difference of their lengths, or else of them. */
export function chooseMiddle(low: bigint, high: bigint): bigint {
  const [least, most] = [countDigits(low), countDigits(high - 1n) - 1n];
  if (least <= most) return 10n ** ((least + most) / 2n);
  const unit = 10n ** (countDigits((high - low) / 2n) - 1n);
  const middle = (low + high) / 2n;
  return middle - (middle % unit);
}

/** `high` will do and `low` will not. Stops once a middle has more than `digits` significant ones. */
function* bisect(
  [low, high]: [bigint, bigint],
  accepts: Accepts,
  digits?: bigint,
): Resumable<[bigint, bigint]> {
  while (high - low > 1n) {
    const middle = chooseMiddle(low, high);
    if (digits && roundDown(middle, digits) !== middle) break;
    if (yield* accepts(middle)) high = middle;
    else low = middle;
  }
  return [low, high];
}

function* findAccepted(values: bigint[], accepts: Accepts): Resumable<bigint | undefined> {
  for (const value of values) if (yield* accepts(value)) return value;
  return undefined;
}

/** Gives the least that was accepted. `periods` are the steps at which accepted values may lie. */
export function* minimize(
  value: bigint,
  accepts: Accepts,
  { precision, periods = [] }: { precision: Precision; periods?: bigint[] },
): Resumable<bigint> {
  const tried = value <= SMALL ? value : ALWAYS_TRIED;
  for (let less = 0n; less < tried; less++) if (yield* accepts(less)) return less;
  if (value <= SMALL) return value;

  let [low, high] = [tried - 1n, value];
  // A value that none of these replaces, such as a hash, is not worth a search.
  const probes = [roundDown(value - 1n, 2n), roundDown(value / 2n, 1n)];
  const lower = yield* findAccepted(probes, accepts);
  if (lower !== undefined) [low, high] = yield* bisect([low, lower], accepts, 2n);
  if (precision === "rough") return high;

  for (const period of [1n, 2n, ...periods]) {
    if (period > high || !(yield* accepts(high - period))) continue;
    const rest = high % period;
    const acceptsStep: Accepts = (step) => accepts(rest + step * period);
    // The least is often just above a round number.
    const floor = period === 1n ? (probes.find((probe) => probe < high && !lower) ?? low) : -1n;
    const top = high / period - 1n;
    if (floor + 1n >= top) return high - period;
    if (yield* acceptsStep(floor + 1n)) return rest + (floor + 1n) * period;
    const [, step] = yield* bisect([floor + 1n, top], acceptsStep);
    return rest + step * period;
  }
  return high;
}

/** For a value of which only some bits count. */
export function* clearDigits(value: bigint, accepts: Accepts): Resumable {
  let least = value;
  for (let shift = 4n * BigInt(value.toString(16).length - 1); shift >= 0n; shift -= 4n) {
    const less = least & ~(15n << shift);
    if (less < least && (yield* accepts(less))) least = less;
  }
}

/** Gives the greatest that was accepted, which `limit` is not. */
export function* maximize(value: bigint, limit: bigint, accepts: Accepts): Resumable<bigint> {
  if (!(yield* accepts(value + 1n))) return value;
  function* refuses(more: bigint): Resumable<boolean> {
    return !(yield* accepts(more));
  }
  const [low, high] = yield* bisect([value + 1n, limit], refuses, 2n);
  // The greatest is often a round number, or just under one.
  if (high - low <= 1n || (yield* accepts(high - 1n))) return high - 1n;
  if (yield* refuses(low + 1n)) return low;
  const [greatest] = yield* bisect([low + 1n, high - 1n], refuses);
  return greatest;
}
