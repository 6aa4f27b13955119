// Whether a block may include a transaction, and what it costs before any code runs.
import { CupelError } from "../primitives/errors.js";
import { ForkLevel } from "./enums.js";
import type { Account, Block, Transaction } from "./types.js";

export type Rules = { fork: ForkLevel; chainId: bigint; maxCodeSize: number };

export type Costs = {
  intrinsicGas: bigint;
  /** The least that the transaction is charged for (EIP-7623). */
  floorGas: bigint;
  gasPrice: bigint;
  blobFee: bigint;
};

export const MAX_NONCE = 2n ** 64n - 1n;
const GAS_PER_BLOB = 131072n;
/** From Osaka on (EIP-7825). */
export const MAX_TRANSACTION_GAS = 2n ** 24n;
const MAX_ENGINE_GAS = 2n ** 63n - 1n;

function demand(holds: boolean, cause: string): void {
  if (!holds) throw new CupelError("TRANSACTION_REJECTED", `The transaction is invalid: ${cause}.`);
}

export function isDelegation(code: Uint8Array): boolean {
  return code.length === 23 && code[0] === 0xef && code[1] === 1 && code[2] === 0;
}

export function gasBeforeExecution(
  tx: Pick<Transaction, "to" | "data" | "accessList" | "authorizations">,
  fork: ForkLevel,
): Pick<Costs, "intrinsicGas" | "floorGas"> {
  const data = tx.data ?? new Uint8Array();
  let tokens = 0;
  for (const byte of data) tokens += byte === 0 ? 1 : 4;
  let gas = 21000 + 4 * tokens + 25000 * (tx.authorizations?.length ?? 0);
  if (!tx.to) gas += 32000 + (fork >= ForkLevel.Shanghai ? 2 * Math.ceil(data.length / 32) : 0);
  for (const { storageKeys } of tx.accessList ?? []) gas += 2400 + 1900 * storageKeys.length;
  const floor = fork >= ForkLevel.Prague ? 21000 + 10 * tokens : 0;
  return { intrinsicGas: BigInt(gas), floorGas: BigInt(floor) };
}

function admitBlobs(
  tx: Transaction,
  hashes: readonly bigint[],
  block: Block,
  fork: ForkLevel,
): void {
  const most = fork === ForkLevel.Prague ? 9 : 6;
  demand(fork >= ForkLevel.Cancun, "blobs need Cancun");
  demand(tx.to !== undefined, "a creation cannot carry blobs");
  demand(hashes.length >= 1 && hashes.length <= most, `it must carry 1 to ${most} blobs`);
  demand(
    hashes.every((hash) => hash >> 248n === 1n),
    "a blob's hash is not of version 1",
  );
  const offer = tx.maxFeePerBlobGas ?? 0n;
  demand(offer >= block.blobBaseFee, `the blob fee ${offer} is under ${block.blobBaseFee}`);
}

/** Throws `TRANSACTION_REJECTED`, with the cause, when the transaction is invalid. */
export function validateTransaction(
  tx: Transaction,
  sender: Account,
  block: Block,
  rules: Rules,
): Costs {
  const { fork } = rules;
  const { gasLimit, maxFeePerGas = 0n, maxPriorityFeePerGas = 0n, value = 0n } = tx;
  const { intrinsicGas, floorGas } = gasBeforeExecution(tx, fork);
  const least = intrinsicGas > floorGas ? intrinsicGas : floorGas;
  demand(
    gasLimit >= least,
    `its gas limit ${gasLimit} is under the ${least} that it costs to start`,
  );
  demand(gasLimit <= MAX_ENGINE_GAS, `its gas limit is over ${MAX_ENGINE_GAS}`);
  if (!tx.simulated) {
    demand(gasLimit <= block.gasLimit, `its gas limit is over the block's, ${block.gasLimit}`);
    demand(
      fork < ForkLevel.Osaka || gasLimit <= MAX_TRANSACTION_GAS,
      `its gas limit is over ${MAX_TRANSACTION_GAS}`,
    );
    const delegates = fork >= ForkLevel.Prague && isDelegation(sender.code);
    demand(sender.code.length === 0 || delegates, "the sender is a contract");
  }
  demand(sender.nonce < MAX_NONCE, "the sender's nonce is at its maximum");
  demand(
    (tx.nonce ?? sender.nonce) === sender.nonce,
    `its nonce is ${tx.nonce}, the sender's ${sender.nonce}`,
  );
  if (!tx.to && fork >= ForkLevel.Shanghai) {
    const most = 2 * rules.maxCodeSize;
    demand((tx.data?.length ?? 0) <= most, `its init code is longer than ${most} bytes`);
  }
  if (tx.blobHashes) admitBlobs(tx, tx.blobHashes, block, fork);
  if (tx.authorizations) {
    demand(fork >= ForkLevel.Prague, "authorizations need Prague");
    demand(tx.to !== undefined, "a creation cannot carry authorizations");
    demand(tx.authorizations.length > 0, "its list of authorizations is empty");
  }

  const free = fork < ForkLevel.London || (tx.simulated && maxFeePerGas === 0n);
  const baseFee = free ? 0n : block.baseFee;
  demand(maxFeePerGas >= baseFee, `its fee cap ${maxFeePerGas} is under the base fee ${baseFee}`);
  demand(maxPriorityFeePerGas <= maxFeePerGas, "its tip is over its fee cap");
  const blobGas = BigInt(tx.blobHashes?.length ?? 0) * GAS_PER_BLOB;
  const needed = gasLimit * maxFeePerGas + blobGas * (tx.maxFeePerBlobGas ?? 0n) + value;
  demand(sender.balance >= needed, `the sender has ${sender.balance} wei and needs ${needed}`);

  const offered = baseFee + maxPriorityFeePerGas;
  const gasPrice = offered < maxFeePerGas ? offered : maxFeePerGas;
  return { intrinsicGas, floorGas, gasPrice, blobFee: blobGas * block.blobBaseFee };
}
