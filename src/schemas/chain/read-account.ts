import { z } from "zod";
import * as fields from "../fields.js";
import type { Action } from "../tool.js";

export const readAccountInput = z.object({
  address: fields.address,
  blockTag: fields.block,
  rpc: fields.rpc,
});

export const readAccountOutput = z.object({
  address: z.string(),
  balance: z.string().describe("In wei, in decimal."),
  nonce: z.string(),
  hasCode: z.boolean(),
  codeSize: z.number().describe("In bytes."),
  chainId: z.string(),
  blockNumber: z.string(),
  timestamp: z.string().describe("The block's time, in seconds since 1970."),
});

export type ReadAccountAction = Action<typeof readAccountInput, typeof readAccountOutput>;
