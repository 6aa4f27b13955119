import { setTimeout as sleep } from "node:timers/promises";
import type { Log } from "../../evm/types.js";
import type { Address, Hex } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import type { Fields } from "../../primitives/json.js";
import type { Task } from "../../primitives/task.js";
import { count } from "../../primitives/wording.js";
import { parseLog } from "../logs.js";
import type { Node } from "../node.js";
import { getNodeError } from "../rpc/rpc.js";
import type { FilledTransaction } from "./transaction.js";

/** How long a chain may go without the block that we wait for. */
export type Wait = { limitMs: number; firstPauseMs: number; longestPauseMs: number };
export const LOCAL_WAIT: Wait = { limitMs: 30_000, firstPauseMs: 2, longestPauseMs: 200 };
export const NETWORK_WAIT: Wait = { limitMs: 300_000, firstPauseMs: 100, longestPauseMs: 2_000 };

const MAX_GAS_TO_STEP_THROUGH = 2_000_000n;

export type MinedLog = Log & { logIndex: number; transactionIndex: number };

export type MinedReceipt = {
  txHash: Hex;
  blockNumber: bigint;
  blockHash: Hex;
  gasUsed: bigint;
  effectiveGasPrice: bigint;
  succeeded: boolean;
  logs: MinedLog[];
  contractAddress: Address | undefined;
};

/** What a transaction returned or reverted with, which no receipt holds. */
export type TransactionOutput = {
  data: Hex;
  /** The node's word for a failure other than a revert, such as running out of gas. */
  halt?: string;
  /** Whether it comes from running the call again at the start of its block, not from a trace. */
  isReplayed?: boolean;
};

export async function fetchReceipt(
  node: Node,
  txHash: Hex,
  task?: Task,
): Promise<MinedReceipt | undefined> {
  const raw = await node.request<Fields | null>("eth_getTransactionReceipt", [txHash], task);
  // Some nodes give a receipt without a block for a transaction that is only promised.
  if (raw === null || raw.blockNumber === null || /^0x0+$/.test(String(raw.blockHash)))
    return undefined;
  const quantity = (field: string): bigint => node.toQuantity(raw[field], `a receipt's ${field}`);
  const succeeded = quantity("status") === 1n;
  if (!Array.isArray(raw.logs)) throw node.malformed("a receipt's logs", "a list");
  return {
    txHash,
    blockNumber: quantity("blockNumber"),
    blockHash: node.toBytes(raw.blockHash, "a receipt's blockHash", 32),
    gasUsed: quantity("gasUsed"),
    effectiveGasPrice: raw.effectiveGasPrice
      ? quantity("effectiveGasPrice")
      : await fetchPricePaid(node, txHash, task),
    succeeded,
    logs: raw.logs.map((log) => parseMinedLog(node, log ?? {})),
    contractAddress:
      succeeded && raw.contractAddress
        ? node.toBytes(raw.contractAddress, "a receipt's contractAddress", 20)
        : undefined,
  };
}

/** Receipts from before London lack the price. */
async function fetchPricePaid(node: Node, txHash: Hex, task?: Task): Promise<bigint> {
  const mined = await node.request<Fields | null>("eth_getTransactionByHash", [txHash], task);
  return node.toQuantity(mined?.gasPrice, "a transaction's gasPrice");
}

function parseMinedLog(node: Node, log: Fields): MinedLog {
  return {
    ...parseLog(node, log),
    logIndex: Number(node.toQuantity(log.logIndex, "a log's index")),
    transactionIndex: Number(node.toQuantity(log.transactionIndex, "a log's transactionIndex")),
  };
}

