import { z } from "zod";
import type { OutputControls } from "../../debug/simulation.js";
import * as fields from "../../schemas/fields.js";
import { outputControls } from "../../schemas/simulation.js";

export const tenderlyControls = {
  include_call_trace: outputControls.includeCallTrace,
  include_state_diff: outputControls.includeStateDiff,
  include_opcode_frames: outputControls.includeOpcodeFrames,
  max_trace_nodes: outputControls.maxTraceNodes,
  max_trace_depth: outputControls.maxTraceDepth,
  include_raw_response: z.boolean().default(false).describe("Add the undecoded data. Very large."),
};

export const tenderlyTransaction = {
  from: fields.address.describe("Any sender; no key is needed."),
  to: fields.address.optional().describe("Leave it out to create a contract from data."),
  data: fields.bytes.optional().describe("Calldata in hex."),
  value: fields.amount.optional().describe("Wei to send."),
  gas: z.int().min(1).optional().describe("The gas limit. Default: the block's."),
  gas_price: fields.amount.optional().describe("In wei. Default: 0."),
};

const override = z.strictObject({
  balance: fields.amount.optional(),
  nonce: z.int().min(0).optional(),
  code: fields.bytes.optional(),
  storage: z.record(z.string(), z.string()).optional().describe("Slot → value, in hex."),
});

export const tenderlyState = {
  network: fields.textOrNumber.describe('A name, such as "base", or a chain id.'),
  block_number: z.int().min(0).optional().describe("Default: the latest block."),
  simulation_type: z
    .enum(["full", "quick", "abi"])
    .default("full")
    .describe("On Tenderly, quick and abi decode less and are faster."),
  state_overrides: z
    .record(z.string(), override)
    .optional()
    .describe("State to pretend, by address."),
  save: z.boolean().optional().describe("Keep it. Default: TENDERLY_SAVE_SIMULATIONS, else true."),
  ...tenderlyControls,
};

export const digest = z.object({
  status: z.enum(["success", "reverted", "unknown"]),
  simulation_id: z.string().nullable(),
  network_id: z.string().nullable(),
  block_number: z.number().nullable(),
  gas_used: z.number().nullable(),
  gas_limit: z.number().nullable(),
  method: z.string().nullable(),
  error_message: z.string().nullable(),
  revert_reason: z.string().nullable(),
  event_count: z.number(),
  dashboard_url: z.string().nullable(),
});

export type TenderlyControls = z.output<z.ZodObject<typeof tenderlyControls>>;
export type TenderlyTransaction = z.output<z.ZodObject<typeof tenderlyTransaction>>;
export type TenderlyState = z.output<z.ZodObject<typeof tenderlyState>>;
export type Digest = z.output<typeof digest>;

export function toOutputControls(given: TenderlyControls): OutputControls {
  return {
    includeCallTrace: given.include_call_trace,
    includeStateDiff: given.include_state_diff,
    includeOpcodeFrames: given.include_opcode_frames,
    includeRawResponse: given.include_raw_response,
    maxTraceNodes: given.max_trace_nodes,
    maxTraceDepth: given.max_trace_depth,
  };
}
