import { Evm } from "../../dist/evm/evm.js";
import { HARDFORKS } from "../../dist/evm/types.js";
import { CupelError, getErrorMessage } from "../../dist/primitives/errors.js";
import { differencesBetween } from "./differences.js";
import { getAccounts, getBlock, getTransaction } from "./fixture.js";
import { getLogsHash, getStateRoot } from "./roots.js";

let evm;

/** Gives the two hashes, and a line for each fault: the case passes when there is none. */
export async function runCase(testCase, tier) {
  try {
    return await judge(execute(testCase, tier), testCase.post);
  } catch (error) {
    // An engine that has crashed must not spoil the cases after this one.
    evm = undefined;
    return { stateRoot: null, logsHash: null, faults: [`did not run: ${getErrorMessage(error)}`] };
  }
}

function execute({ test, fork, post }, tier) {
  const hardfork = fork.toLowerCase();
  if (!HARDFORKS.includes(hardfork)) throw new Error(`the engine has no rules for ${fork}`);
  const options = { hardfork, chainId: BigInt(test.config.chainid), tier };
  if (evm) evm.reset(options);
  else evm = new Evm(options);

  evm.setBlock(getBlock(test, fork));
  for (const [address, { storage, ...account }] of getAccounts(test.pre)) {
    evm.setAccount(address, account);
    for (const [slot, value] of storage) evm.setStorage(address, slot, value);
  }
  return { ...transact(test, fork, post.indexes), accounts: evm.dump() };
}

function transact(test, fork, indexes) {
  // The engine sees two fees and no envelope, so it cannot tell this type from a legacy one.
  if (fork === "Berlin" && test.transaction.maxFeePerGas !== undefined) {
    return { logs: [], rejection: "Berlin has no transactions of type 2." };
  }
  try {
    return { logs: evm.transact(getTransaction(test, indexes)).logs };
  } catch (error) {
    if (!(error instanceof CupelError) || error.code !== "TRANSACTION_REJECTED") throw error;
    return { logs: [], rejection: error.message };
  }
}

async function judge({ accounts, logs, rejection }, post) {
  const stateRoot = await getStateRoot(accounts);
  const logsHash = getLogsHash(logs);
  const faults = [];
  if (rejection && !post.expectException) faults.push(`was rejected: ${rejection}`);
  if (!rejection && post.expectException) faults.push(`was accepted, not ${post.expectException}`);
  if (logsHash !== post.logs) faults.push(`the logs hash is not ${post.logs}`);
  if (stateRoot !== post.hash) {
    faults.push(`the state root is not ${post.hash}`);
    if (post.state) faults.push(...differencesBetween(accounts, getAccounts(post.state)));
  }
  return { stateRoot, logsHash, faults };
}
