import { z } from "zod";
import * as fields from "../fields.js";
import type { Action } from "../tool.js";

export const impersonateInput = z.object({
  address: fields.address,
  stopImpersonating: z.boolean().optional().describe("True ends the impersonation."),
  rpc: fields.rpc,
});

export const impersonateOutput = z.object({
  success: z.boolean(),
  address: z.string(),
  active: z.boolean().describe("Whether the address is impersonated now."),
  balance: z.string().optional().describe("Its balance in wei, in hex, while active."),
  warning: z.string().optional(),
});

export type ImpersonateAction = Action<typeof impersonateInput, typeof impersonateOutput>;
