// The entry of a thread that deploys a finding's target, so that its state can be put on a chain.
import { parentPort, workerData } from "node:worker_threads";
import type { Address } from "../../evm/types.js";
import { VM } from "../../execution/cheatcodes/foundry.js";
import { keyOf } from "../../execution/state-line.js";
import { remembering } from "../fork/engine.js";
import { fromStep } from "../testbed/steps.js";
import { Testbed } from "../testbed/testbed.js";
import type { Opening, OpeningJob } from "./opening.js";

const { target, read, steps } = workerData as OpeningJob;
const known = new Map([...(target.fork?.frozen ?? [])]);
for (const [question, answer] of read) known.set(keyOf(question), answer);
const source = remembering(() => 0n, known);
const testbed = new Testbed({ ...target, source }, "interpreter");
const { evm, cheats } = testbed;

// The chain may have moved on, so all that the finding read of it is written back, zeros too.
const accounts = evm.dump();
for (const [question] of read) {
  if (question.about === "blockHash") continue;
  const { address } = question;
  const account = accounts.get(address) ?? { ...evm.account(address), storage: new Map() };
  accounts.set(address, account);
  if (question.about === "storage")
    account.storage.set(question.slot, evm.storage(address, question.slot));
}
accounts.delete(VM);
const state = {
  accounts,
  block: evm.block(),
  labels: cheats.labels(),
  chainId: target.fork?.chainId,
  hasMocks: cheats.save().mocks.length > 0,
};

for (const call of steps.flatMap((step) => fromStep(step, testbed) ?? [])) testbed.send(call);
const isNew = (address: Address): boolean => {
  const before = known.get(keyOf({ about: "account", address }));
  return address !== VM && (typeof before !== "object" || before.code.length === 0);
};
const created = [...evm.dump()].flatMap(([address, { code }]) =>
  code.length > 0 && isNew(address) ? address : [],
);
parentPort?.postMessage({ state, created } satisfies Opening);
