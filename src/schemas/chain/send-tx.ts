import { z } from "zod";
import * as fields from "../fields.js";
import type { Action } from "../tool.js";
import { minedFields, sendingFields } from "./mined.js";

export const sendTxInput = z.object({
  to: fields.address
    .optional()
    .describe("The address to call. Leave out to deploy data as bytecode."),
  ...fields.call,
  ...sendingFields,
  gasPrice: fields.amount.optional().describe("A legacy gas price. Excludes the next two."),
  maxFeePerGas: fields.amount.optional().describe("EIP-1559: the most to pay per gas."),
  maxPriorityFeePerGas: fields.amount.optional().describe("EIP-1559: the tip per gas."),
  nonce: fields.amount.optional().describe("Default: the sender's next."),
  confirmations: z
    .int()
    .min(1)
    .max(100)
    .optional()
    .describe("Blocks to wait for, its own included (default 1). A development node mines them."),
});

export const sendTxOutput = z.object({
  ...minedFields,
  to: z.string().optional(),
  contractAddress: z.string().optional(),
  result: z.string().optional().describe("The returned bytes, where the node traces."),
  decoded: fields.value.optional().describe("The returned value; several come as an array."),
});

export type SendTxAction = Action<typeof sendTxInput, typeof sendTxOutput>;
