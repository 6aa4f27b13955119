import { z } from "zod";
import * as fields from "../fields.js";
import type { Action } from "../tool.js";

export const DEFAULT_LIMIT = 1000;

const topic = fields.textOrNumber;

export const readEventsOutput = z.object({
  events: z.array(
    z.object({
      blockNumber: z.string(),
      blockHash: z.string(),
      transactionHash: z.string(),
      transactionIndex: z.number(),
      logIndex: z.number(),
      ...fields.logField.shape,
    }),
  ),
  count: z.number().describe("How many events match in these blocks, listed or not."),
  offset: z.number().describe("How many of them come before the first one listed."),
  fromBlock: z.string().optional().describe("The first block searched. Absent if there was none."),
  toBlock: z.string().optional().describe("The last block searched."),
  next: z
    .object({ fromBlock: z.string(), toBlock: z.string(), offset: z.number().optional() })
    .optional()
    .describe("The arguments with which to go on: further events, or else earlier blocks."),
  notes: fields.notes,
});

export const readEventsInput = z.object({
  address: fields.address,
  eventSignature: z
    .string()
    .optional()
    .describe(
      'Only this event: a name, "Transfer(address,address,uint256)", or a declaration with ' +
        "indexed and names.",
    ),
  topics: z
    .array(z.union([topic, z.null(), z.array(topic)]))
    .max(4)
    .optional()
    .describe(
      "By position: the event's hash, then its indexed arguments (32 bytes, an address or an " +
        "integer). null matches anything, and a list any of its members.",
    ),
  fromBlock: fields.block.describe('A block number, or "earliest".'),
  toBlock: fields.block.describe('A block number, or "latest" (default).'),
  abi: fields.abi,
  limit: z
    .int()
    .min(1)
    .max(10_000)
    .optional()
    .describe(`At most this many events (${DEFAULT_LIMIT}).`),
  offset: z.int().min(0).optional().describe("Skip this many events."),
  rpc: fields.rpc,
});

export type ReadEventsOutput = z.output<typeof readEventsOutput>;
export type ReadEventsAction = Action<typeof readEventsInput, typeof readEventsOutput>;
