// A forking Anvil aborts when it cannot fetch state while it builds a block, even the pending one.
// Reads that fetch the same state beforehand fail harmlessly.
import { CupelError } from "../../primitives/errors.js";
import type { Task } from "../../primitives/task.js";
import type { Node } from "../node.js";
import { getNodeError } from "../rpc/rpc.js";
import type { FilledTransaction } from "../transactions/transaction.js";

/** EIP-2935: every block writes its parent's hash here, in a ring of slots. */
export const HISTORY_CONTRACT = "0x0000f90827f1c53a10cb7a02335b175320002935";
const HISTORY_SLOTS = 8191n;

/** Fetches what the next `count` blocks touch even when they are empty. */
export async function prefetchBlocks(node: Node, count: number, task?: Task): Promise<void> {
  const height = await node.quantity("eth_blockNumber", [], task);
  const calls = Array.from({ length: count }, (_, block) => {
    const params = [HISTORY_CONTRACT, (height + BigInt(block)) % HISTORY_SLOTS, "latest"];
    return { method: "eth_getStorageAt", params };
  });
  await node.requestAll(calls, task).catch(unlessFetched);
}

export async function prefetchTransaction(
  node: Node,
  transaction: FilledTransaction,
  task?: Task,
): Promise<void> {
  await node.request("eth_call", [transaction, "latest"], task).catch(unlessFetched);
}

/** A revert, or any refusal but a failed fetch, is for the real transaction to report. */
function unlessFetched(error: unknown): void {
  const reason = getNodeError(error)?.reason;
  if (reason === undefined) throw error;
  if (/^execution reverted/i.test(reason) || !/failed to get/i.test(reason)) return;
  const message = `The fork could not fetch the state it needs, so no further block was mined: ${reason}. Try again, or fork another node.`;
  throw new CupelError("RPC_ERROR", message);
}
