import { z } from "zod";

const amounts = z
  .array(z.object({ name: z.string(), raw: z.string(), formatted: z.string() }))
  .optional();

export const readResult = z.object({
  reverted: z.boolean(),
  decoded: z.unknown().optional(),
  result: z.string().optional(),
  amounts,
  revertReason: z.string().optional(),
  revertData: z.string().optional(),
  notes: z.array(z.string()).optional(),
});

const balanceChange = z.object({
  account: z.string(),
  kind: z.string(),
  token: z.string().optional(),
  tokenId: z.string().optional(),
  symbol: z.string().optional(),
  change: z.string(),
  formatted: z.string().optional(),
});

const log = z.object({
  address: z.string(),
  topics: z.array(z.string()),
  data: z.string(),
  decoded: z.looseObject({ text: z.string() }).optional(),
});

/** Every write tool repeats this schema, so its fields are described in the docs and not here. */
export const writeResult = z.object({
  warnings: z.array(z.string()).optional(),
  sent: z.boolean(),
  succeeded: z.boolean(),
  reverted: z.boolean(),
  call: z.string(),
  from: z.string(),
  txHash: z.string().optional(),
  blockNumber: z.string(),
  gasUsed: z.string(),
  gasPrice: z.string(),
  cost: z.string(),
  decoded: z.unknown().optional(),
  result: z.string().optional(),
  amounts,
  revertReason: z.string().optional(),
  revertData: z.string().optional(),
  logs: z.array(log),
  balanceChanges: z.array(balanceChange),
  notes: z.array(z.string()).optional(),
});

export type ReadResult = z.output<typeof readResult>;
export type WriteResult = z.output<typeof writeResult>;
