import { z } from "zod";
import type { Simulation } from "../../debug/simulation.js";
import { abridgeAll } from "../../report/abridge.js";
import { renderBundle } from "../../report/bundle.js";
import { getTokenBudget } from "../../report/simulation.js";
import {
  MAX_BUNDLE,
  outputControls,
  simulation,
  stateFields,
  transactionFields,
} from "../../schemas/simulation.js";
import { defineTool } from "../tool.js";

export const simulateBundle = defineTool({
  name: "simulate_bundle",
  title: "Simulate transactions in order",
  group: "debug",
  effect: "none",
  description:
    `Runs up to ${MAX_BUNDLE} transactions in one block on a copy of the chain's state, each seeing ` +
    "the effects of those before it: approve then swap, deploy then initialise, an exploit. Nothing " +
    "is sent. Each is explained as by simulate_tx, and failedAt names the first that failed; the " +
    "later ones still run. To call by function name what an earlier step creates, give contract.",
  input: z.object({
    transactions: z
      .array(z.strictObject(transactionFields))
      .min(1)
      .max(MAX_BUNDLE)
      .describe("In order, each with the fields of simulate_tx."),
    ...stateFields,
    ...outputControls,
  }),
  output: z.object({
    results: z.array(simulation),
    failedAt: z.number().optional().describe("The first transaction that failed, from 0."),
  }),
  async run(session, input, task) {
    const { runSimulations } = await import("../../actions/simulate/run-simulation.js");
    const results = await runSimulations(session, input.transactions, input, task);
    const failedAt = results.findIndex(({ reverted }) => reverted);
    return { results, ...(failedAt >= 0 && { failedAt }) };
  },
  render: ({ results }, input) => renderBundle(results as Simulation[], getTokenBudget(input)),
  abridge({ results, ...rest }, input) {
    return { results: abridgeAll(results as Simulation[], input), ...rest };
  },
});
