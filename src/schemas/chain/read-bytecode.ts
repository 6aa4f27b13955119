import { z } from "zod";
import * as fields from "../fields.js";
import type { Action } from "../tool.js";

export const readBytecodeInput = z.object({
  address: fields.address,
  blockTag: fields.block.describe(
    'A block number, or "latest" (default), "earliest", "pending", "safe" or "finalized". Not a hash.',
  ),
  rpc: fields.rpc,
});

export const readBytecodeOutput = z.object({
  bytecode: z.string(),
  size: z.number().describe("In bytes."),
  codeHash: z.string().describe("The Keccak-256 hash of the code."),
  isEmpty: z.boolean().describe("True for an account without code."),
  contract: z.string().optional().describe("Which contract it is, if a tool has met its build."),
  implementation: z.string().optional().describe("For a proxy, the address whose code it runs."),
});

export type ReadBytecodeAction = Action<typeof readBytecodeInput, typeof readBytecodeOutput>;
