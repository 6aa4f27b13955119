import type { Address, Hex } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import type { Task } from "../../primitives/task.js";
import { blockHeader } from "../blocks.js";
import type { Dialect, Node } from "../node.js";
import { getNodeError, type NodeError, unlessRefused } from "../rpc/rpc.js";

/** Some chains state a block gas limit of 2^50; an endless loop must still end. */
const MAX_GAS = 100_000_000n;
/** EIP-7825, which Hardhat enforces and Anvil does not. */
const TRANSACTION_GAS_CAP = 1n << 24n;
const PLAIN_TRANSFER_GAS = 21_000n;

/** A transaction as a user gives it. What is left out is filled in from the node. */
export type TransactionDraft = {
  /** Nothing for a creation. */
  to?: Address;
  data: Hex;
  value?: bigint;
  gasLimit?: bigint;
  gasPrice?: bigint;
  maxFeePerGas?: bigint;
  maxPriorityFeePerGas?: bigint;
  nonce?: bigint;
};

type Fees = { gasPrice: bigint } | { maxFeePerGas: bigint; maxPriorityFeePerGas: bigint };
type Call = { from: Address; to: Address | undefined; data: Hex; value: bigint };

/** With the field names of JSON-RPC. */
export type FilledTransaction = Call & Fees & { gas: bigint; nonce: bigint };

export function checkFees(draft: Partial<TransactionDraft>): void {
  const { gasPrice, maxFeePerGas, maxPriorityFeePerGas } = draft;
  if (gasPrice !== undefined && (maxFeePerGas ?? maxPriorityFeePerGas) !== undefined) {
    const message =
      "gasPrice (legacy) excludes maxFeePerGas and maxPriorityFeePerGas (EIP-1559). Give one kind.";
    throw new CupelError("INVALID_ARGUMENT", message);
  }
  if (maxFeePerGas !== undefined && (maxPriorityFeePerGas ?? 0n) > maxFeePerGas) {
    const message =
      "maxPriorityFeePerGas is above maxFeePerGas, which includes it. Lower the one or raise the other.";
    throw new CupelError("INVALID_ARGUMENT", message);
  }
}

/** Fills in nonce, fees and gas, and refuses what could never be mined. */
export async function fillTransaction(
  node: Node,
  dialect: Dialect | undefined,
  from: Address,
  draft: TransactionDraft,
  task?: Task,
): Promise<FilledTransaction> {
  const [block, nextNonce, balance] = await Promise.all([
    blockHeader(node, "latest", task),
    node.quantity("eth_getTransactionCount", [from, "pending"], task),
    node.quantity("eth_getBalance", [from, "latest"], task),
  ]);
  const nonce = draft.nonce ?? nextNonce;
  if (nonce > nextNonce) {
    throw rejected(
      `Nonce ${nonce} leaves a gap: the sender's next is ${nextNonce}, so it would wait for ever. Leave nonce out.`,
    );
  }
  const call = { from, to: draft.to, data: draft.data, value: draft.value ?? 0n };
  const fees = await fetchFees(node, draft, block.baseFee, task);
  const price = "gasPrice" in fees ? fees.gasPrice : fees.maxFeePerGas;
  const requireFunds = (gas: bigint): void => {
    const cost = call.value + gas * price;
    if (cost <= balance) return;
    const remedy = dialect
      ? "Send it ether from another account with send_tx, or set its balance"
      : "Fund it";
    throw rejected(
      `Insufficient funds: ${from} has ${balance} wei, and value and gas need up to ${cost}. ${remedy}.`,
    );
  };
  requireFunds(draft.gasLimit ?? PLAIN_TRANSFER_GAS);

  let gas = draft.gasLimit;
  if (gas === undefined) {
    const affordable = price === 0n ? MAX_GAS : (balance - call.value) / price;
    const cap = dialect === "hardhat" ? TRANSACTION_GAS_CAP : MAX_GAS;
    const ceiling = least(block.gasLimit, cap);
    gas = dialect
      ? await ampleGas(node, call, ceiling, affordable, task)
      : await estimatedGas(node, call, block.gasLimit, task);
    requireFunds(gas);
  }
  return { ...call, ...fees, gas, nonce };
}

/**
 * Gas is free on a development node, so a transaction gets all there is. An estimate is the least
 * with which the outermost call succeeds, and can starve an inner one whose failure is caught.
 */
async function ampleGas(
  node: Node,
  call: Call,
  ceiling: bigint,
  affordable: bigint,
  task?: Task,
): Promise<bigint> {
  if (affordable >= ceiling) return ceiling;
  const needed = await estimate(node, call, task);
  return typeof needed === "bigint" && needed > affordable ? needed : affordable;
}

async function estimatedGas(node: Node, call: Call, ceiling: bigint, task?: Task): Promise<bigint> {
  const needed = await estimate(node, call, task);
  if (typeof needed !== "bigint") {
    const { reason, data } = needed;
    const message = `The transaction was not sent, since it would fail and still cost gas (${reason}). Look into it with simulate_tx, or give gasLimit to send it anyway.`;
    const isRevertData = typeof data === "string" && /^0x([0-9a-f]{2})+$/i.test(data);
    throw rejected(message, isRevertData ? { revertData: data } : undefined);
  }
  if (needed === PLAIN_TRANSFER_GAS) return needed;
  // State can change before the transaction is mined. Unused gas is not charged.
  const margin = least(needed / 5n, ceiling > needed ? ceiling - needed : 0n);
  const isUnderCap = needed <= TRANSACTION_GAS_CAP;
  return isUnderCap ? least(needed + margin, TRANSACTION_GAS_CAP) : needed + margin;
}

function estimate(node: Node, call: Call, task?: Task): Promise<bigint | NodeError> {
  return node.quantity("eth_estimateGas", [call], task).catch((error) => {
    const refusal = getNodeError(error);
    if (!refusal) throw error;
    return refusal;
  });
}

async function fetchFees(
  node: Node,
  draft: TransactionDraft,
  baseFee: bigint | undefined,
  task?: Task,
): Promise<Fees> {
  if (draft.gasPrice !== undefined) return { gasPrice: draft.gasPrice };
  const asksForMarket = (draft.maxFeePerGas ?? draft.maxPriorityFeePerGas) !== undefined;
  const going = await node.quantity("eth_gasPrice", [], task);
  if (baseFee === undefined && !asksForMarket) return { gasPrice: going };

  const base = baseFee ?? 0n;
  const tip =
    draft.maxPriorityFeePerGas ??
    (await node.quantity("eth_maxPriorityFeePerGas", [], task).catch(unlessRefused)) ??
    (going > base ? going - base : 0n);
  // Twice the base fee outlasts five full blocks. The going price covers a base fee set by hand.
  const maxFeePerGas = draft.maxFeePerGas ?? (going > 2n * base ? going : 2n * base) + tip;
  return { maxFeePerGas, maxPriorityFeePerGas: least(tip, maxFeePerGas) };
}

function least(a: bigint, b: bigint): bigint {
  return a < b ? a : b;
}

function rejected(message: string, context?: Record<string, unknown>): CupelError {
  return new CupelError("TRANSACTION_REJECTED", message, context);
}
