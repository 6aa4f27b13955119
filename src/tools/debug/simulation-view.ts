import type { z } from "zod";
import type { OutputControls, Simulation } from "../../debug/simulation.js";
import { abridge } from "../../report/abridge.js";
import { withPageLine } from "../../report/sections.js";
import { getTokenBudget, renderSimulation } from "../../report/simulation.js";
import type { simulateOutput } from "../../schemas/simulation.js";

type Output = z.output<typeof simulateOutput>;

/** The `render` and `abridge` of each tool whose result is one simulation. */
export const simulationView = {
  render: (output: Output, controls?: OutputControls): string =>
    withPageLine(renderSimulation(output as Simulation, getTokenBudget(controls)), output),
  abridge: (output: Output, controls: OutputControls): Simulation =>
    abridge(output as Simulation, controls),
};
