import type { BlockId } from "../chain/blocks.js";
import type { Node } from "../chain/node.js";
import type { Task } from "../primitives/task.js";
import type { Verdict } from "./verdict.js";

/** Adds how far the chain has moved on since the block that was checked, if the node will say. */
export async function withAge(
  verdict: Verdict,
  asked: BlockId,
  node: Node,
  task: Task,
): Promise<Verdict> {
  if (verdict.blockNumber === undefined) return verdict;
  if (asked === "latest") return { ...verdict, blocksBehind: "0" };
  const checked = BigInt(verdict.blockNumber);
  const latest = await node.quantity("eth_blockNumber", [], task).catch(() => undefined);
  if (latest === undefined || latest < checked) return verdict;
  return { ...verdict, blocksBehind: `${latest - checked}` };
}
