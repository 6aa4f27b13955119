import { parseInteger } from "../abi/values.js";
import type { Hex } from "../primitives/bytes.js";
import { CupelError } from "../primitives/errors.js";
import { didYouMean } from "../primitives/nearest.js";
import { sanitize } from "../primitives/sanitize.js";
import type { Task } from "../primitives/task.js";
import type { Node } from "./node.js";

const TAGS = ["latest", "earliest", "pending", "safe", "finalized"] as const;
export type BlockTag = (typeof TAGS)[number];

/** A tag, a number or a hash. */
export type BlockId = BlockTag | bigint | { hash: Hex };

export type BlockHeader = {
  number: bigint;
  /** A pending block has none on most nodes. */
  hash: Hex | undefined;
  timestamp: bigint;
  gasLimit: bigint;
  /** Absent before London. */
  baseFee: bigint | undefined;
  /** Every field as the node sent it, unchecked. */
  raw: Record<string, unknown>;
};

/** Reads a block as a user names it. Nothing means the latest. */
export function parseBlock(input: unknown, label: string): BlockId {
  if (input === undefined || input === null) return "latest";
  const text = typeof input === "string" ? input.trim().toLowerCase() : "";
  const tag = TAGS.find((known) => known === text);
  if (tag) return tag;
  if (/^0x[0-9a-f]{64}$/.test(text)) return { hash: text as Hex };
  const forms = `Give a block's number or hash, or one of ${TAGS.join(", ")}.`;
  if (/^0x[0-9a-f]{17,}$/.test(text)) {
    const message = `${label} has ${text.length - 2} hex digits, and a block hash has 64. ${forms}`;
    throw new CupelError("INVALID_ARGUMENT", message);
  }
  if (/^[a-z]/.test(text)) {
    const message = `${label} "${sanitize(text, 40)}" is not a block.${didYouMean(text, TAGS)} ${forms}`;
    throw new CupelError("UNSUPPORTED_BLOCK_TAG", message);
  }
  return parseInteger(input, label, { bits: 64 });
}

/** The block as the last parameter of `eth_getCode`, `eth_call` and their kin (EIP-1898). */
export function blockParameter(block: BlockId): string | { blockHash: Hex } {
  if (typeof block === "bigint") return `0x${block.toString(16)}`;
  return typeof block === "string" ? block : { blockHash: block.hash };
}

/** The header of a block. One that the node does not have is an error that names the latest. */
export async function blockHeader(node: Node, block: BlockId, task?: Task): Promise<BlockHeader> {
  const isHash = typeof block === "object";
  const raw = await node.request<Record<string, unknown> | null>(
    isHash ? "eth_getBlockByHash" : "eth_getBlockByNumber",
    [isHash ? block.hash : blockParameter(block), false],
    task,
  );
  if (raw === null) {
    const latest = await node.quantity("eth_blockNumber", [], task);
    const message = `The node at ${node.label} has no block ${isHash ? block.hash : block}; its latest is ${latest}. Check the block and the chain.`;
    throw new CupelError("RPC_ERROR", message, { node: node.label, latestBlock: `${latest}` });
  }
  if (block !== "pending" || raw.number !== null) return parseHeader(node, raw);
  const number = (await node.quantity("eth_blockNumber", [], task)) + 1n;
  return parseHeader(node, { ...raw, number: blockParameter(number) });
}

export function parseHeader(node: Node, raw: Record<string, unknown>): BlockHeader {
  const quantity = (field: string): bigint => node.toQuantity(raw[field], `a block's ${field}`);
  return {
    number: quantity("number"),
    hash: raw.hash ? node.toBytes(raw.hash, "a block's hash", 32) : undefined,
    timestamp: quantity("timestamp"),
    gasLimit: quantity("gasLimit"),
    baseFee: raw.baseFeePerGas ? quantity("baseFeePerGas") : undefined,
    raw,
  };
}
