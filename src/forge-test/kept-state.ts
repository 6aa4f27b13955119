import { VM } from "../cheatcodes/foundry.js";
import type { Account } from "../evm/types.js";
import type { KeptState } from "../fuzz/export/initial-state.js";
import type { Address } from "../primitives/bytes.js";
import type { StateRequest, StateValue } from "../state/state-request.js";
import type { TestDeployment } from "./test-deployment.js";

/** By the id of a fork's block, what has been read of it. */
export type ForkReads = Map<number, [StateRequest, StateValue][]>;

function isSame(first: Account, second: Account): boolean {
  const sameCode = Buffer.compare(first.code, second.code) === 0;
  return sameCode && first.balance === second.balance && first.nonce === second.nonce;
}

/** The deployment's state, less what it has only read from its fork. */
export function keptState({ evm, cheats }: TestDeployment, reads: ForkReads): KeptState {
  const { forks, activeFork = -1 } = cheats.save().chain;
  const fork = forks[activeFork]?.source;
  const read = reads.get(fork?.id ?? -1) ?? [];
  const accounts = evm.dump();
  const untouched: Address[] = [];
  for (const [request, answer] of [...read]) {
    if (request.about === "blockHash") continue;
    const { address } = request;
    // A dump leaves out what is empty or zero, which may be a change too.
    const account = accounts.get(address) ?? { ...evm.account(address), storage: new Map() };
    accounts.set(address, account);
    if (request.about === "account") {
      if (isSame(account, answer as Account)) untouched.push(address);
    } else if (evm.storage(address, request.slot) === answer) account.storage.delete(request.slot);
    else account.storage.set(request.slot, evm.storage(address, request.slot));
  }
  for (const address of untouched) {
    if (accounts.get(address)?.storage.size === 0) accounts.delete(address);
  }
  // With code there, a cheatcode on the chain would seem to work, and do nothing.
  accounts.delete(VM);
  return {
    accounts,
    block: evm.block(),
    labels: cheats.labels(),
    chainId: fork?.chainId,
    hasMocks: cheats.save().mocks.length > 0,
  };
}
