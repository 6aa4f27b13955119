import { z } from "zod";
import type { Simulation } from "../../debug/simulation.js";
import { renderSimulation } from "../../report/simulation.js";
import * as fields from "../fields.js";
import { defineTool } from "../tool.js";
import { outputControls, simulation, stateOverrides } from "./simulation-fields.js";

const input = z.object({
  to: fields.address.optional().describe("The address to call. Leave it out to create a contract."),
  ...fields.call,
  contract: fields.contract
    .optional()
    .describe(
      "Whose ABI to use. Without to, the contract to create, with args for its constructor.",
    ),
  functionName: z.string().optional().describe("The function of abi that data calls."),
  from: fields.address
    .optional()
    .describe(
      "Any sender; no key is needed. Default: a development node's first account, else zero.",
    ),
  value: fields.amount.optional().describe('Wei to send: "1000", "0x3e8" or "1.5 ether".'),
  gasLimit: fields.amount.optional().describe("Default: the block's limit, 50 million at most."),
  blockNumber: fields.block,
  stateOverrides,
  ...outputControls,
  rpc: fields.rpc,
});

export type SimulateInput = z.output<typeof input>;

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
  input,
  output: simulation,
  async run(audit, input, task) {
    const { runSimulation } = await import("./run-simulation.js");
    return runSimulation(audit, input, task);
  },
  render: (output) => renderSimulation(output as Simulation),
});
