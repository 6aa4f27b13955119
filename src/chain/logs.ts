import type { Log } from "../evm/types.js";
import type { Address, Hex } from "../primitives/bytes.js";
import { CupelError } from "../primitives/errors.js";
import { asFields, type Fields } from "../primitives/json.js";
import type { Task } from "../primitives/task.js";
import { type BlockId, blockHeader } from "./blocks.js";
import type { Node } from "./node.js";
import { getNodeError } from "./rpc/rpc.js";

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

const WIDEST_RANGE = 10_000n;
const MAX_PARTS = 128n;
/** How nodes and providers word their caps on a query's blocks, results and time. */
const TOO_MUCH =
  /range|more than \d+ (results|logs)|too many (logs|results|blocks)|max(imum)? results|response size|query timeout/i;

/** The blocks to search. With no start, they are the last 10,000 up to the end. */
export async function resolveRange(
  node: Node,
  fromBlock: BlockId | undefined,
  toBlock: BlockId,
  task?: Task,
): Promise<BlockRange & { latest: bigint }> {
  const latest = await node.quantity("eth_blockNumber", [], task);
  const toNumber = async (block: BlockId): Promise<bigint> => {
    if (typeof block === "bigint") return block;
    if (block === "earliest") return 0n;
    if (block === "latest" || block === "pending") return latest;
    return (await blockHeader(node, block, task)).number;
  };
  const end = await toNumber(toBlock);
  const to = end < latest ? end : latest;
  if (fromBlock === undefined) return { ...rangeEndingAt(to), latest };

  const from = await toNumber(fromBlock);
  // A tag that moves with the chain may only have yet to reach the start.
  const isFixed = typeof toBlock !== "string" || toBlock === "earliest";
  if (from > end && isFixed) {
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

/** A range that the node finds too wide or too full is asked for in parts. */
export async function fetchLogs(
  node: Node,
  address: Address,
  topics: TopicFilter,
  range: BlockRange,
  task?: Task,
): Promise<ChainLog[]> {
  const parts: ChainLog[][] = [];
  let width = range.to - range.from + 1n;
  for (let from = range.from; from <= range.to; ) {
    const to = from + width - 1n < range.to ? from + width - 1n : range.to;
    try {
      const filter = { address, topics, fromBlock: from, toBlock: to };
      const reply = await node.request<unknown>("eth_getLogs", [filter], task);
      if (!Array.isArray(reply)) throw node.malformed("eth_getLogs", "a list");
      parts.push(
        reply.filter((log) => log?.removed !== true).map((log) => parseChainLog(node, log)),
      );
      from = to + 1n;
      if (from <= range.to) task?.progress?.(`Read the logs up to block ${to} of ${range.to}`);
    } catch (error) {
      const refusal = getNodeError(error);
      const words = `${refusal?.reason} ${refusal?.data}`;
      if (!refusal || !TOO_MUCH.test(words) || from === to) throw error;
      width = (to - from + 2n) / 2n;
      if (range.to - range.from < width * MAX_PARTS) continue;
      const message = `The node at ${node.label} gives the logs of too few blocks at once for ${MAX_PARTS} requests to cover them: ${refusal.reason}. Ask for fewer blocks, or use another node.`;
      throw new CupelError("BLOCK_RANGE_TOO_LARGE", message, { node: node.label });
    }
  }
  return parts.flat();
}

/** The parts of a log that the contract made. */
export function parseLog(node: Node, { address, topics, data }: Fields): Log {
  if (!Array.isArray(topics) || topics.length > 4) throw node.malformed("a log's topics", "a list");
  return {
    address: node.toBytes(address, "a log's address", 20),
    topics: topics.map((topic) => node.toBytes(topic, "a log's topic", 32)),
    data: node.toBytes(data, "a log's data"),
  };
}

function parseChainLog(node: Node, entry: unknown): ChainLog {
  const log = asFields(entry);
  const quantity = (field: string): bigint => node.toQuantity(log[field], `a log's ${field}`);
  return {
    blockNumber: `${quantity("blockNumber")}`,
    blockHash: node.toBytes(log.blockHash, "a log's blockHash", 32),
    transactionHash: node.toBytes(log.transactionHash, "a log's transactionHash", 32),
    transactionIndex: Number(quantity("transactionIndex")),
    logIndex: Number(quantity("logIndex")),
    ...parseLog(node, log),
  };
}
