import { CupelError, messageOf } from "../../errors.js";
import type { Address } from "../../evm/types.js";
import { EngineThread } from "../../execution/engine-thread.js";
import type { Task } from "../../task.js";
import { inert } from "../../untrusted.js";
import type { Finding } from "../finding.js";
import type { KeptState } from "../foundry-tests/messages.js";
import type { Target } from "../target.js";
import type { Replay } from "../testbed/replay.js";

export type OpeningOrders = { open(target: Target, replay: Replay): Opening };

/** `created` are the contracts that the deployment and the steps make. */
export type Opening = { state: KeptState; created: Address[] };

/** The state before a finding's first step, had it been deployed in this block. */
export async function openingOf(
  { target, replay }: Finding,
  startBlock: number,
  { signal }: Task,
): Promise<Opening> {
  const config = { ...target.config, startBlock };
  const thread = new EngineThread<OpeningOrders>("fuzz/export/worker.js");
  const end = (): void => void thread.end();
  signal?.addEventListener("abort", end);
  try {
    signal?.throwIfAborted();
    // All that the finding read is in its replay, so the thread asks for nothing.
    return await thread.order("open", [{ ...target, config }, replay], async () => 0n);
  } catch (error) {
    signal?.throwIfAborted();
    const message = `The contracts cannot be deployed in the chain's next block, ${startBlock}: ${inert(messageOf(error))}. Use the Foundry test, which sets the block.`;
    throw new CupelError("DEPLOYMENT_FAILED", message);
  } finally {
    signal?.removeEventListener("abort", end);
    await thread.end();
  }
}
