import type { Node } from "../chain/node.js";
import type { Address, Hex } from "../primitives/bytes.js";
import type { Task } from "../primitives/task.js";

export type MinedTransaction = {
  hash: Hex;
  from: Address;
  to: Address | undefined;
  input: Hex;
  value: bigint;
  gas: bigint;
  nonce: bigint;
};
export type MinedBlock = { number: bigint; timestamp: bigint; transactions: MinedTransaction[] };

export async function minedBlock(node: Node, number: bigint, task: Task): Promise<MinedBlock> {
  const raw = await node.request<Record<string, unknown> | null>(
    "eth_getBlockByNumber",
    [number, true],
    task,
  );
  if (!Array.isArray(raw?.transactions)) throw node.malformed(`block ${number}`, "transactions");
  const transactions = raw.transactions.map((one) => toTransaction(node, one));
  return { number, timestamp: node.toQuantity(raw.timestamp, "a block's time"), transactions };
}

export function toTransaction(node: Node, raw: Record<string, unknown> | null): MinedTransaction {
  const what = (field: string): string => `a transaction's ${field}`;
  const quantity = (field: string): bigint => node.toQuantity(raw?.[field] ?? "0x0", what(field));
  return {
    hash: node.toBytes(raw?.hash, what("hash"), 32),
    from: node.toBytes(raw?.from, what("from"), 20),
    to: raw?.to ? node.toBytes(raw.to, what("to"), 20) : undefined,
    input: node.toBytes(raw?.input, what("input")),
    value: quantity("value"),
    gas: quantity("gas"),
    nonce: quantity("nonce"),
  };
}
