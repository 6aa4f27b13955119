import { z } from "zod";
import * as fields from "../fields.js";
import type { Action } from "../tool.js";

export const revertSnapshotInput = z.object({
  snapshotId: z.string().describe('The snapshot\'s id ("0x1") or its name.'),
  rpc: fields.rpc,
});

export const revertSnapshotOutput = z.object({
  success: z.boolean(),
  snapshotId: z.string(),
  name: z.string().optional(),
  description: z.string().optional(),
  blockNumber: z.number(),
  blockHash: z.string(),
  timestamp: z.number(),
  reverted: z.boolean(),
  warning: z.string().optional(),
});

export type RevertSnapshotAction = Action<typeof revertSnapshotInput, typeof revertSnapshotOutput>;
