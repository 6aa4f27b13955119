import { z } from "zod";
import { toFailure } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { Task } from "../../primitives/task.js";
import { renderBundle } from "../../report/bundle.js";
import { getTokenBudget, renderSimulation } from "../../report/simulation.js";
import { renderSummaries } from "../../report/summaries.js";
import { MAX_BUNDLE } from "../../schemas/simulation.js";
import type { Tool } from "../../schemas/tool.js";
import type { Session } from "../../session/session.js";
import {
  digest,
  type TenderlyControls,
  tenderlyControls,
  tenderlyState,
  tenderlyTransaction,
  toOutputControls,
} from "./fields.js";
import { logJson, tenderlySettings } from "./settings.js";
import type { Simulator, TenderlyRun } from "./simulator.js";

const MAX_RAW_CHARACTERS = 40_000;

/** The text of each result. The structured result is only a digest, too little to render it from. */
const reports = new WeakMap<object, string>();

type Answer<Output> = { output: Output; report: string };

function tenderlyTool<Input extends z.ZodObject, Output extends z.ZodObject>(
  tool: Pick<Tool<Input, Output>, "name" | "title" | "description" | "input" | "output">,
  answer: (simulator: Simulator, input: z.output<Input>) => Promise<Answer<z.output<Output>>>,
): Tool<Input, Output> {
  return {
    ...tool,
    group: "debug",
    effect: "none",
    async run(session, input, task) {
      const started = Date.now();
      const facts = (): object => ({ tool: tool.name, durationMs: Date.now() - started });
      try {
        const { output, report } = await answer(await getSimulator(session, task), input);
        logJson("info", "tool completed", facts());
        reports.set(output, inSnakeCase(report));
        return output;
      } catch (error) {
        logJson("error", "tool failed", { ...facts(), code: toFailure(error).code });
        throw error;
      }
    },
    render: (output) => reports.get(output) ?? JSON.stringify(output),
  };
}

async function getSimulator(session: Session, task: Task): Promise<Simulator> {
  const settings = tenderlySettings();
  return settings.credentials
    ? (await import("./on-api.js")).onApi(settings, settings.credentials, task)
    : (await import("./on-engine.js")).onEngine(session, settings, task);
}

/** The renderer names the output controls as the other tools take them. */
function inSnakeCase(report: string): string {
  return report.replace(/\b(maxTrace(Nodes|Depth)|includeOpcodeFrames)\b/g, (name) =>
    name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`),
  );
}

function withRaw(report: string, raw: unknown, given: TenderlyControls): string {
  if (!given.include_raw_response || raw === undefined) return report;
  return `${report}\n\nRaw response: ${sanitize(JSON.stringify(raw), MAX_RAW_CHARACTERS)}`;
}

function getAnswer(run: TenderlyRun, given: TenderlyControls): Answer<TenderlyRun["digest"]> {
  const report = renderSimulation(run.simulation, getTokenBudget(toOutputControls(given)));
  return { output: run.digest, report: withRaw(report, run.raw, given) };
}

/** The tools of `--compat tenderly`. */
export const TENDERLY_TOOLS: Tool[] = [
  tenderlyTool(
    {
      name: "tenderly_simulate_transaction",
      title: "Simulate a transaction",
      description:
        "Runs one transaction on a copy of a network's state and explains it: the outcome, the " +
        "revert reason with its source lines, events, transfers and the call tree. Nothing is sent.",
      input: z.object({ ...tenderlyTransaction, ...tenderlyState }),
      output: digest,
    },
    async (simulator, input) => getAnswer(await simulator.simulate(input, input), input),
  ),
  tenderlyTool(
    {
      name: "tenderly_simulate_bundle",
      title: "Simulate transactions in order",
      description: `Runs up to ${MAX_BUNDLE} transactions on shared state, each seeing the effects of those before it, and names the step that broke. Nothing is sent.`,
      input: z.object({
        transactions: z
          .array(z.strictObject(tenderlyTransaction))
          .min(1)
          .max(MAX_BUNDLE)
          .describe("In order."),
        ...tenderlyState,
      }),
      output: z.object({
        transaction_count: z.number(),
        first_failure_index: z.number().nullable(),
        all_succeeded: z.boolean(),
        results: z.array(digest),
      }),
    },
    async (simulator, input) => {
      const runs = await simulator.bundle(input.transactions, input);
      const failedAt = runs.findIndex(({ simulation }) => simulation.reverted);
      const output = {
        transaction_count: runs.length,
        first_failure_index: failedAt < 0 ? null : failedAt,
        all_succeeded: failedAt < 0 && runs.length === input.transactions.length,
        results: runs.map((run) => run.digest),
      };
      const report = renderBundle(
        runs.map((run) => run.simulation),
        getTokenBudget(toOutputControls(input)),
        "tenderly_get_simulation",
      );
      const raw = runs[0]?.raw === undefined ? undefined : runs.map((run) => run.raw);
      return { output, report: withRaw(report, raw, input) };
    },
  ),
  tenderlyTool(
    {
      name: "tenderly_get_simulation",
      title: "Show a saved simulation",
      description:
        "Shows a saved simulation with other output controls. Tenderly keeps no trace, so there it " +
        "is replayed from the saved inputs, which counts against the rate limit.",
      input: z.object({
        simulation_id: z.string().describe("From a result, or tenderly_list_simulations."),
        reconstruct_trace: z.boolean().default(true).describe("false gives only what was saved."),
        ...tenderlyControls,
      }),
      output: digest,
    },
    async (simulator, input) => {
      const run = await simulator.get(input.simulation_id.trim(), input.reconstruct_trace, input);
      return getAnswer(run, input);
    },
  ),
  tenderlyTool(
    {
      name: "tenderly_list_simulations",
      title: "List saved simulations",
      description:
        "Lists saved simulations, newest first, to find an id for tenderly_get_simulation.",
      input: z.object({
        page: z.int().min(1).default(1).describe("From 1."),
        per_page: z.int().min(1).max(100).default(20).describe("Simulations on a page."),
      }),
      output: z.object({ page: z.number(), simulation_ids: z.array(z.string()) }),
    },
    async (simulator, { page, per_page }) => {
      const summaries = await simulator.list(page, per_page);
      const output = { page, simulation_ids: summaries.map(({ simulationId }) => simulationId) };
      return { output, report: renderSummaries(summaries, { page }) };
    },
  ),
];
