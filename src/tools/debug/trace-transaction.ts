import type { Simulation } from "../../debug/simulation.js";
import { abridge } from "../../report/abridge.js";
import { withPageLine } from "../../report/sections.js";
import { getTokenBudget, renderSimulation } from "../../report/simulation.js";
import { traceTransactionInput, traceTransactionOutput } from "../../schemas/trace-transaction.js";
import { defineTool, lazy } from "../tool.js";

export const traceTransaction = defineTool({
  name: "trace_transaction",
  title: "Trace a mined transaction",
  group: "debug",
  effect: "none",
  description:
    "Explains a mined transaction as simulate_tx would: why it reverted and at which line, its " +
    "events, transfers and calls. It is replayed on cupel's engine after those before it in its " +
    "block, so the node needs no debug methods, only the state of that time. Status, gas and logs " +
    "are checked against the receipt, and any difference is the first warning.",
  input: traceTransactionInput,
  output: traceTransactionOutput,
  run: lazy(async () => (await import("../../actions/simulate/trace-transaction.js")).traceMined),
  render: (output, input) =>
    withPageLine(renderSimulation(output as Simulation, getTokenBudget(input)), output),
  abridge: (output, input) => abridge(output as Simulation, input),
});
