import { CupelError } from "../errors.js";
import type { Address, Hex } from "../evm/types.js";
import type { Task } from "../task.js";
import { type BlockId, blockHeader } from "./blocks.js";
import type { Node } from "./node.js";

export type BlockRange = { from: bigint; to: bigint };

/** At each position: any topic, this one, or one of these. */
export type TopicFilter = (Hex | Hex[] | null)[];

export type ChainLog = {
  blockNumber: string;
  blockHash: Hex;
  transactionHash: Hex;
  transactionIndex: number;
  logIndex: number;
  address: Address;
  topics: Hex[];
  data: Hex;
};

export const WIDEST_RANGE = 10_000n;

/** The blocks to search. With no start, they are the last 10,000 up to the end. */
export async function resolveRange(
  node: Node,
  fromBlock: BlockId | undefined,
  toBlock: BlockId,
  task?: Task,
): Promise<BlockRange & { latest: bigint }> {
  const latest = await node.quantity("eth_blockNumber", [], task);
  const numberOf = async (block: BlockId): Promise<bigint> => {
    if (typeof block === "bigint") return block;
    if (block === "earliest") return 0n;
    if (block === "latest" || block === "pending") return latest;
    return (await blockHeader(node, block, task)).number;
  };
  const end = await numberOf(toBlock);
  const to = end < latest ? end : latest;
  if (fromBlock === undefined) return { ...rangeEndingAt(to), latest };

  const from = await numberOf(fromBlock);
  if (from > end && toBlock !== "latest") {
    const message = `fromBlock ${from} is after toBlock ${end}. Swap them.`;
    throw new CupelError("INVALID_ARGUMENT", message);
  }
  if (end - from > WIDEST_RANGE) {
    const message = `Blocks ${from} to ${end} are ${end - from + 1n} blocks, and a query covers 10,000 at most. Start with toBlock ${from + WIDEST_RANGE - 1n} and go on from there.`;
    const context = { fromBlock: `${from}`, toBlock: `${end}`, maxRange: Number(WIDEST_RANGE) };
    throw new CupelError("BLOCK_RANGE_TOO_LARGE", message, context);
  }
  return { from, to, latest };
}

export function rangeEndingAt(to: bigint): BlockRange {
  return { from: to < WIDEST_RANGE ? 0n : to - WIDEST_RANGE + 1n, to };
}

export async function logsOf(
  node: Node,
  address: Address,
  topics: TopicFilter,
  { from, to }: BlockRange,
  task?: Task,
): Promise<ChainLog[]> {
  if (from > to) return [];
  const filter = { address, topics, fromBlock: from, toBlock: to };
  const reply = await node.request<unknown>("eth_getLogs", [filter], task);
  if (!Array.isArray(reply)) throw node.malformed("eth_getLogs", "a list");
  return reply.filter((log) => log?.removed !== true).map((log) => readLog(node, log));
}

function readLog(node: Node, log: Record<string, unknown> | null): ChainLog {
  if (!Array.isArray(log?.topics) || log.topics.length > 4)
    throw node.malformed("eth_getLogs", "logs");
  const quantity = (field: string): bigint => node.toQuantity(log[field], `a log's ${field}`);
  const bytes = (field: string, size?: number): Hex =>
    node.toBytes(log[field], `a log's ${field}`, size);
  return {
    blockNumber: `${quantity("blockNumber")}`,
    blockHash: bytes("blockHash", 32),
    transactionHash: bytes("transactionHash", 32),
    transactionIndex: Number(quantity("transactionIndex")),
    logIndex: Number(quantity("logIndex")),
    address: bytes("address", 20),
    topics: log.topics.map((topic) => node.toBytes(topic, "a log's topic", 32)),
    data: bytes("data"),
  };
}
