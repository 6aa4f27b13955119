import type { LocalAccount } from "viem";
import { type Address, checksumAddress, type Hex, keccak } from "../../primitives/bytes.js";
import { environment } from "../../primitives/environment.js";
import { CupelError, toFailure } from "../../primitives/errors.js";
import type { Task } from "../../primitives/task.js";
import { whileUnlocked } from "../anvil/impersonation.js";
import { prefetchBlocks, prefetchTransaction } from "../anvil/prefetch.js";
import type { Dialect, Node } from "../node.js";
import { getNodeError } from "../rpc/rpc.js";
import {
  awaitReceipt,
  fetchOutput,
  LOCAL_WAIT,
  type MinedReceipt,
  NETWORK_WAIT,
  type TransactionOutput,
} from "./receipt.js";
import { parsePrivateKey } from "./signer.js";
import { type FilledTransaction, fillTransaction, type TransactionDraft } from "./transaction.js";

export type SenderOptions = {
  from?: Address;
  privateKey?: string;
  allowBroadcast?: boolean;
  /** On a development node, `from` is impersonated for the one transaction. */
  impersonates?: boolean;
  /** The only real network to sign for. */
  chainId?: bigint;
};

export type Sent = {
  transaction: FilledTransaction;
  receipt: MinedReceipt;
  output: TransactionOutput | undefined;
  notes: string[];
};

/** An account that may send on a node. The caller of `send` holds `node.exclusively`. */
export type Sender = {
  address: Address;
  send(draft: TransactionDraft, confirmations: number, task?: Task): Promise<Sent>;
};

/** The one gate to sending: it decides who sends, and whether anything may be sent at all. */
export async function senderOn(node: Node, options: SenderOptions, task?: Task): Promise<Sender> {
  const { from, privateKey, allowBroadcast } = options;
  const given =
    privateKey === undefined ? undefined : await parsePrivateKey(privateKey, "privateKey");
  const dialect = await node.dialect(task);
  if (dialect) {
    const address = given ? getAddress(given, from) : (from ?? (await node.defaultSender(task)));
    const send: Sender["send"] = (draft, confirmations, task) => {
      const work = (): Promise<Sent> =>
        sendLocally(node, dialect, address, draft, confirmations, task);
      // A fork keeps its chain's id, so a signature made here would be good on the real network.
      const isUnlocked = given || (from && options.impersonates);
      return isUnlocked ? whileUnlocked(node, dialect, address, work) : work();
    };
    return { address, send };
  }

  if (!allowBroadcast) {
    const message = `${node.label} is not a development node, so nothing was sent. Work on a copy with fork_chain, or start cupel with --allow-broadcast to spend real funds.`;
    throw new CupelError("BROADCAST_REFUSED", message, { node: node.label });
  }
  const key = environment.privateKey();
  const account = given ?? (key && (await parsePrivateKey(key, "PRIVATE_KEY")));
  if (!account) {
    const message = `${node.label} is a real network, where a transaction needs a key. Set PRIVATE_KEY in the server's environment.`;
    throw new CupelError("INVALID_CONFIG", message);
  }
  return {
    address: getAddress(account, from),
    send: (draft, confirmations, task) =>
      broadcast(node, { account, wanted: options.chainId }, draft, confirmations, task),
  };
}

/** Who would send if nobody were named. It needs no permission to broadcast, as nothing is signed. */
export async function likelySender(node: Node, task?: Task): Promise<Address> {
  const key = (await node.isDevelopment(task)) ? undefined : environment.privateKey();
  return key ? getAddress(await parsePrivateKey(key, "PRIVATE_KEY")) : node.defaultSender(task);
}

export function requireChain(node: Node, found: bigint, wanted: bigint): void {
  if (found === wanted) return;
  const message = `The node at ${node.label} serves chain ${found}, but the contract is on chain ${wanted}, so nothing was done. Use a node of that chain, or name the right network.`;
  throw new CupelError("INVALID_CONFIG", message, { node: node.label });
}

function getAddress(account: LocalAccount, from?: Address): Address {
  const address = account.address.toLowerCase() as Address;
  if (from === undefined || from === address) return address;
  const message = `from is ${checksumAddress(from)}, but the private key is that of ${account.address}. Leave from out, or use its key.`;
  throw new CupelError("INVALID_ARGUMENT", message);
}

