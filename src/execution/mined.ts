import { type BlockHeader, parseHeader } from "../chain/blocks.js";
import type { Node } from "../chain/node.js";
import { isRecord } from "../decode/abi.js";
import { CupelError } from "../errors.js";
import { hexToBytes } from "../evm/bytes.js";
import type { Address, Authorization, Hex, Log, Transaction } from "../evm/types.js";
import type { Task } from "../task.js";

/** Legacy, access list, dynamic fee, blob and set-code. A rollup has more of its own. */
const LAST_KNOWN_TYPE = 4n;

type Fields = Record<string, unknown>;

export type MinedReceipt = {
  /** Absent before Byzantium. */
  succeeded: boolean | undefined;
  gasUsed: bigint;
  /** What the transactions before it in the block used. */
  gasBefore: bigint;
  blobGasPrice: bigint | undefined;
  logs: Log[];
};

/** A transaction with its receipt and all that ran before it in its block. */
export type Mined = {
  header: BlockHeader;
  earlier: Transaction[];
  transaction: Transaction;
  receipt: MinedReceipt;
  /** Types among these transactions that are not Ethereum's. They run as plain calls. */
  foreignTypes: Hex[];
};

export async function readMined(node: Node, hash: Hex, task: Task): Promise<Mined> {
  const receipt = await node.request("eth_getTransactionReceipt", [hash], task);
  if (!isRecord(receipt) || !receipt.blockHash) throw await notMined(node, hash, task);
  const blockHash = node.toBytes(receipt.blockHash, "a receipt's block", 32);
  const block = await node.request("eth_getBlockByHash", [blockHash, true], task);
  const listed = listOf(isRecord(block) && block.transactions);
  const index = listed.findIndex((entry) => String(entry.hash).toLowerCase() === hash);
  if (!isRecord(block) || index < 0) {
    throw node.malformed("eth_getBlockByHash", "a block that holds the transaction");
  }
  const entries = listed.slice(0, index + 1);
  const transactions = await Promise.all(entries.map((entry) => transactionOf(node, entry)));
  const types = new Set(entries.map((entry) => typeOf(node, entry)));
  return {
    header: parseHeader(node, block),
    earlier: transactions.slice(0, -1),
    transaction: transactions.at(-1) as Transaction,
    receipt: receiptOf(node, receipt),
    foreignTypes: [...types]
      .filter((type) => type > LAST_KNOWN_TYPE)
      .map((type): Hex => `0x${type.toString(16)}`),
  };
}

async function notMined(node: Node, hash: Hex, task: Task): Promise<CupelError> {
  const message = (await node.request("eth_getTransactionByHash", [hash], task))
    ? `${hash} is still pending. Wait for it to be mined, or give its fields to simulate_tx.`
    : `The node at ${node.label} knows no transaction ${hash}. Check the hash and the chain; an old one may need an archive node.`;
  return new CupelError("UNKNOWN_TRANSACTION", message);
}

function listOf(value: unknown): Fields[] {
  return Array.isArray(value) ? value.filter(isRecord) : [];
}

function typeOf(node: Node, { type }: Fields): bigint {
  return node.toQuantity(type ?? "0x0", "a transaction's type");
}

async function transactionOf(node: Node, fields: Fields): Promise<Transaction> {
  const quantity = (value: unknown): bigint => node.toQuantity(value ?? "0x0", "a transaction");
  const quantities = (list: unknown): bigint[] => (Array.isArray(list) ? list.map(quantity) : []);
  const address = (value: unknown): Address => node.toBytes(value, "a transaction's address", 20);
  const type = typeOf(node, fields);
  const hasCaps = type >= 2n && type <= LAST_KNOWN_TYPE;
  const price = type > LAST_KNOWN_TYPE ? 0n : quantity(fields.gasPrice);
  const signed = type === 4n ? listOf(fields.authorizationList) : undefined;
  return {
    from: address(fields.from),
    to: fields.to ? address(fields.to) : undefined,
    data: hexToBytes(node.toBytes(fields.input ?? "0x", "a transaction's input")),
    value: quantity(fields.value),
    gasLimit: quantity(fields.gas),
    maxFeePerGas: hasCaps ? quantity(fields.maxFeePerGas) : price,
    maxPriorityFeePerGas: hasCaps ? quantity(fields.maxPriorityFeePerGas) : price,
    accessList: listOf(fields.accessList).map((entry) => {
      return { address: address(entry.address), storageKeys: quantities(entry.storageKeys) };
    }),
    ...(type === 3n && {
      blobHashes: quantities(fields.blobVersionedHashes),
      maxFeePerBlobGas: quantity(fields.maxFeePerBlobGas),
    }),
    authorizations: signed && (await Promise.all(signed.map((it) => authorizationOf(node, it)))),
    // The block has admitted it, perhaps by a development node's laxer rules.
    simulated: true,
  };
}

async function authorizationOf(node: Node, fields: Fields): Promise<Authorization> {
  const { authorityOf } = await import("./authority.js");
  const quantity = (value: unknown): bigint => node.toQuantity(value, "an authorization");
  const grant = {
    chainId: quantity(fields.chainId),
    address: node.toBytes(fields.address, "an authorization", 20),
    nonce: quantity(fields.nonce),
  };
  const [yParity, r, s] = [fields.yParity ?? fields.v, fields.r, fields.s];
  const signature = { yParity: quantity(yParity), r: quantity(r), s: quantity(s) };
  return { ...grant, authority: authorityOf(grant, signature) };
}

function receiptOf(node: Node, fields: Fields): MinedReceipt {
  const quantity = (name: string): bigint => node.toQuantity(fields[name], `a receipt's ${name}`);
  const bytes = (value: unknown): Hex => node.toBytes(value, "a receipt's log");
  return {
    succeeded: fields.status ? quantity("status") === 1n : undefined,
    gasUsed: quantity("gasUsed"),
    gasBefore: quantity("cumulativeGasUsed") - quantity("gasUsed"),
    blobGasPrice: fields.blobGasPrice ? quantity("blobGasPrice") : undefined,
    logs: listOf(fields.logs).map(({ address, topics, data }) => ({
      address: bytes(address),
      topics: Array.isArray(topics) ? topics.map(bytes) : [],
      data: bytes(data),
    })),
  };
}
