// The entry of a thread that deploys a finding's target, so that its state can be put on a chain.

import { FOUNDRY, VM } from "../../cheatcodes/foundry.js";
import type { Address } from "../../primitives/bytes.js";
import { createCachedSource } from "../../state/cached-source.js";
import { getRequestKey } from "../../state/state-request.js";
import { serveMethods } from "../../threads/serve-methods.js";
import type { Target } from "../campaign/target.js";
import type { Replay } from "../replay/replay-finding.js";
import { fromStep } from "../sequence/steps.js";
import { deployTarget } from "../targets/deploy-target.js";
import { Harness } from "../targets/harness.js";
import type { InitialState, InitialStateMethods } from "./initial-state.js";

/** These are no part of a deployment, so the chain keeps its own. */
const BUILT_IN = [VM, FOUNDRY.create2Factory.address];

function open(target: Target, { read, steps }: Replay): InitialState {
  const known = new Map([...(target.fork?.frozen ?? [])]);
  for (const [request, answer] of read) known.set(getRequestKey(request), answer);
  const source = createCachedSource(() => 0n, known);
  const harness = new Harness(target, deployTarget({ ...target, source }, "interpreter"));
  const { evm, cheats } = harness;

  // The chain may have moved on, so all that the finding read of it is written back, zeros too.
  const accounts = evm.dump();
  for (const [request] of read) {
    if (request.about === "blockHash") continue;
    const { address } = request;
    const account = accounts.get(address) ?? { ...evm.account(address), storage: new Map() };
    accounts.set(address, account);
    if (request.about === "storage")
      account.storage.set(request.slot, evm.storage(address, request.slot));
  }
  for (const address of BUILT_IN) accounts.delete(address);
  const state = {
    accounts,
    block: evm.block(),
    labels: cheats.labels(),
    chainId: target.fork?.chainId,
    hasMocks: cheats.save().mocks.length > 0,
  };

  for (const call of steps.flatMap((step) => fromStep(step, harness) ?? [])) harness.send(call);
  const isNew = (address: Address): boolean => {
    const before = known.get(getRequestKey({ about: "account", address }));
    return !BUILT_IN.includes(address) && (typeof before !== "object" || before.code.length === 0);
  };
  const created = [...evm.dump()].flatMap(([address, { code }]) =>
    code.length > 0 && isNew(address) ? address : [],
  );
  return { state, created };
}

serveMethods<InitialStateMethods, never, never>(() => ({ open }));
