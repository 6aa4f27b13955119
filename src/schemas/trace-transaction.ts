import { z } from "zod";
import { html } from "./fields.js";
import { outputControls, type simulateOutput, stateFields } from "./simulation.js";
import type { Action } from "./tool.js";

export const traceTransactionInput = z.object({
  txHash: z.string().describe("The transaction's hash: 0x and 64 hex digits."),
  rpc: stateFields.rpc,
  network: stateFields.network,
  save: stateFields.save,
  ...outputControls,
  html,
});

export type TraceTransactionAction = Action<typeof traceTransactionInput, typeof simulateOutput>;
