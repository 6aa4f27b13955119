import { VM } from "../cheatcodes/foundry.js";
import type { Account } from "../evm/types.js";
import type { KeptState } from "../fuzz/export/initial-state.js";
import type { Address } from "../primitives/bytes.js";
import type { Answer, Question } from "../state/state-request.js";
import type { Fork } from "./messages.js";
import type { Stage } from "./test-deployment.js";

function isSame(first: Account, second: Account): boolean {
  const sameCode = Buffer.compare(first.code, second.code) === 0;
  return sameCode && first.balance === second.balance && first.nonce === second.nonce;
}

/** The stage's state, less what it has only read from its fork. */
export function keptState(
  { evm, cheats }: Stage,
  fork: Fork | undefined,
  read: [Question, Answer][],
): KeptState {
  const accounts = evm.dump();
  const untouched: Address[] = [];
  for (const [question, answer] of [...read]) {
    if (question.about === "blockHash") continue;
    const { address } = question;
    // A dump leaves out what is empty or zero, which may be a change too.
    const account = accounts.get(address) ?? { ...evm.account(address), storage: new Map() };
    accounts.set(address, account);
    if (question.about === "account") {
      if (isSame(account, answer as Account)) untouched.push(address);
    } else if (evm.storage(address, question.slot) === answer)
      account.storage.delete(question.slot);
    else account.storage.set(question.slot, evm.storage(address, question.slot));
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
    chainId: fork?.environment.chainId,
    hasMocks: cheats.save().mocks.length > 0,
  };
}
