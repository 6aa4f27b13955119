import { z } from "zod";

// A file runs without the type checker, and a misspelt key must not turn a check off.
export const ADVICE = "See docs/verify.md for the fields of validateEVM.";
const callback = z.custom<(...args: unknown[]) => unknown>(
  (value) => typeof value === "function",
  "expected a function",
);
const runtimeCode = z.strictObject({
  layout: z.object({ runtime: z.unknown() }),
  assertions: callback.optional(),
});
export const options = z.strictObject({
  deployment: z.strictObject({
    chain: z.union([z.string().min(1), z.int().min(1)]),
    address: z.unknown(),
    blockNumber: z.unknown().optional(),
    blockHash: z.unknown().optional(),
    trustHeader: z.boolean().optional(),
  }),
  meta: z.strictObject({ contractName: z.string().optional() }).optional(),
  creation: z
    .strictObject({
      initCode: z
        .strictObject({
          layout: z.object({ creation: z.unknown() }),
          source: z.strictObject({ type: z.literal("transaction"), hash: z.unknown() }),
          assertions: callback.optional(),
        })
        .optional(),
      runtimeCode: runtimeCode.optional(),
    })
    .optional(),
  implementation: z
    .preprocess((given) => [given].flat(), z.array(z.strictObject({ runtimeCode })).min(1))
    .optional(),
  dependencies: z.array(z.strictObject({ address: z.unknown(), runtimeCode })).default([]),
  storage: z
    .strictObject({ layout: z.unknown(), assertions: callback, partial: z.boolean().optional() })
    .optional(),
});
export type Options = z.output<typeof options>;

const codeAssertions = {
  libraries: z.record(z.string(), z.unknown()).default({}),
  ignoredRegions: z.array(z.object({ offset: z.int().min(0), length: z.int().min(1) })).default([]),
};
export const initAssertions = z.strictObject({
  ...codeAssertions,
  constructorArgs: z.unknown().optional(),
});
const immutable = z.strictObject({
  astId: z.union([z.string(), z.int()]),
  varName: z.string().optional(),
  value: z.unknown(),
});
export const runtimeAssertions = z.strictObject({
  ...codeAssertions,
  immutables: z.array(immutable).default([]),
});
