// A whole transaction: fees, access lists and authorizations around the core's message.

import type { Address } from "../primitives/bytes.js";
import { hexToBytes } from "../primitives/bytes.js";
import { CupelError } from "../primitives/errors.js";
import type { Core } from "./core.js";
import { Area, Flow, ForkLevel, Kind } from "./enums.js";
import * as at from "./layout.js";
import { outOfMemory } from "./out-of-memory.js";
import { readAddress, readLogs, readOutput, toStatus, writeBlobHashes } from "./records.js";
import type { Authorization, Block, Receipt, Transaction } from "./types.js";
import {
  isDelegation,
  MAX_NONCE,
  type Rules,
  validateTransaction,
} from "./validate-transaction.js";
import type { World } from "./world.js";

export type TransactContext = { core: Core; world: World; block: Block; rules: Rules };

const MAX_DATA = 32 * 1024 * 1024;
const EXISTING_AUTHORITY_REFUND = 12500n;

/** Applies an EIP-7702 authorization, or skips it when it is invalid. Gives the refund. */
function authorize({ core, world, rules }: TransactContext, authorization: Authorization): bigint {
  const { chainId, address, nonce, authority } = authorization;
  if ((chainId !== 0n && chainId !== rules.chainId) || nonce >= MAX_NONCE || !authority) return 0n;
  core.exports.warmEntry(world.find(authority));
  const account = world.account(authority);
  if (account.nonce !== nonce || (account.code.length > 0 && !isDelegation(account.code)))
    return 0n;
  const refund = world.exists(authority) ? EXISTING_AUTHORITY_REFUND : 0n;
  const code =
    BigInt(address) === 0n ? new Uint8Array() : hexToBytes(`0xef0100${address.slice(2)}`);
  world.change(authority, { code, nonce: nonce + 1n });
  return refund;
}

/** Warms what a transaction finds warm, apart from its sender and its target. */
export function warmUp(
  { core, world, block, rules }: TransactContext,
  tx: Pick<Transaction, "accessList">,
): void {
  if (rules.fork >= ForkLevel.Shanghai) core.exports.warmEntry(world.find(block.coinbase));
  for (const { address, storageKeys } of tx.accessList ?? []) {
    core.exports.warmEntry(world.find(address));
    for (const key of storageKeys) core.exports.warmEntry(world.findSlot(address, key));
  }
}

/** What a transaction is charged, once its refund and its floor are taken into account. */
export function settleGas(
  { fork }: Rules,
  { spent, refund, floorGas }: Record<"spent" | "refund" | "floorGas", bigint>,
): bigint {
  const mostRefund = spent / (fork >= ForkLevel.London ? 5n : 2n);
  const net = spent - (refund < mostRefund ? refund : mostRefund);
  return net > floorGas ? net : floorGas;
}

function credit(world: World, address: Address, amount: bigint): void {
  world.change(address, { balance: world.account(address).balance + amount });
}

/**
 * Leaves the transaction open, for the caller to commit or abandon. With `parent`, it runs below
 * that frame, and its receipt has no logs.
 */
export function transact(setting: TransactContext, tx: Transaction, parent?: number): Receipt {
  const { core, world, block, rules } = setting;
  const data = tx.data ?? new Uint8Array();
  if (data.length > MAX_DATA) {
    const message = `The transaction has ${data.length} bytes of data; the limit is ${MAX_DATA}.`;
    throw new CupelError("LIMIT_EXCEEDED", message);
  }
  const sender = world.account(tx.from);
  const { intrinsicGas, floorGas, gasPrice, blobFee } = validateTransaction(
    tx,
    sender,
    block,
    rules,
  );
  // A creation raises the nonce itself, once it has worked out its address.
  const nonce = tx.to ? sender.nonce + 1n : sender.nonce;
  world.change(tx.from, { balance: sender.balance - tx.gasLimit * gasPrice - blobFee, nonce });
  warmUp(setting, tx);
  writeBlobHashes(core, tx.blobHashes ?? []);
  let refund = 0n;
  for (const authorization of tx.authorizations ?? []) refund += authorize(setting, authorization);

  const from = world.find(tx.from);
  const address = tx.to ?? tx.createAt;
  const to = address ? world.find(address) : 0;
  const kind = tx.to ? Kind.Call : Kind.Create;
  core.setWord(at.TX_GAS_PRICE, gasPrice);
  const inputEnd = parent ? core.int(parent + at.FRAME_MEMORY) : at.MEMORY_END;
  if (inputEnd - data.length < at.MEMORY_FLOOR + 2 * at.WORD) throw outOfMemory(Area.Memory);
  core.setRun(inputEnd, data);
  const value = core.setWord(at.ARGUMENT, tx.value ?? 0n);
  const message = [kind, from, to, value, data.length, tx.gasLimit - intrinsicGas] as const;
  const flow = parent
    ? core.exports.runInnerMessage(parent, ...message)
    : core.exports.runMessage(...message);

  const frame = parent ? parent + at.FRAME_SIZE : at.FRAMES;
  const spent = tx.gasLimit - core.long(frame + at.FRAME_GAS);
  refund += BigInt.asIntN(64, core.long(frame + at.FRAME_REFUND));
  const gasUsed = settleGas(rules, { spent, refund, floorGas });
  const burnt = rules.fork >= ForkLevel.London && gasPrice > 0n ? block.baseFee : 0n;
  credit(world, tx.from, (tx.gasLimit - gasUsed) * gasPrice);
  credit(world, block.coinbase, gasUsed * (gasPrice - burnt));

  const receipt = {
    status: toStatus(flow),
    gasUsed,
    output: readOutput(core),
    logs: parent ? [] : readLogs(core),
  };
  if (tx.to || flow !== Flow.Success) return receipt;
  return { ...receipt, created: readAddress(core, core.int(frame + at.FRAME_ACCOUNT)) };
}
