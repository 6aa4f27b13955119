import { z } from "zod";
import type { Action } from "../tool.js";
import { campaignId } from "./campaign-status.js";

const signatures = z.array(z.string());

export const fuzzTargetInput = z.object({ campaignId });

export const fuzzTargetOutput = z.object({
  contract: z.string(),
  address: z.string(),
  functions: signatures,
  others: z.array(z.object({ contract: z.string(), address: z.string(), functions: signatures })),
  senders: z.array(z.string()).describe("The first 32, if anyone may send."),
});

export type FuzzTargetAction = Action<typeof fuzzTargetInput, typeof fuzzTargetOutput>;
