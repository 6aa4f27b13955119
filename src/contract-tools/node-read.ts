import { type BlockId, blockParameter } from "../chain/blocks.js";
import type { Node } from "../chain/node.js";
import type { Address, Hex } from "../primitives/bytes.js";
import type { Task } from "../primitives/task.js";
import { type NodeOutcome, parseExecutionFailure } from "../simulation/node-call.js";

export type NodeCallResult = Exclude<NodeOutcome, { ended: "unknown" }>;

/** The node's own `eth_call`. A revert is an answer; a node that does not say is an error. */
export async function ethCall(
  node: Node,
  call: { from?: Address; to: Address; data: Hex; value?: bigint },
  block: BlockId,
  task: Task,
): Promise<NodeCallResult> {
  try {
    const output = await node.bytes("eth_call", [call, blockParameter(block)], task);
    return { ended: "success", output };
  } catch (error) {
    const failure = parseExecutionFailure(error);
    if (failure) return failure;
    throw error;
  }
}
