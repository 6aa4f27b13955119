import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { CupelError, messageOf } from "../../errors.js";
import type { Address } from "../../evm/types.js";
import { shipped } from "../../shipped.js";
import type { Task } from "../../task.js";
import { inert } from "../../untrusted.js";
import type { Finding } from "../finding.js";
import type { KeptState } from "../foundry-tests/messages.js";
import type { Step } from "../step.js";
import type { Target } from "../target.js";
import type { Replay } from "../testbed/replay.js";

export type OpeningJob = { target: Target; read: Replay["read"]; steps: Step[] };

/** `created` are the contracts that the deployment and the steps make. */
export type Opening = { state: KeptState; created: Address[] };

/** The state before a finding's first step, had it been deployed in this block. */
export async function openingOf(
  { target, replay }: Finding,
  startBlock: number,
  { signal }: Task,
): Promise<Opening> {
  const config = { ...target.config, startBlock };
  const workerData: OpeningJob = {
    target: { ...target, config },
    read: replay.read,
    steps: replay.steps,
  };
  const thread = new Worker(shipped("fuzz/export/worker.js"), { workerData, execArgv: [] });
  try {
    const [opening] = await once(thread, "message", { signal });
    return opening;
  } catch (error) {
    signal?.throwIfAborted();
    const message = `The contracts cannot be deployed in the chain's next block, ${startBlock}: ${inert(messageOf(error))}. Use the Foundry test, which sets the block.`;
    throw new CupelError("DEPLOYMENT_FAILED", message);
  } finally {
    await thread.terminate();
  }
}
