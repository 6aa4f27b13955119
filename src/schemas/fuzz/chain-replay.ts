import { z } from "zod";

export const namedAccount = z.object({
  address: z.string(),
  contract: z.string().optional(),
  label: z.string().optional(),
});

export const chainReplay = z.object({
  reproduced: z.boolean().describe("Whether it ends on the chain as it did in the campaign."),
  snapshotId: z.string().describe("For revert_snapshot: the chain as it was before."),
  accounts: z.array(namedAccount),
  transactions: z.array(z.object({ call: z.string(), txHash: z.string(), reverted: z.boolean() })),
  notes: z.array(z.string()),
});

export type ChainReplay = z.output<typeof chainReplay>;