async function sendLocally(
  node: Node,
  dialect: Dialect,
  from: Address,
  draft: TransactionDraft,
  confirmations: number,
  task?: Task,
): Promise<Sent> {
  const transaction = await fillTransaction(node, dialect, from, draft, task);
  if (dialect === "anvil") {
    await prefetchBlocks(node, confirmations, task);
    await prefetchTransaction(node, transaction, task);
  }
  const isAutomining = await node.request(`${dialect}_getAutomine`, [], task);
  task?.signal?.throwIfAborted();
  // From here on it is not cancelled: the next change must not start while this one is under way.
  const txHash = await node.bytes("eth_sendTransaction", [transaction]).catch((error) => {
    const refusal = getNodeError(error);
    // Hardhat mines a transaction that reverts, and then reports it as an error.
    if (refusal?.txHash) return refusal.txHash;
    throw refusal ? rejection(refusal.reason, from) : inDoubt(node, error);
  });
  return whileSent(node, txHash, async () => {
    const notes: string[] = [];
    if (isAutomining === false) {
      await node.request("evm_mine");
      notes.push("The node does not mine on its own for each transaction, so a block was mined.");
    }
    const receipt = await awaitReceipt(node, txHash, 1, LOCAL_WAIT);
    const output = await fetchOutput(node, transaction, receipt);
    if (confirmations > 1) {
      await node.request(`${dialect}_mine`, [BigInt(confirmations - 1)]);
      notes.push(`Blocks were mined to reach ${confirmations} confirmations.`);
    }
    return { transaction, receipt, output, notes };
  });
}

async function broadcast(
  node: Node,
  { account, wanted }: { account: LocalAccount; wanted: bigint | undefined },
  draft: TransactionDraft,
  confirmations: number,
  task?: Task,
): Promise<Sent> {
  const transaction = await fillTransaction(node, undefined, getAddress(account), draft, task);
  // Asked afresh: this is the chain on which the signature will be good.
  const chainId = await node.quantity("eth_chainId", [], task);
  requireChain(node, chainId, wanted ?? (await node.chainId(task)));
  if (chainId === 0n || chainId > Number.MAX_SAFE_INTEGER)
    throw node.malformed("eth_chainId", "a chain id");
  if (transaction.nonce > Number.MAX_SAFE_INTEGER) throw node.malformed("the sender", "a nonce");
  const { from, nonce, ...fields } = transaction;
  const unsigned = { ...fields, nonce: Number(nonce), chainId: Number(chainId) };
  const signed = await account.signTransaction(unsigned);
  const txHash = keccak(signed);
  task?.signal?.throwIfAborted();

  try {
    await node.request("eth_sendRawTransaction", [signed]);
  } catch (error) {
    // The answer may have been lost after the node took it. Look; never send again.
    const known = await node.request("eth_getTransactionByHash", [txHash]).catch(() => null);
    const refusal = getNodeError(error);
    if (!known) throw refusal ? rejection(refusal.reason, from) : inDoubt(node, error, txHash);
  }
  return whileSent(node, txHash, async () => {
    const receipt = await awaitReceipt(node, txHash, confirmations, NETWORK_WAIT, task);
    const output = await fetchOutput(node, transaction, receipt, task);
    return { transaction, receipt, output, notes: [] };
  });
}

function rejection(reason: string, from: Address): CupelError {
  const message = /no signer|unknown account|not managed/i.test(reason)
    ? `The node has no key for ${checksumAddress(from)}. Call impersonate with that address first.`
    : `The node rejected the transaction: ${reason}. Correct it, or leave nonce, gas and fees out.`;
  return new CupelError("TRANSACTION_REJECTED", message);
}

function inDoubt(node: Node, error: unknown, txHash?: Hex): unknown {
  if (node.isEmbedded) return error;
  const { code, message, context } = toFailure(error);
  const check = txHash ? `Look for ${txHash}` : "Check the sender's nonce";
  const doubt = `The transaction may have arrived all the same, and was not repeated. ${check} before sending again.`;
  return new CupelError(code, `${message} ${doubt}`, { ...context, ...(txHash && { txHash }) });
}

/** Once a transaction is out, every failure names it, lest the caller send it twice. */
async function whileSent(node: Node, txHash: Hex, work: () => Promise<Sent>): Promise<Sent> {
  try {
    return await work();
  } catch (error) {
    const { code, message, context } = toFailure(error);
    if (code === "TRANSACTION_REJECTED" || (node.isEmbedded && context?.stateLost)) throw error;
    const fact = `Transaction ${txHash} was sent: look it up before sending again.`;
    throw new CupelError(code, `${message} ${fact}`, { ...context, txHash });
  }
}
