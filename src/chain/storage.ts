import { type Address, wordToHex } from "../primitives/bytes.js";
import type { Task } from "../primitives/task.js";
import type { ReadSlot } from "../storage-layout/slots.js";
import { type BlockId, blockParameter } from "./blocks.js";
import type { Node } from "./node.js";

/** Reads one contract's slots at one block. */
export function storageAt(node: Node, address: Address, block: BlockId, task?: Task): ReadSlot {
  return (slot) =>
    node.quantity("eth_getStorageAt", [address, wordToHex(slot), blockParameter(block)], task);
}
