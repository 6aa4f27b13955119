import { bytesToHex } from "../primitives/bytes.js";
import type { StateOverrides } from "../simulation/messages.js";
import type { Sandbox } from "../simulation/simulation-pool.js";
import type { Environment } from "../state/environment.js";
import { isCreation, listTraceActions, type Trace } from "../trace/trace.js";
import { changedSlots } from "./state-diff.js";

/** The overrides with which the node sees what a transaction left, so it can check the next one. */
export async function withEffects(
  before: StateOverrides,
  trace: Trace,
  sandbox: Sandbox,
  { block }: Environment,
): Promise<StateOverrides> {
  const after = structuredClone(before);
  const touched = new Set([block.coinbase]);
  const created = new Set(trace.frames.filter(isCreation).map(({ address }) => address));
  for (const frame of trace.frames) {
    const changes = frame.depth === 0 || frame.value > 0n || isCreation(frame);
    if (changes) touched.add(frame.caller).add(frame.address);
  }
  for (const [action, frame] of listTraceActions(trace)) {
    if (action.type === "selfdestruct") touched.add(frame.address).add(action.beneficiary);
  }
  for (const address of touched) {
    const { balance, nonce, code } = await sandbox.account(address);
    const deployed = created.has(address) && { code: bytesToHex(code) };
    after.set(address, { ...after.get(address), balance, nonce, ...deployed });
  }
  for (const { writer, slot, after: word } of changedSlots(trace)) {
    const account = after.get(writer.address) ?? {};
    if (!account.state) account.stateDiff ??= new Map();
    (account.state ?? account.stateDiff)?.set(slot, word);
    after.set(writer.address, account);
  }
  return after;
}