/** Waits until the transaction's block has `confirmations - 1` after it, following a reorganisation. */
export async function awaitReceipt(
  node: Node,
  txHash: Hex,
  confirmations: number,
  wait: Wait,
  task?: Task,
): Promise<MinedReceipt> {
  let seen = 0n;
  let deadline = Date.now() + wait.limitMs;
  for (let pause = wait.firstPauseMs; ; pause = Math.min(2 * pause, wait.longestPauseMs)) {
    const receipt = await fetchReceipt(node, txHash, task).catch(unlessIndexing);
    if (receipt && confirmations === 1) return receipt;
    if (receipt) {
      const reached = (await node.quantity("eth_blockNumber", [], task)) - receipt.blockNumber + 1n;
      if (reached >= confirmations) return receipt;
      if (reached > seen) [seen, deadline] = [reached, Date.now() + wait.limitMs];
    }
    // A development node takes some transactions that it cannot mine, and then forgets them.
    if (!receipt && wait === LOCAL_WAIT && pause === wait.longestPauseMs)
      await refuseDropped(node, txHash);
    const state = `${seen} of ${count(confirmations, "confirmation")}`;
    if (Date.now() > deadline) {
      const message = `The wait ended after ${wait.limitMs / 1000} s with ${state}.`;
      throw new CupelError("RPC_ERROR", message);
    }
    if (pause === wait.longestPauseMs) task?.progress?.(`Waiting for ${txHash}: ${state}`);
    await sleep(pause, undefined, { signal: task?.signal });
  }
}

async function refuseDropped(node: Node, txHash: Hex): Promise<void> {
  if (await node.request("eth_getTransactionByHash", [txHash])) return;
  if (await fetchReceipt(node, txHash)) return;
  throw new CupelError(
    "TRANSACTION_REJECTED",
    "The node dropped the transaction without mining it, as it does when gasLimit is too low to pay for the data. Raise gasLimit, or leave it out.",
  );
}

/** Geth answers with an error, not null, while it builds its index of transactions. */
function unlessIndexing(error: unknown): undefined {
  if (/indexing is in progress/i.test(getNodeError(error)?.reason ?? "")) return undefined;
  throw error;
}

/** From a trace where the node gives one; else, for a failure, from a replay. Else nothing. */
export async function fetchOutput(
  node: Node,
  transaction: FilledTransaction,
  receipt: MinedReceipt,
  task?: Task,
): Promise<TransactionOutput | undefined> {
  const traced = await tracedOutput(node, receipt, task).catch(() => undefined);
  if (traced || receipt.succeeded) return traced;
  const { from, to, data, value, gas } = transaction;
  const params = [{ from, to, data, value, gas }, receipt.blockNumber - 1n];
  const refusal = await node.request("eth_call", params, task).then(() => undefined, getNodeError);
  if (typeof refusal?.data === "string" && /^0x([0-9a-f]{2})*$/i.test(refusal.data)) {
    return { data: refusal.data as Hex, isReplayed: true };
  }
  const halt = refusal?.reason.match(/out of gas|invalid opcode|invalid jump/i)?.[0];
  return halt ? { data: "0x", halt, isReplayed: true } : undefined;
}

async function tracedOutput(
  node: Node,
  receipt: MinedReceipt,
  task?: Task,
): Promise<TransactionOutput | undefined> {
  const isHardhat = (await node.dialect(task)) === "hardhat";
  // Hardhat's only tracer lists every instruction, which a long transaction makes a burden.
  if (isHardhat && receipt.gasUsed > MAX_GAS_TO_STEP_THROUGH) return undefined;
  const options = isHardhat
    ? { disableMemory: true, disableStack: true, disableStorage: true }
    : { tracer: "callTracer", tracerConfig: { onlyTopCall: true } };
  const params = [receipt.txHash, options];
  const trace = await node.request<Fields>("debug_traceTransaction", params, task);
  if (!isHardhat && typeof trace.type !== "string") throw node.malformed("a trace", "a call");
  const returned = isHardhat ? trace.returnValue : trace.output;
  const output = String(returned ?? "").replace(/^(0x)?/, "0x");
  const error = typeof trace.error === "string" ? node.quote(trace.error) : undefined;
  const halt = error && !/revert/i.test(error) ? error.replace(/^(out of gas).*/, "$1") : undefined;
  return { data: node.toBytes(output, "a trace's output"), halt };
}
