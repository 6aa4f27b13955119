// Transactions inside the open one. Each finds everything cold and no transient storage, and what
// it changes is undone with the frames around it.
import type { Core } from "./core.js";
import { Kind } from "./enums.js";
import * as at from "./layout.js";
import { readBlobHashes, readFrame, writeBlobHashes } from "./records.js";
import { settleGas, type TransactContext, transact, warmUp } from "./transact.js";
import type { Receipt, Transaction } from "./types.js";
import { gasBeforeExecution } from "./validate-transaction.js";

const BASE_GAS = 21_000n;

/** Gives the function that ends it. */
function openTransaction(core: Core): () => void {
  const { exports } = core;
  const [scope, transient] = [exports.openScope(), exports.openTransient()];
  return () => {
    exports.closeTransient(transient);
    exports.setScope(scope);
  };
}

/** Runs a whole transaction below a frame that the host is answering. */
export function transactBelow(context: TransactContext, parent: number, tx: Transaction): Receipt {
  const { core } = context;
  const [origin, gasPrice] = [core.word(at.TX_ORIGIN), core.word(at.TX_GAS_PRICE)];
  const blobHashes = readBlobHashes(core);
  const close = openTransaction(core);
  try {
    return transact(context, tx, parent);
  } finally {
    close();
    core.setWord(at.TX_ORIGIN, origin);
    core.setWord(at.TX_GAS_PRICE, gasPrice);
    writeBlobHashes(core, blobHashes);
  }
}

export type IsolationTerms = Pick<Transaction, "accessList"> & {
  /** The transaction's gas limit is lowered to this. */
  mostGas: bigint | undefined;
  /** It is rejected if its gas limit is still above this. */
  gasCap: bigint | undefined;
};

/**
 * Makes a frame that is about to start a transaction of its own, whose gas its parent pays for.
 * Gives the function to call when the frame has ended, or nothing if the transaction is invalid.
 */
export function isolateFrame(
  context: TransactContext,
  frame: number,
  { accessList, mostGas, gasCap }: IsolationTerms,
): (() => void) | undefined {
  const { core, world, rules } = context;
  const { caller, address, value, input, gas: given } = readFrame(core, frame);
  const creates = core.int(frame + at.FRAME_KIND) >= Kind.Create;
  const tx = { to: creates ? undefined : address, data: input, accessList };
  const { intrinsicGas, floorGas } = gasBeforeExecution(tx, rules.fork);
  const limit = mostGas !== undefined && mostGas < given + BASE_GAS ? mostGas : given + BASE_GAS;
  const sender = world.account(caller);
  const isAffordable = limit >= intrinsicGas && limit >= floorGas && sender.balance >= value;
  if (!isAffordable || limit > (gasCap ?? limit)) return undefined;

  const close = openTransaction(core);
  if (!creates) world.change(caller, { nonce: sender.nonce + 1n });
  warmUp(context, tx);
  for (const field of [at.FRAME_CALLER, at.FRAME_ACCOUNT]) {
    core.exports.warmEntry(core.int(frame + field));
  }
  core.setLong(frame + at.FRAME_GAS, limit - intrinsicGas);
  core.setLong(frame + at.FRAME_GAS_GIVEN, limit);
  return () => {
    close();
    const spent = limit - core.long(frame + at.FRAME_GAS);
    const refund = BigInt.asIntN(64, core.long(frame + at.FRAME_REFUND));
    const used = settleGas(rules, { spent, refund, floorGas });
    // As under forge, a parent that cannot pay for it all pays nothing.
    core.setLong(frame + at.FRAME_GAS, used > given ? given : given - used);
    core.setLong(frame + at.FRAME_GAS_GIVEN, given);
    core.setLong(frame + at.FRAME_REFUND, used < spent ? spent - used : 0n);
  };
}
