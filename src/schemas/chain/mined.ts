import { z } from "zod";
import * as fields from "../fields.js";

/** The arguments that send_tx and deploy_contract share. */
export const sendingFields = {
  from: fields.address
    .optional()
    .describe(
      "The sender: a node's account or an impersonated address. Default: the first account.",
    ),
  value: fields.amount.optional().describe('Ether to send, in wei or as "1.5 ether".'),
  gasLimit: fields.amount
    .optional()
    .describe("Default: a block's worth on a development node, else an estimate."),
  privateKey: z
    .string()
    .optional()
    .describe(
      "The sender's key. Needless on a development node; elsewhere prefer PRIVATE_KEY in the server's environment.",
    ),
  rpc: fields.rpc,
};

/** What both report of a mined transaction. */
export const minedFields = {
  status: z.enum(["success", "reverted"]),
  txHash: z.string(),
  from: z.string(),
  blockNumber: z.string(),
  blockHash: z.string(),
  gasUsed: z.string(),
  effectiveGasPrice: z.string(),
  logs: z.array(fields.logField.extend({ logIndex: z.number(), transactionIndex: z.number() })),
  revertReason: z.string().optional(),
  revertData: z.string().optional(),
  notes: fields.notes,
};

export type MinedResult = z.output<z.ZodObject<typeof minedFields>>;
