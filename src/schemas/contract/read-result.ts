import { z } from "zod";
import { amountsField } from "../../contract-tools/amounts.js";

export const readResult = z.object({
  reverted: z.boolean(),
  decoded: z.unknown().optional(),
  result: z.string().optional(),
  amounts: amountsField,
  revertReason: z.string().optional(),
  revertData: z.string().optional(),
  notes: z.array(z.string()).optional(),
});

export type ReadResult = z.output<typeof readResult>;
