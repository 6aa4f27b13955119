import { z } from "zod";
import { formatReturned } from "../../abi/format.js";
import { decodeResult } from "../../abi/functions.js";
import {
  describeMined,
  minedFields,
  minedLines,
  optionalAddress,
  optionalInteger,
  senderNotes,
  sendingFields,
  withRevertReason,
} from "../../actions/chain/mined.js";
import { sizeProblem } from "../../chain/transactions/code-size.js";
import { type Sent, senderOn } from "../../chain/transactions/sender.js";
import { checkFees } from "../../chain/transactions/transaction.js";
import { checksumAddress } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import * as fields from "../../schemas/fields.js";
import { type PreparedCall, prepareCall } from "../../session/prepare-call.js";
import { defineTool } from "../tool.js";

export const sendTx = defineTool({
  name: "send_tx",
  title: "Send a transaction",
  group: "chain",
  effect: "destructive",
  description:
    "Sends a transaction, waits for it to be mined, and gives its receipt with events, return value " +
    "and revert reason decoded. Give function and args, or raw data; neither for a plain payment. " +
    'A revert is a result with status "reverted". A development node needs no key; a real network ' +
    "is refused unless the server allows broadcasts. To read, or to try without changing anything, " +
    "use simulate_tx; to deploy the project's contracts, deploy_contract.",
  input: z.object({
    to: fields.address
      .optional()
      .describe("The address to call. Leave out to deploy data as bytecode."),
    ...fields.call,
    ...sendingFields,
    gasPrice: fields.amount.optional().describe("A legacy gas price. Excludes the next two."),
    maxFeePerGas: fields.amount.optional().describe("EIP-1559: the most to pay per gas."),
    maxPriorityFeePerGas: fields.amount.optional().describe("EIP-1559: the tip per gas."),
    nonce: fields.amount.optional().describe("Default: the sender's next."),
    confirmations: z
      .number()
      .int()
      .min(1)
      .max(100)
      .optional()
      .describe("Blocks to wait for, its own included (default 1). A development node mines them."),
  }),
  output: z.object({
    ...minedFields,
    to: z.string().optional(),
    contractAddress: z.string().optional(),
    result: z.string().optional().describe("The returned bytes, where the node traces."),
    decoded: fields.value.optional().describe("The returned value; several come as an array."),
  }),

  async run(session, input, task) {
    const to = optionalAddress(input.to, "to");
    const from = optionalAddress(input.from, "from");
    const terms = {
      value: optionalInteger(input.value, "value"),
      gasLimit: optionalInteger(input.gasLimit, "gasLimit", 64),
      gasPrice: optionalInteger(input.gasPrice, "gasPrice", 128),
      maxFeePerGas: optionalInteger(input.maxFeePerGas, "maxFeePerGas", 128),
      maxPriorityFeePerGas: optionalInteger(
        input.maxPriorityFeePerGas,
        "maxPriorityFeePerGas",
        128,
      ),
      nonce: optionalInteger(input.nonce, "nonce", 64),
    };
    checkFees(terms);
    const node = await session.node(input.rpc, task);
    const { allowBroadcast, impersonates } = session.options;
    const sender = await senderOn(
      node,
      { from, privateKey: input.privateKey, allowBroadcast, impersonates },
      task,
    );
    const call = await prepareCall(session, node, { ...input, to }, task);
    if (to === undefined && call.data === "0x") {
      const message = "Give to, the address to call or pay; or data, the bytecode to deploy.";
      throw new CupelError("INVALID_ARGUMENT", message);
    }

    const sent = await node
      .exclusively(() =>
        sender.send({ to, data: call.data, ...terms }, input.confirmations ?? 1, task),
      )
      .catch(async (error) => {
        throw await withRevertReason(session, error, call.abi, task);
      });
    const notes = [...call.notes, ...senderNotes(node, input), ...cautions(call, sent)];
    const mined = await describeMined(session, node, sent, { abi: call.abi, notes }, task);
    const { succeeded, contractAddress } = sent.receipt;
    const result = to && succeeded ? sent.output?.data : undefined;
    const decoded = result && call.function && decodeResult(call.function, result);
    return {
      ...mined,
      ...(to && { to: checksumAddress(to) }),
      ...(contractAddress && { contractAddress: checksumAddress(contractAddress) }),
      ...(result && result !== "0x" && { result }),
      ...(decoded && { decoded: decoded.value }),
    };
  },

  render(output) {
    const { status, to, contractAddress, revertReason, result, decoded } = output;
    let headline = to ? `Success: sent to ${to}.` : `Success: deployed at ${contractAddress}.`;
    if (status === "reverted") headline = `Reverted: ${revertReason ?? output.revertData}`;
    const returned = result ? [`Returned ${formatReturned(decoded, result)}`] : [];
    return [headline, ...returned, ...minedLines(output)].join("\n");
  },
});

function cautions(call: PreparedCall, { transaction, receipt, output }: Sent): string[] {
  if (transaction.to === undefined) {
    const problem = sizeProblem(transaction.data, receipt.succeeded ? output?.data : undefined);
    return problem ? [problem] : [];
  }
  const refusesEther = call.function && call.function.stateMutability !== "payable";
  const isLikelyCause = refusesEther && transaction.value > 0n && output?.data === "0x";
  return isLikelyCause && !receipt.succeeded
    ? ["Ether was sent, and the function is not declared payable."]
    : [];
}
