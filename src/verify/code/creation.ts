import { checksumAddress } from "../../decode/hex.js";
import { CupelError } from "../../errors.js";
import { hashDigits } from "../../evm/hasher.js";
import type { Address, Hex } from "../../evm/types.js";
import { isCreation } from "../../execution/trace.js";
import { type MinedBlock, type MinedTransaction, minedBlock, toTransaction } from "../mined.js";
import type { ProvedBlock } from "../proof/proved-block.js";
import { encodeRlp, integerDigits } from "../proof/rlp.js";
import type { Replay } from "../replay.js";
import type { Bench } from "../verify.js";

export type Creation = {
  txHash: Hex;
  initCode: Hex;
  /** Whether the address is a hash of the init code, as under CREATE2, and so proves it. */
  isProved: boolean;
};

/** How an address was created in a given transaction. If it was not, that is a mismatch. */
export async function claimedCreation(
  { block, replay, findings }: Bench,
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
  replay: Replay,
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
  const direct = createdDirectly(toTransaction(node, raw), address);
  if (direct) return direct;
  const block = await minedBlock(node, number, task);
  const upTo = block.transactions.findIndex(({ hash }) => hash === txHash) + 1;
  const found = await createdWithin(
    replay,
    { ...block, transactions: block.transactions.slice(0, upTo) },
    address,
  );
  return found?.txHash === txHash ? found : undefined;
}

/** Finds the creation by bisection on whether there is code, which takes an archive node. */
export async function findCreation(
  { node, header, task }: ProvedBlock,
  replay: Replay,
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
  const direct = block.transactions.map((one) => createdDirectly(one, address)).find(Boolean);
  const found = direct ?? (await createdWithin(replay, block, address));
  if (found) return found;
  const message = `No transaction was found that created ${checksumAddress(address)}, so its constructor arguments cannot be checked. Give creationTx, or leave out constructorArgs.`;
  throw new CupelError("UNVERIFIABLE", message);
}

/** A creation transaction, or a call to a factory that takes a salt followed by init code. */
function createdDirectly(
  { hash: txHash, from, to, input, nonce }: MinedTransaction,
  address: Address,
): Creation | undefined {
  const isAddress = (preimage: string): boolean =>
    hashDigits(preimage).slice(24) === address.slice(2);
  if (to === undefined) {
    const isOurs = isAddress(encodeRlp([from.slice(2), integerDigits(nonce)]));
    return isOurs ? { txHash, initCode: input, isProved: false } : undefined;
  }
  const [salt, code] = [input.slice(2, 66), input.slice(66)];
  const isOurs = isAddress(`ff${to.slice(2)}${salt}${hashDigits(code)}`);
  return isOurs ? { txHash, initCode: `0x${code}`, isProved: true } : undefined;
}

async function createdWithin(
  replay: Replay,
  block: MinedBlock,
  address: Address,
): Promise<Creation | undefined> {
  let found: Creation | undefined;
  await replay.run(block, ({ frames }, { hash }) => {
    const frame = frames.find(
      (one) => isCreation(one) && one.address === address && one.lasts && !one.cut,
    );
    found = frame && { txHash: hash, initCode: frame.input, isProved: frame.kind === "create2" };
    return found !== undefined;
  });
  return found;
}
