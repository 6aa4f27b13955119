import { z } from "zod";
import { ACTION_KINDS, TRANSFER_KINDS } from "../../debug/simulation.js";
import { CALL_KINDS } from "../../evm/types.js";
import * as fields from "../fields.js";

const slots = z.record(z.string(), fields.amount);

export const stateOverrides = z
  .record(
    z.string(),
    z.strictObject({
      balance: fields.amount.optional(),
      nonce: fields.amount.optional(),
      code: fields.bytes.optional().describe("Runtime code in hex."),
      state: slots.optional().describe("Slot → value. Every other slot becomes zero."),
      stateDiff: slots.optional().describe("Slot → value. Other slots keep their values."),
    }),
  )
  .optional()
  .describe("By address, state to pretend for this simulation only.");

export const outputControls = {
  includeCallTrace: z.boolean().default(true).describe("Give the call tree."),
  includeStateDiff: z.boolean().default(false).describe("Give storage changes by variable name."),
  includeOpcodeFrames: z
    .boolean()
    .default(false)
    .describe("Put SLOAD, SSTORE and LOG rows in the call tree."),
  maxTraceNodes: z.int().min(1).max(10_000).default(200).describe("Most rows of the call tree."),
  maxTraceDepth: z.int().min(0).max(1024).default(12).describe("Deepest row of the call tree."),
  includeRawResponse: z
    .boolean()
    .default(false)
    .describe("Add each call's undecoded input and output to the call tree."),
};

export const stackEntry = z.object({
  contract: z.string().describe("Where the function is declared; the address if that is unknown."),
  function: z.string().describe("A function or modifier; the selector if it is unknown."),
  address: z.string().describe("Whose code ran."),
  path: z.string().optional(),
  line: z.number().optional(),
  text: z.string().optional().describe("That line of source."),
});

const transfer = z.object({
  kind: z.enum(TRANSFER_KINDS),
  from: z.string(),
  to: z.string(),
  token: z.string().optional(),
  symbol: z.string().optional(),
  decimals: z.number().optional(),
  amount: z.string().optional().describe("In the smallest unit. An ERC-721 transfer has none."),
  formatted: z.string().optional().describe("The amount in whole tokens or ether."),
  tokenId: z.string().optional(),
});

export const traceNode = z.object({
  depth: z.number(),
  kind: z.enum([...CALL_KINDS, ...ACTION_KINDS]).describe("A cut stands for rows left out."),
  text: z.string(),
  from: z.string().optional().describe("msg.sender inside the call."),
  to: z.string().optional().describe("Whose code ran."),
  value: z.string().optional().describe("msg.value inside the call."),
  gasUsed: z.string().optional().describe("In decimal."),
  status: z.string().optional(),
  outcome: z.string().optional().describe("What it returned, or why it failed."),
  input: z.string().optional(),
  output: z.string().optional(),
});

const stateChange = z.object({
  address: z.string(),
  slot: z.string(),
  variable: z.string().optional(),
  before: z.union([z.string(), z.boolean()]).describe("The variable's value, else the raw word."),
  after: z.union([z.string(), z.boolean()]),
});

export const simulation = z.object({
  warnings: z.array(z.string()).optional().describe("Why the result may not be what it seems."),
  reverted: z.boolean().describe("Whether it failed, in any way."),
  call: z.string().describe("The transaction, decoded."),
  from: z.string(),
  result: z.string().describe("The return data; 0x after a failure."),
  decoded: z.unknown().optional().describe("The return value; several as an array."),
  contractAddress: z.string().optional().describe("What a creation would create."),
  revertReason: z.string().optional(),
  revertData: z.string().optional(),
  error: z.string().optional(),
  explanation: z.string().optional().describe("What the revert data does not say."),
  gasUsed: z.string().describe("In hex, as a receipt would give it."),
  blockNumber: z.string().describe("block.number during the run."),
  hardfork: z.string(),
  stack: z.array(stackEntry).describe("Where it failed, innermost first."),
  logs: z.array(fields.log),
  transfers: z.array(transfer),
  callTrace: z.array(traceNode).optional().describe("The call tree's rows, in order of execution."),
  stateDiff: z.array(stateChange).optional(),
  contracts: z
    .record(z.string(), z.string())
    .describe("Names of the contracts that ran, by address."),
  notes: fields.notes,
});
