import { z } from "zod";
import type { SimulationSummary } from "../../debug/simulation.js";
import { renderSummaries } from "../../report/summaries.js";
import { simulation } from "../../schemas/simulation.js";
import { defineTool } from "../tool.js";

const summary = simulation
  .pick({ call: true, from: true, reverted: true, revertReason: true, gasUsed: true })
  .extend(simulation.pick({ chainId: true, blockNumber: true, txHash: true }).shape)
  .extend({ simulationId: z.string(), savedAt: z.string().describe("ISO 8601.") });

export const listSimulations = defineTool({
  name: "list_simulations",
  title: "List saved simulations",
  group: "debug",
  effect: "none",
  description:
    "Lists the project's saved simulations and traces, newest first, one line each. Use it to find " +
    "an id for get_simulation. The latest 1,000 are kept, within 128 MB.",
  input: z.object({
    page: z.int().min(1).default(1).describe("From 1."),
    perPage: z.int().min(1).max(100).default(20).describe("Simulations on a page."),
  }),
  output: z.object({
    simulations: z.array(summary),
    page: z.number(),
    total: z.number().describe("How many are saved."),
    nextPage: z.number().optional(),
    notes: simulation.shape.notes,
  }),
  async run(session, { page, perPage }) {
    const saved = await session.savedSimulations();
    const { simulations, total, notes } = await saved.list(page, perPage);
    const next = page * perPage < total && { nextPage: page + 1 };
    return { simulations, page, total, ...next, ...(notes.length > 0 && { notes }) };
  },
  render: ({ simulations, notes = [], ...paging }) =>
    [renderSummaries(simulations as SimulationSummary[], paging), ...notes].join("\n"),
});
