import { z } from "zod";
import * as fields from "../fields.js";
import type { Action } from "../tool.js";

export const setStateInput = z.object({
  address: fields.address.optional().describe("The account to change."),
  balance: fields.amount
    .optional()
    .describe(
      'Its ether balance, such as "100 ether"; with token, its balance of that token, in the smallest unit.',
    ),
  token: fields.address.optional().describe("An ERC-20 contract. Needs no source."),
  adjustTotalSupply: z
    .boolean()
    .optional()
    .describe("With token: move totalSupply by the same amount."),
  nonce: fields.amount.optional().describe("Its nonce."),
  code: fields.bytes.optional().describe("Its runtime code, in hex."),
  storage: z
    .object({})
    .catchall(fields.value)
    .optional()
    .describe(
      'Values by variable or by slot: {"paused": true, "balances.0xAb…": "1e18", "0x5": "0x1"}. ' +
        "A variable's neighbours in its slot are kept.",
    ),
  contract: fields.layoutContract,
  timestamp: fields.amount
    .optional()
    .describe("Mines a block at this time, in seconds since 1970."),
  advanceTime: fields.amount
    .optional()
    .describe('Mines a block this much later: 3600 or "7 days".'),
  blockNumber: fields.amount.optional().describe("Mines up to this block."),
  advanceBlocks: fields.amount
    .optional()
    .describe("Mines this many blocks. Thousands take minutes."),
  rpc: fields.rpc,
});

export const setStateOutput = z.object({
  address: z.string().optional(),
  changes: z.array(z.object({ what: z.string(), before: z.string(), after: z.string() })),
  blockNumber: z.string().describe("The latest block now."),
  timestamp: z.string().describe("Its time."),
  notes: fields.notes,
});

export type SetStateInput = z.output<typeof setStateInput>;
export type SetStateAction = Action<typeof setStateInput, typeof setStateOutput>;
