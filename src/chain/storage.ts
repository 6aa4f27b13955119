import type { ReadSlot } from "../decode/storage/slots.js";
import { wordToHex } from "../evm/bytes.js";
import type { Address } from "../evm/types.js";
import type { Task } from "../task.js";
import { type BlockId, blockParameter } from "./blocks.js";
import type { Node } from "./node.js";

/** Reads one contract's slots at one block. */
export function storageAt(node: Node, address: Address, block: BlockId, task?: Task): ReadSlot {
  return (slot) =>
    node.quantity("eth_getStorageAt", [address, wordToHex(slot), blockParameter(block)], task);
}
