import { z } from "zod";
import { optionalAddress, optionalInteger } from "../../actions/chain/mined.js";
import { sendWrite, simulateWrite } from "../../actions/contract/write.js";
import { Amounts } from "../../contract-tools/amounts.js";
import { type Binding, getBoundNode } from "../../contract-tools/binding.js";
import { encodeOperation, type Operation } from "../../contract-tools/operations.js";
import { sanitize } from "../../primitives/sanitize.js";
import { argumentFields, describeOperation } from "../../schemas/contract-function.js";
import * as fields from "../../schemas/fields.js";
import { renderWrite, writeResult } from "../../schemas/write-result.js";
import { defineTool, type Tool } from "../tool.js";

const SIMULATES =
  "Changes state and costs gas. It only simulates unless simulate is false; what fails in simulation is never sent.";
const SENDS =
  "Changes state and costs gas. It SENDS unless simulate is true; what fails in simulation is never sent.";

export function writeTool(binding: Binding, operation: Operation, name: string): Tool {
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
    async run(session, input, task) {
      const call = {
        ...encodeOperation(operation, input),
        from: optionalAddress(input[keys.from], keys.from),
        // A function that is not payable may have an argument of its own by this name.
        value: (isPayable && optionalInteger(input.value, "value")) || 0n,
      };
      const node = await getBoundNode(session, binding, task);
      const typed = operation.arguments.map(({ key, unit }) => {
        return { name: key, unit, value: input[key] };
      });
      await new Amounts(node, binding.address, "latest", task).refuseEtherUnits(typed);
      const write = { session, node, binding, operation, ...call };
      return input.simulate === false ? sendWrite(write, task) : simulateWrite(write, task);
    },
    render: renderWrite,
  });
}
