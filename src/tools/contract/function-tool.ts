import { z } from "zod";
import { formatReturned } from "../../abi/format.js";
import { callRead } from "../../actions/contract/read.js";
import { callWrite } from "../../actions/contract/write.js";
import { amountLines } from "../../contract-tools/amounts.js";
import type { Binding } from "../../contract-tools/binding.js";
import type { Operation } from "../../contract-tools/operations.js";
import { sanitize } from "../../primitives/sanitize.js";
import { renderWrite } from "../../report/chain/write-result.js";
import { noteLines } from "../../report/sections.js";
import { argumentFields, describeOperation } from "../../schemas/contract/contract-function.js";
import { readResult, writeResult } from "../../schemas/contract/results.js";
import * as fields from "../../schemas/fields.js";
import type { Tool } from "../../schemas/tool.js";
import { defineTool } from "../tool.js";

const SIMULATES =
  "Changes state and costs gas. It only simulates unless simulate is false; what fails in simulation is never sent.";
const SENDS =
  "Changes state and costs gas. It SENDS unless simulate is true; what fails in simulation is never sent.";

/** The tool for one function of a loaded contract. */
export function defineFunctionTool(binding: Binding, operation: Operation, name: string): Tool {
  const define = operation.kind === "read" ? defineReadTool : defineWriteTool;
  return define(binding, operation, name);
}

function defineReadTool(binding: Binding, operation: Operation, name: string): Tool {
  const { keys } = operation;
  return defineTool({
    name,
    title: sanitize(operation.signature, 100),
    group: "abi",
    effect: "none",
    description: describeOperation(binding, operation, "Needs no key and no gas."),
    input: z.object({
      ...argumentFields(operation),
      [keys.from]: fields.address.optional().describe("msg.sender, if it matters."),
      [keys.block]: fields.block.describe("Default: latest."),
    }),
    output: readResult,
    run: (session, input, task) => callRead(session, { binding, operation }, input, task),

    render({ reverted, revertReason, decoded, result, amounts, notes = [] }) {
      return [
        reverted ? `Reverted: ${revertReason}` : `Returned ${formatReturned(decoded, result)}`,
        ...amountLines(amounts),
        ...noteLines(notes),
      ].join("\n");
    },
  });
}

function defineWriteTool(binding: Binding, operation: Operation, name: string): Tool {
  const { keys, kind } = operation;
  const isPayable = kind === "payable";
  const value = fields.amount
    .optional()
    .describe('Ether to send: wei, or "1.5 ether". Default: 0.');
  const shape: Record<string, z.ZodType> = {
    ...argumentFields(operation),
    ...(isPayable && { value }),
    simulate: z.boolean().default(binding.simulate).describe("false sends the transaction."),
    [keys.from]: fields.address.optional().describe("The sender. Default: the server's account."),
  };
  return defineTool({
    name,
    title: sanitize(operation.signature, 100),
    group: "abi",
    effect: "destructive",
    description: describeOperation(binding, operation, binding.simulate ? SIMULATES : SENDS),
    input: z.object(shape),
    output: writeResult,
    run: (session, input, task) => callWrite(session, { binding, operation }, input, task),

    render: renderWrite,
  });
}
