import { expect, test } from "vitest";
import { z } from "zod";
import { parseToolArguments } from "./parse-arguments.js";

const input = z.object({
  address: z.string(),
  gasLimit: z.union([z.string(), z.number()]).optional(),
  depth: z.int().min(1).default(12),
  mode: z.enum(["fast", "exact"]).optional(),
  overrides: z.record(z.string(), z.strictObject({ balance: z.string().optional() })).optional(),
  args: z.array(z.unknown()).optional(),
});
const parse = (given) => parseToolArguments({ input }, { address: "0x1", ...given });

test("fills in defaults, and takes null for an argument left out", () => {
  expect(parse({ depth: null, gasLimit: null })).toEqual({ address: "0x1", depth: 12 });
});

test.each([
  [{ gas_limit: 1 }, "Unknown argument gas_limit. Did you mean gasLimit?"],
  [{ zzzzzzzzzz: 1 }, "The arguments are address, gasLimit, depth, mode, overrides, args."],
  [{ address: undefined }, "address is required."],
  [{ address: 5 }, "address must be a string, not a number."],
  [{ gasLimit: [] }, "gasLimit must be a string or a number, not an array."],
  [{ depth: 1.5 }, "depth must be a whole number, not a fraction."],
  [{ depth: 0 }, "depth must be at least 1."],
  [{ mode: "slow" }, "mode must be one of fast, exact."],
  [{ overrides: { a: { balance: true } } }, "overrides.a.balance must be a string, not a boolean."],
  [
    { overrides: { a: { balanse: "1" } } },
    "overrides.a has no field balanse. Did you mean balance?",
  ],
])("refuses %j by name", (given, message) => {
  expect(() => parse(given)).toThrow(message);
});

test("refuses nesting that would overflow a recursive parser", () => {
  const args = JSON.parse("[".repeat(5000) + "]".repeat(5000));
  expect(() => parse({ args })).toThrow("64 levels at most");
});
