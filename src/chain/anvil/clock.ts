import { CupelError } from "../../primitives/errors.js";
import type { Task } from "../../primitives/task.js";
import type { BlockHeader } from "../blocks.js";
import type { Dialect, Node } from "../node.js";
import { prefetchBlocks } from "./prefetch.js";

/** Where the chain's head should go. Without `blocks`, a new time takes one block. */
export type HeadMove = { blocks: bigint; timestamp: bigint | undefined };

/** Anvil has no way to skip blocks, and each takes longer than the last. */
export const MAX_BLOCKS = 50_000n;
const BATCH = 250n;

/** Anvil writes each block's whole state to disk, an empty block's too, and drops the oldest first. */
const KEPT_STATES = 3_600n;
/** Fewer blocks than this push out too few states to speak of. */
const LONG_MOVE = 100n;

export function checkMove(dialect: Dialect, head: BlockHeader, move: HeadMove): void {
  const { blocks, timestamp } = move;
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
  { blocks, timestamp }: HeadMove,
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
  if (dialect === "anvil") {
    await prefetchBlocks(node, 1, task);
    // Anvil's clock may be past the timestamp, after mining or a return to a snapshot. Only it can go
    // back. From here on nothing is cancelled, which would leave it in 1970.
    await node.request("evm_setTime", [0n]);
  }
  await node.request("evm_setNextBlockTimestamp", [timestamp]);
  await node.request("evm_mine");
}

/** What a long move, which ended at block `height`, cost an Anvil. */
export function lossOfStates({ blocks }: HeadMove, height: bigint): string | undefined {
  if (blocks < LONG_MOVE || height <= KEPT_STATES) return undefined;
  return `By default Anvil keeps the states of the last ${KEPT_STATES} blocks that it mined, in temporary files that can pass a gigabyte. Any that it mined before block ${height - KEPT_STATES} may be gone, and with them reads, traces and verifications at those blocks. Snapshots, receipts and events stay. Where a contract counts time, advanceTime takes one block.`;
}

/**
 * Anvil files a block's state only when it mines the next, so an edit would pass for part of the
 * latest block. This mines the move's first block if it has one to spare, and gives the rest.
 */
export async function sealHead(node: Node, move: HeadMove, task?: Task): Promise<HeadMove> {
  if (move.blocks < 2n) return move;
  // Transactions that wait for a block must find the edits made.
  const pool = await node.request<{ pending?: unknown } | null>("txpool_status", [], task);
  if (Number(pool?.pending) !== 0) return move;
  await moveHead(node, "anvil", { blocks: 1n, timestamp: undefined }, task);
  return { ...move, blocks: move.blocks - 1n };
}
