// A whole transaction: fees, access lists and authorizations around the core's message.

import type { Address } from "../primitives/bytes.js";
import { hexToBytes } from "../primitives/bytes.js";
import { CupelError } from "../primitives/errors.js";
import type { Core } from "./core.js";
import { Flow, ForkLevel, Kind } from "./enums.js";
import * as at from "./layout.js";
import { readAddress, readLogs, readOutput, toStatus } from "./records.js";
import type { Authorization, Block, Receipt, Transaction } from "./types.js";
import {
  isDelegation,
  MAX_NONCE,
  type Rules,
  validateTransaction,
} from "./validate-transaction.js";
import type { World } from "./world.js";

export type TransactContext = { core: Core; world: World; block: Block; rules: Rules };

const MAX_DATA = 16 * 1024 * 1024;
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

function prepare({ core, world, block, rules }: TransactContext, tx: Transaction): void {
  if (rules.fork >= ForkLevel.Shanghai) core.exports.warmEntry(world.find(block.coinbase));
  for (const { address, storageKeys } of tx.accessList ?? []) {
    core.exports.warmEntry(world.find(address));
    for (const key of storageKeys) core.exports.warmEntry(world.findSlot(address, key));
  }
  const blobHashes = tx.blobHashes ?? [];
  core.setInt(at.BLOB_COUNT, blobHashes.length);
  for (const [index, hash] of blobHashes.entries()) {
    core.setWord(at.BLOB_HASHES + index * at.WORD, hash);
  }
}

function credit(world: World, address: Address, amount: bigint): void {
  world.change(address, { balance: world.account(address).balance + amount });
}

/** Leaves the transaction open, for the caller to commit or abandon. */
export function transact(setting: TransactContext, tx: Transaction): Receipt {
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
  prepare(setting, tx);
  let refund = 0n;
  for (const authorization of tx.authorizations ?? []) refund += authorize(setting, authorization);

  const from = world.find(tx.from);
  const address = tx.to ?? tx.createAt;
  const to = address ? world.find(address) : 0;
  const kind = tx.to ? Kind.Call : Kind.Create;
  core.setWord(at.TX_GAS_PRICE, gasPrice);
  core.setRun(at.MEMORY_END, data);
  const value = core.setWord(at.ARGUMENT, tx.value ?? 0n);
  const flow = core.exports.runMessage(
    kind,
    from,
    to,
    value,
    data.length,
    tx.gasLimit - intrinsicGas,
  );

  const spent = tx.gasLimit - core.long(at.FRAMES + at.FRAME_GAS);
  const mostRefund = spent / (rules.fork >= ForkLevel.London ? 5n : 2n);
  refund += core.exports.earnedRefund();
  const net = spent - (refund < mostRefund ? refund : mostRefund);
  const gasUsed = net > floorGas ? net : floorGas;
  const burnt = rules.fork >= ForkLevel.London && gasPrice > 0n ? block.baseFee : 0n;
  credit(world, tx.from, (tx.gasLimit - gasUsed) * gasPrice);
  credit(world, block.coinbase, gasUsed * (gasPrice - burnt));

  const receipt = {
    status: toStatus(flow),
    gasUsed,
    output: readOutput(core),
    logs: readLogs(core),
  };
  if (tx.to || flow !== Flow.Success) return receipt;
  return { ...receipt, created: readAddress(core, core.int(at.FRAMES + at.FRAME_ACCOUNT)) };
}
