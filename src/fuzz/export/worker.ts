// The entry of a thread that deploys a finding's target, so that its state can be put on a chain.

import { FOUNDRY, VM } from "../../cheatcodes/foundry.js";
import type { Address } from "../../primitives/bytes.js";
import { keyOf } from "../../state/state-request.js";
import { obeyOrders } from "../../threads/serve-methods.js";
import type { Target } from "../campaign/target.js";
import { remembering } from "../fork/engine.js";
import { Testbed } from "../harness/harness.js";
import type { Replay } from "../harness/replay.js";
import { fromStep } from "../harness/steps.js";
import type { Opening, OpeningOrders } from "./initial-state.js";

/** These are no part of a deployment, so the chain keeps its own. */
const SCENERY = [VM, FOUNDRY.create2Factory.address];

function open(target: Target, { read, steps }: Replay): Opening {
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
  for (const address of SCENERY) accounts.delete(address);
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
    return !SCENERY.includes(address) && (typeof before !== "object" || before.code.length === 0);
  };
  const created = [...evm.dump()].flatMap(([address, { code }]) =>
    code.length > 0 && isNew(address) ? address : [],
  );
  return { state, created };
}

obeyOrders<OpeningOrders, never, never>(() => ({ open }));
