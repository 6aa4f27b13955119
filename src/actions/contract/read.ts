import { decodeResult } from "../../abi/functions.js";
import { optionalAddress } from "../../abi/values.js";
import { blockParameter, parseBlock } from "../../chain/blocks.js";
import { Amounts } from "../../contract-tools/amounts.js";
import { formatContractLabel, getBoundNode } from "../../contract-tools/binding.js";
import { ethCall } from "../../contract-tools/node-read.js";
import { encodeOperation } from "../../contract-tools/operations.js";
import { CupelError } from "../../primitives/errors.js";
import type { Task } from "../../primitives/task.js";
import { listFigures } from "../../schemas/contract/contract-function.js";
import type { ReadResult } from "../../schemas/contract/results.js";
import { explainRevert } from "../../session/decode-with-project.js";
import type { Session } from "../../session/session.js";
import type { BoundFunction } from "./loaded-contracts.js";

/** Calls a view function of a loaded contract on its node. */
export async function callRead(
  session: Session,
  { binding, operation }: BoundFunction,
  input: Record<string, unknown>,
  task: Task,
): Promise<ReadResult> {
  const { address, contract } = binding;
  const { keys, item } = operation;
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
}
