import { z } from "zod";
import type { Simulation } from "../../debug/simulation.js";
import type { Hex } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { abridge } from "../../report/abridge.js";
import { withPageLine } from "../../report/page-line.js";
import { getTokenBudget, renderSimulation } from "../../report/simulation.js";
import { html, htmlPath } from "../../schemas/fields.js";
import { outputControls, simulation, stateFields } from "../../schemas/simulation.js";
import { defineTool } from "../tool.js";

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
  input: z.object({
    txHash: z.string().describe("The transaction's hash: 0x and 64 hex digits."),
    rpc: stateFields.rpc,
    network: stateFields.network,
    save: stateFields.save,
    ...outputControls,
    html,
  }),
  output: simulation.extend({ htmlPath }),
  async run(session, input, task) {
    const txHash = input.txHash.trim().toLowerCase();
    if (!/^0x[0-9a-f]{64}$/.test(txHash)) {
      const message = `txHash must be 0x and 64 hex digits; this has ${txHash.length} characters. Copy the whole hash.`;
      throw new CupelError("INVALID_ARGUMENT", message);
    }
    const { getSimulationNode, createSimulationContext } = await import(
      "../../session/simulation-context.js"
    );
    const { present } = await import("../../actions/simulate/present.js");
    const { replayMined } = await import("../../debug/replay.js");
    const node = await getSimulationNode(session, input, task);
    const context = await createSimulationContext(session);
    const recording = await node.whileSteady(
      () => replayMined(context, node, txHash as Hex, task),
      task,
    );
    return present(session, recording, { node }, input, task);
  },
  render: (output, input) =>
    withPageLine(renderSimulation(output as Simulation, getTokenBudget(input)), output),
  abridge: (output, input) => abridge(output as Simulation, input),
});
