import type { Abi } from "viem";
import { impersonatedOn } from "../../chain/anvil/impersonation.js";
import type { Node } from "../../chain/node.js";
import type { Sent } from "../../chain/transactions/sender.js";
import { checksumAddress, type Hex } from "../../primitives/bytes.js";
import { CupelError, getErrorMessage } from "../../primitives/errors.js";
import type { Task } from "../../primitives/task.js";
import type { MinedResult } from "../../schemas/chain/mined.js";
import { explainLogs, explainRevert } from "../../session/decode-with-project.js";
import type { Session } from "../../session/session.js";

/** Someone who has just impersonated an address may expect it to be the default sender. */
export function senderNotes(node: Node, input: { from?: unknown; privateKey?: unknown }): string[] {
  const latest = impersonatedOn(node).at(-1);
  if (latest === undefined || (input.from ?? input.privateKey) !== undefined) return [];
  return [`Sent from the default account. To act as ${checksumAddress(latest)}, pass it as from.`];
}

/** Throws the error again. The refusal of a transaction that would revert gets its decoded reason. */
export async function rethrowWithReason(
  session: Session,
  error: unknown,
  abi: Abi,
  task: Task,
): Promise<never> {
  const revertData = error instanceof CupelError && error.context?.revertData;
  if (!revertData) throw error;
  const { reason } = await explainRevert(session, revertData as Hex, abi, task);
  const message = `Reverts with ${reason}. ${error.message}`;
  throw new CupelError(error.code, message, { revertReason: reason, revertData });
}

/** Never fails: the transaction is mined, and an error would invite sending it again. */
export async function describeMined(
  session: Session,
  node: Node,
  sent: Sent,
  known: { abi: Abi; notes: string[] },
  task: Task,
): Promise<MinedResult> {
  const { transaction, receipt } = sent;
  const notes = [...known.notes, ...sent.notes];
  const undecoded = (error: unknown): undefined => {
    notes.push(`Not all could be decoded: ${getErrorMessage(error)}`);
  };
  const logs = await explainLogs(session, node, receipt.logs, task).catch(undecoded);
  const revertReason = receipt.succeeded
    ? undefined
    : await getReason(session, sent, known.abi, task).catch(undecoded);
  if (sent.output?.isReplayed) {
    notes.push(
      "The node gives no trace, so the reason is from a replay at the start of the block.",
    );
  }
  return {
    status: receipt.succeeded ? "success" : "reverted",
    txHash: receipt.txHash,
    from: checksumAddress(transaction.from),
    blockNumber: `${receipt.blockNumber}`,
    blockHash: receipt.blockHash,
    gasUsed: `${receipt.gasUsed}`,
    effectiveGasPrice: `${receipt.effectiveGasPrice}`,
    logs: (logs ?? receipt.logs).map((log) => ({ ...log, address: checksumAddress(log.address) })),
    ...(revertReason && { revertReason }),
    ...(!receipt.succeeded && sent.output && { revertData: sent.output.data }),
    ...(notes.length > 0 && { notes }),
  };
}

async function getReason(session: Session, sent: Sent, abi: Abi, task: Task): Promise<string> {
  const { output, receipt, transaction } = sent;
  const hasData = output !== undefined && output.data !== "0x";
  const allGas = `used all ${transaction.gas} gas`;
  if (output?.halt && !hasData) return `${output.halt} (${allGas})`;
  if (receipt.gasUsed === transaction.gas && !hasData) {
    const orSize = transaction.to ? "" : ", or code past the size limit";
    return `out of gas, or an invalid instruction${orSize} (${allGas})`;
  }
  if (!output) return "unknown: the node gives no trace, and a replay did not show it";
  return (await explainRevert(session, output.data, abi, task)).reason;
}
