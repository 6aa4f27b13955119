import { type BlockHeader, parseHeader } from "../chain/blocks.js";
import { parseLog } from "../chain/logs.js";
import type { Node } from "../chain/node.js";
import { hashAuthorization, recoverSigner } from "../chain/transactions/signatures.js";
import type { Authorization, Log } from "../evm/types.js";
import { type Address, type Hex, hexToBytes } from "../primitives/bytes.js";
import { CupelError } from "../primitives/errors.js";
import { asList, type Fields, isRecord } from "../primitives/json.js";
import type { Task } from "../primitives/task.js";
import type { Sendable } from "./messages.js";

/** Legacy, access list, dynamic fee, blob and set-code. A rollup has more of its own. */
const LAST_KNOWN_TYPE = 4n;

/** An OP Stack deposit, which brings its own ether and pays no fee. */
const DEPOSIT_TYPE = 0x7en;

/** How a node says that a transaction ended. */
export type ExecutionResult = {
  /** Absent before Byzantium. */
  succeeded: boolean | undefined;
  gasUsed: bigint;
  logs: Log[];
};

type MinedReceipt = ExecutionResult & {
  /** What the transactions before it in the block used. */
  gasBefore: bigint;
  blobGasPrice: bigint | undefined;
};

/** A transaction with its receipt and all that ran before it in its block. */
export type MinedReplay = {
  header: BlockHeader;
  earlier: Sendable[];
  transaction: Sendable;
  receipt: MinedReceipt;
  /** Types among these transactions that are not modelled. They run as plain calls. */
  foreignTypes: Hex[];
};

export async function readMined(node: Node, hash: Hex, task: Task): Promise<MinedReplay> {
  const receipt = await node.request("eth_getTransactionReceipt", [hash], task);
  if (!isRecord(receipt) || !receipt.blockHash) throw await notMined(node, hash, task);
  const blockHash = node.toBytes(receipt.blockHash, "a receipt's block", 32);
  const block = await node.request("eth_getBlockByHash", [blockHash, true], task);
  const listed = asList(isRecord(block) && block.transactions);
  const index = listed.findIndex((entry) => String(entry.hash).toLowerCase() === hash);
  if (!isRecord(block) || index < 0) {
    throw node.malformed("eth_getBlockByHash", "a block that holds the transaction");
  }
  const entries = listed.slice(0, index + 1);
  const transactions = entries.map((entry) => parseTransaction(node, entry));
  const types = new Set(entries.map((entry) => parseType(node, entry)));
  return {
    header: parseHeader(node, block),
    earlier: transactions.slice(0, -1),
    transaction: transactions.at(-1) as Sendable,
    receipt: parseReceipt(node, receipt),
    foreignTypes: [...types]
      .filter((type) => type > LAST_KNOWN_TYPE && type !== DEPOSIT_TYPE)
      .map((type): Hex => `0x${type.toString(16)}`),
  };
}

async function notMined(node: Node, hash: Hex, task: Task): Promise<CupelError> {
  const message = (await node.request("eth_getTransactionByHash", [hash], task))
    ? `${hash} is still pending. Wait for it to be mined, or give its fields to simulate_tx.`
    : `The node at ${node.label} knows no transaction ${hash}. Check the hash and the chain; an old one may need an archive node.`;
  return new CupelError("UNKNOWN_TRANSACTION", message);
}

function parseType(node: Node, { type }: Fields): bigint {
  return node.toQuantity(type ?? "0x0", "a transaction's type");
}

function parseTransaction(node: Node, fields: Fields): Sendable {
  const quantity = (value: unknown): bigint => node.toQuantity(value ?? "0x0", "a transaction");
  const quantities = (list: unknown): bigint[] => (Array.isArray(list) ? list.map(quantity) : []);
  const address = (value: unknown): Address => node.toBytes(value, "a transaction's address", 20);
  const type = parseType(node, fields);
  const hasCaps = type >= 2n && type <= LAST_KNOWN_TYPE;
  const price = type > LAST_KNOWN_TYPE ? 0n : quantity(fields.gasPrice);
  const signed = type === 4n ? asList(fields.authorizationList) : undefined;
  return {
    from: address(fields.from),
    to: fields.to ? address(fields.to) : undefined,
    data: hexToBytes(node.toBytes(fields.input ?? "0x", "a transaction's input")),
    value: quantity(fields.value),
    gasLimit: quantity(fields.gas),
    maxFeePerGas: hasCaps ? quantity(fields.maxFeePerGas) : price,
    maxPriorityFeePerGas: hasCaps ? quantity(fields.maxPriorityFeePerGas) : price,
    accessList: asList(fields.accessList).map((entry) => {
      return { address: address(entry.address), storageKeys: quantities(entry.storageKeys) };
    }),
    ...(type === 3n && {
      blobHashes: quantities(fields.blobVersionedHashes),
      maxFeePerBlobGas: quantity(fields.maxFeePerBlobGas),
    }),
    ...(type === DEPOSIT_TYPE && { mint: quantity(fields.mint) }),
    authorizations: signed?.map((it) => parseAuthorization(node, it)),
    // The block has admitted it, perhaps by a development node's laxer rules.
    simulated: true,
  };
}

function parseAuthorization(node: Node, fields: Fields): Authorization {
  const quantity = (value: unknown): bigint => node.toQuantity(value, "an authorization");
  const grant = {
    chainId: quantity(fields.chainId),
    address: node.toBytes(fields.address, "an authorization", 20),
    nonce: quantity(fields.nonce),
  };
  const [yParity, r, s] = [fields.yParity ?? fields.v, fields.r, fields.s];
  const signature = { yParity: quantity(yParity), r: quantity(r), s: quantity(s) };
  return { ...grant, authority: recoverSigner(hashAuthorization(grant), signature) };
}

function parseReceipt(node: Node, fields: Fields): MinedReceipt {
  const quantity = (name: string): bigint => node.toQuantity(fields[name], `a receipt's ${name}`);
  return {
    ...parseExecutionResult(node, fields),
    gasBefore: quantity("cumulativeGasUsed") - quantity("gasUsed"),
    blobGasPrice: fields.blobGasPrice ? quantity("blobGasPrice") : undefined,
  };
}

export function parseExecutionResult(
  node: Node,
  { status, gasUsed, logs }: Fields,
): ExecutionResult {
  return {
    succeeded: status ? node.toQuantity(status, "a receipt's status") === 1n : undefined,
    gasUsed: node.toQuantity(gasUsed, "a receipt's gasUsed"),
    logs: asList(logs).map((log) => parseLog(node, log)),
  };
}
