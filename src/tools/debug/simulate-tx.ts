import type { Simulation } from "../../debug/simulation.js";
import { simulateInput, simulateOutput } from "../../schemas/simulation.js";
import { defineTool } from "../tool.js";
import { simulationView } from "./simulation-view.js";

export const simulateTx = defineTool({
  name: "simulate_tx",
  title: "Simulate a transaction",
  group: "debug",
  effect: "none",
  description:
    "Runs a call or a creation on a copy of the chain's state and explains it. Nothing is sent. " +
    "Use it to read a view function, to try a transaction as any sender, or to learn why one " +
    "reverts. Give to with function and args (or data). The result has the decoded return value " +
    "or revert reason, the source lines of a failure, gas, events, transfers and the call tree; " +
    "includeStateDiff adds storage changes by variable name. The project's contracts need no ABI. " +
    "A revert is a result (reverted: true), not an error.",
  input: simulateInput,
  output: simulateOutput,
  async run(session, input, task) {
    const { runSimulations } = await import("../../actions/simulate/run-simulation.js");
    return (await runSimulations(session, [input], input, task))[0] as Simulation;
  },
  ...simulationView,
});
