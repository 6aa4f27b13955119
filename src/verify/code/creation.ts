import { type Address, checksumAddress, type Hex, keccak } from "../../primitives/bytes.js";
import { computeCreate2Address, computeCreateAddress } from "../../primitives/create-address.js";
import { CupelError } from "../../primitives/errors.js";
import { isCreation } from "../../trace/trace.js";
import { type MinedBlock, type MinedTransaction, minedBlock, toTransaction } from "../mined.js";
import type { ProvedBlock } from "../proof/proved-block.js";
import type { HistoryReplay } from "../replay.js";
import type { VerifyContext } from "../verify.js";

export type Creation = {
  txHash: Hex;
  initCode: Hex;
  /** Whether the address is a hash of the init code, as under CREATE2, and so proves it. */
  isProved: boolean;
  /** The code that a replay returned, or else how to run it: `transaction.from` is the creator. */
  origin: { code: Hex } | { blockNumber: bigint; transaction: MinedTransaction };
};

/** How an address was created in a given transaction. If it was not, that is a mismatch. */
export async function claimedCreation(
  { block, replay, findings }: VerifyContext,
  address: Address,
  txHash: Hex,
): Promise<Creation | undefined> {
  const creation = await creationIn(block, replay, address, txHash);
  if (creation) return creation;
  findings.mismatches.push({
    kind: "init-code",
    variable: `transaction ${txHash}`,
    expected: `creates ${checksumAddress(address)} by block ${block.header.number}`,
    actual: "does not",
  });
  return undefined;
}

async function creationIn(
  { node, header, task }: ProvedBlock,
  replay: HistoryReplay,
  address: Address,
  txHash: Hex,
): Promise<Creation | undefined> {
  type Raw = Record<string, unknown> | null;
  const raw = await node.request<Raw>("eth_getTransactionByHash", [txHash], task);
  if (!raw?.blockNumber) {
    const message = `The node at ${node.label} has no mined transaction ${txHash}. Check the hash and the chain.`;
    throw new CupelError("RPC_ERROR", message);
  }
  const number = node.toQuantity(raw.blockNumber, "a transaction's block");
  if (number > header.number) return undefined;
  const direct = createdDirectly(toTransaction(node, raw), number, address);
  if (direct) return direct;
  return createdWithin(replay, await minedBlock(node, number, task), address, txHash);
}

/** Finds the creation by bisection on whether there is code, which takes an archive node. */
export async function findCreation(
  { node, header, task }: ProvedBlock,
  replay: HistoryReplay,
  address: Address,
): Promise<Creation> {
  task.progress?.(`Looking for the transaction that created ${checksumAddress(address)}`);
  let [absent, present] = [0n, header.number];
  while (present - absent > 1n) {
    const middle = (absent + present) / 2n;
    if ((await node.bytes("eth_getCode", [address, middle], task)) === "0x") absent = middle;
    else present = middle;
  }
  const block = await minedBlock(node, present, task);
  const direct = block.transactions
    .map((one) => createdDirectly(one, present, address))
    .find(Boolean);
  const found = direct ?? (await createdWithin(replay, block, address));
  if (found) return found;
  const message = `No transaction was found that created ${checksumAddress(address)}, so its constructor arguments cannot be checked. Give creationTx, or leave out constructorArgs.`;
  throw new CupelError("UNVERIFIABLE", message);
}

/** A creation transaction, or a call to a factory that takes a salt followed by init code. */
function createdDirectly(
  transaction: MinedTransaction,
  blockNumber: bigint,
  address: Address,
): Creation | undefined {
  const { hash: txHash, from, to, input, nonce } = transaction;
  const origin = { blockNumber, transaction: { ...transaction, from: to ?? from } };
  if (to === undefined) {
    const isOurs = computeCreateAddress(from, nonce) === address;
    return isOurs ? { txHash, initCode: input, isProved: false, origin } : undefined;
  }
  const initCode: Hex = `0x${input.slice(66)}`;
  const isOurs = computeCreate2Address(to, `0x${input.slice(2, 66)}`, keccak(initCode)) === address;
  return isOurs ? { txHash, initCode, isProved: true, origin } : undefined;
}

/** Finds a creation by replaying a block. With `txHash`, only one in that transaction counts. */
export async function createdWithin(
  replay: HistoryReplay,
  block: MinedBlock,
  address: Address,
  txHash?: Hex,
): Promise<Creation | undefined> {
  const end = txHash && block.transactions.findIndex(({ hash }) => hash === txHash) + 1;
  const transactions = block.transactions.slice(0, end);
  let found: Creation | undefined;
  await replay.run({ ...block, transactions }, ({ frames }, { hash }) => {
    const frame = frames.find(
      (one) => isCreation(one) && one.address === address && one.lasts && !one.cut,
    );
    if (!frame) return false;
    const isProved = frame.kind === "create2";
    found = { txHash: hash, initCode: frame.input, isProved, origin: { code: frame.output } };
    return true;
  });
  return txHash === undefined || found?.txHash === txHash ? found : undefined;
}
