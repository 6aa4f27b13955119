import fc from "fast-check";
import { expect, test } from "vitest";
import { type Accepts, maximize, minimize } from "./minimize.js";
import { runToEnd } from "./resumable.js";

const LIMIT = 2n ** 256n;
const magnitude = fc
  .tuple(fc.bigInt(0n, LIMIT / 4n), fc.integer({ min: 0, max: 254 }))
  .map(([value, shift]) => value >> BigInt(shift));

function toAccepts(holds: (value: bigint) => boolean): Accepts {
  return function* (value) {
    yield;
    return holds(value);
  };
}

test("a threshold is found exactly, from any value above it", () => {
  const check = (least: bigint, extra: bigint) => {
    const accepts = toAccepts((value) => value >= least);
    expect(runToEnd(minimize(least + extra, accepts, { precision: "exact" }))).toBe(least);
  };
  fc.assert(fc.property(magnitude, magnitude, check), { seed: 1 });
});

test("the least with the right remainder is found, given the period", () => {
  const check = (least: bigint, period: bigint, steps: bigint) => {
    const accepts = toAccepts((value) => value >= least && (value - least) % period === 0n);
    const options = { precision: "exact" as const, periods: [period] };
    expect(runToEnd(minimize(least + period * steps, accepts, options))).toBe(least);
  };
  fc.assert(fc.property(magnitude, fc.bigInt(2n, 1000n), magnitude, check), { seed: 1 });
});

test("a ceiling is found exactly, from any value below it", () => {
  const check = (start: bigint, extra: bigint) => {
    const accepts = toAccepts((value) => value <= start + extra);
    expect(runToEnd(maximize(start, LIMIT, accepts))).toBe(start + extra);
  };
  fc.assert(fc.property(magnitude, magnitude, check), { seed: 1 });
});
