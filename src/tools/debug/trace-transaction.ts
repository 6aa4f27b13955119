import { simulateOutput } from "../../schemas/simulation.js";
import { traceTransactionInput } from "../../schemas/trace-transaction.js";
import { defineTool, lazy } from "../tool.js";
import { simulationView } from "./simulation-view.js";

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
  output: simulateOutput,
  run: lazy(async () => (await import("../../actions/simulate/trace-transaction.js")).traceMined),
  ...simulationView,
});
