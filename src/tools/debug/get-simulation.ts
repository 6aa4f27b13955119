import { z } from "zod";
import { outputControls, simulation } from "../../schemas/simulation.js";
import { defineTool } from "../tool.js";
import { simulationView } from "./simulation-view.js";

export const getSimulation = defineTool({
  name: "get_simulation",
  title: "Show a saved simulation",
  group: "debug",
  effect: "none",
  description:
    "Shows a saved simulation or trace again with other output controls: deeper into a tree that " +
    "was cut, or with the state diff. Nothing runs again, so it works after a restart and when the " +
    "chain has moved on or is gone.",
  input: z.object({
    simulationId: z.string().describe("From a simulation's result, or list_simulations."),
    ...outputControls,
  }),
  output: simulation,
  async run(session, input, task) {
    const { presentSaved } = await import("../../actions/simulate/present.js");
    return presentSaved(session, input.simulationId, input, task);
  },
  ...simulationView,
});
