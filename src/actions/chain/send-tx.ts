import { decodeResult } from "../../abi/functions.js";
import { optionalAddress, optionalInteger } from "../../abi/values.js";
import { sizeProblem } from "../../chain/transactions/code-size.js";
import { type Sent, senderOn } from "../../chain/transactions/sender.js";
import { checkFees } from "../../chain/transactions/transaction.js";
import { checksumAddress } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import type { SendTxAction } from "../../schemas/chain/send-tx.js";
import { type PreparedCall, prepareCall } from "../../session/prepare-call.js";
import { describeMined, rethrowWithReason, senderNotes } from "./mined.js";

/** Sends a transaction, waits for it to be mined, and decodes its receipt. */
export const sendAndDecode: SendTxAction = async (session, input, task) => {
  const to = optionalAddress(input.to, "to");
  const from = optionalAddress(input.from, "from");
  const terms = {
    value: optionalInteger(input.value, "value"),
    gasLimit: optionalInteger(input.gasLimit, "gasLimit", 64),
    gasPrice: optionalInteger(input.gasPrice, "gasPrice", 128),
    maxFeePerGas: optionalInteger(input.maxFeePerGas, "maxFeePerGas", 128),
    maxPriorityFeePerGas: optionalInteger(input.maxPriorityFeePerGas, "maxPriorityFeePerGas", 128),
    nonce: optionalInteger(input.nonce, "nonce", 64),
  };
  checkFees(terms);
  const node = await session.node(input.rpc, task);
  const { allowBroadcast, impersonates } = session.options;
  const { privateKey, confirmations = 1 } = input;
  const sender = await senderOn(node, { from, privateKey, allowBroadcast, impersonates }, task);
  const call = await prepareCall(session, node, { ...input, to }, task);
  if (to === undefined && call.data === "0x") {
    const message = "Give to, the address to call or pay; or data, the bytecode to deploy.";
    throw new CupelError("INVALID_ARGUMENT", message);
  }

  const sent = await node
    .exclusively(() => sender.send({ to, data: call.data, ...terms }, confirmations, task))
    .catch((error) => rethrowWithReason(session, error, call.abi, task));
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
};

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
