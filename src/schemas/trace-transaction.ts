import { z } from "zod";
import { html, htmlPath } from "./fields.js";
import { outputControls, simulation, stateFields } from "./simulation.js";

export const traceTransactionInput = z.object({
  txHash: z.string().describe("The transaction's hash: 0x and 64 hex digits."),
  rpc: stateFields.rpc,
  network: stateFields.network,
  save: stateFields.save,
  ...outputControls,
  html,
});

export const traceTransactionOutput = simulation.extend({ htmlPath });

export type TraceTransactionInput = z.output<typeof traceTransactionInput>;
export type TraceTransactionOutput = z.output<typeof traceTransactionOutput>;
