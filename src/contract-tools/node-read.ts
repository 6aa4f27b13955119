import { type BlockId, blockParameter } from "../chain/blocks.js";
import type { Node } from "../chain/node.js";
import type { Address, Hex } from "../primitives/bytes.js";
import type { Task } from "../primitives/task.js";
import { failureOf, type NodeOutcome } from "../simulation/node-call.js";

export type Answer = Exclude<NodeOutcome, { ended: "unknown" }>;

/** The node's own `eth_call`. A revert is an answer; a node that does not say is an error. */
export async function askNode(
  node: Node,
  call: { from?: Address; to: Address; data: Hex; value?: bigint },
  block: BlockId,
  task: Task,
): Promise<Answer> {
  try {
    const output = await node.bytes("eth_call", [call, blockParameter(block)], task);
    return { ended: "success", output };
  } catch (error) {
    const failure = failureOf(error);
    if (failure) return failure;
    throw error;
  }
}
