import { z } from "zod";
import { formatReturned } from "../../abi/format.js";
import { decodeResult } from "../../abi/functions.js";
import { optionalAddress } from "../../actions/chain/mined.js";
import { blockParameter, parseBlock } from "../../chain/blocks.js";
import { Amounts, amountLines, amountsField } from "../../contract-tools/amounts.js";
import { type Binding, formatContractLabel, getBoundNode } from "../../contract-tools/binding.js";
import { ethCall } from "../../contract-tools/node-read.js";
import { encodeOperation, type Operation } from "../../contract-tools/operations.js";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import { noteLines } from "../../report/sections.js";
import { argumentFields, describeOperation, listFigures } from "../../schemas/contract-function.js";
import * as fields from "../../schemas/fields.js";
import { explainRevert } from "../../session/decode-with-project.js";
import { defineTool, type Tool } from "../tool.js";

const output = z.object({
  reverted: z.boolean(),
  decoded: z.unknown().optional(),
  result: z.string().optional(),
  amounts: amountsField,
  revertReason: z.string().optional(),
  revertData: z.string().optional(),
  notes: z.array(z.string()).optional(),
});

export function readTool(binding: Binding, operation: Operation, name: string): Tool {
  const { address, contract } = binding;
  const { keys, item } = operation;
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
    output,

    async run(session, input, task) {
      const { values, data } = encodeOperation(operation, input);
      const block = parseBlock(input[keys.block], keys.block);
      const sender = optionalAddress(input[keys.from], keys.from);
      const node = await getBoundNode(session, binding, task);
      const from = sender ?? (await node.defaultSender(task));
      const answer = await ethCall(node, { from, to: address, data }, block, task);
      if (answer.ended === "failure") {
        if (!answer.output) return { reverted: true, revertReason: answer.words };
        const { reason } = await explainRevert(session, answer.output, contract.abi, task);
        return { reverted: true, revertReason: reason, revertData: answer.output };
      }

      const result = answer.output;
      const at = [address, blockParameter(block)];
      if (result === "0x" && (await node.bytes("eth_getCode", at, task)) === "0x") {
        const message = `${node.label} has no code for ${formatContractLabel(binding)} in that block. Check the address, the network and the block.`;
        throw new CupelError("UNKNOWN_CONTRACT", message);
      }
      const decoded = decodeResult(item, result);
      const figures = listFigures(operation, values, decoded?.value);
      const amounts = await new Amounts(node, address, block, task).of(figures);
      const fits = decoded ? !decoded.text.endsWith(" not decoded)") : item.outputs.length === 0;
      const doubt = decoded ? "is longer than" : "does not fit";
      return {
        reverted: false,
        ...(decoded && { decoded: decoded.value }),
        result,
        ...(amounts.length > 0 && { amounts }),
        ...(!fits && { notes: [`What it returned ${doubt} the ABI's types. Check the ABI.`] }),
      };
    },

    render({ reverted, revertReason, decoded, result, amounts, notes = [] }) {
      return [
        reverted ? `Reverted: ${revertReason}` : `Returned ${formatReturned(decoded, result)}`,
        ...amountLines(amounts),
        ...noteLines(notes),
      ].join("\n");
    },
  });
}
