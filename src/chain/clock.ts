import { CupelError } from "../errors.js";
import type { Task } from "../task.js";
import type { BlockHeader } from "./blocks.js";
import type { Dialect, Node } from "./node.js";
import { prefetchBlocks } from "./prefetch.js";

/** Where the chain's head should go. Without `blocks`, a new time takes one block. */
export type Move = { blocks: bigint; timestamp: bigint | undefined };

/** Anvil has no way to skip blocks, and mines a few hundred a second. */
export const MAX_BLOCKS = 50_000n;
const BATCH = 250n;

export function checkMove(dialect: Dialect, head: BlockHeader, { blocks, timestamp }: Move): void {
  if (dialect === "hardhat" && timestamp !== undefined && timestamp < head.timestamp + blocks) {
    const message = `On Hardhat each block is later than the last. Give a time from ${head.timestamp + blocks} on.`;
    throw new CupelError("INVALID_ARGUMENT", message);
  }
  if (blocks <= MAX_BLOCKS) return;
  const message = `That would mine ${blocks} blocks, and one call mines ${MAX_BLOCKS} at most. Mine in steps, or move the time alone, which takes one block.`;
  throw new CupelError("LIMIT_EXCEEDED", message);
}

/** Mines empty blocks, the last of them at the timestamp if there is one. */
export async function moveHead(
  node: Node,
  dialect: Dialect,
  { blocks, timestamp }: Move,
  task?: Task,
): Promise<void> {
  const plain = timestamp === undefined ? blocks : blocks - 1n;
  for (let mined = 0n; mined < plain; mined += BATCH) {
    if (mined > 0n) task?.progress?.(`Mined ${mined} of ${blocks} blocks`);
    const size = plain - mined < BATCH ? plain - mined : BATCH;
    if (dialect === "anvil") await prefetchBlocks(node, Number(size), task);
    await node.request(`${dialect}_mine`, [size], task);
  }
  if (timestamp === undefined) return;
  if (dialect === "anvil") await prefetchBlocks(node, 1, task);
  // Anvil's clock may be past the timestamp, after mining or a return to a snapshot. Only it can go
  // back. From here on nothing is cancelled, which would leave it in 1970.
  if (dialect === "anvil") await node.request("evm_setTime", [0n]);
  await node.request("evm_setNextBlockTimestamp", [timestamp]);
  await node.request("evm_mine");
}
