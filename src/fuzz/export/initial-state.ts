import type { Account, Block } from "../../evm/types.js";
import type { Address } from "../../primitives/bytes.js";
import { CupelError, messageOf } from "../../primitives/errors.js";
import { inert } from "../../primitives/sanitize.js";
import type { Task } from "../../primitives/task.js";
import { EngineThread } from "../../threads/worker-thread.js";
import type { Finding } from "../campaign/finding.js";
import type { Target } from "../campaign/target.js";
import type { Replay } from "../harness/replay.js";

/** What `setUp` left, as far as that differs from the chain that it started on. */
export type KeptState = {
  accounts: Map<Address, Account & { storage: Map<bigint, bigint> }>;
  block: Block;
  labels: ReadonlyMap<Address, string>;
  /** The chain that it started on or forked, if any. */
  chainId: bigint | undefined;
  hasMocks: boolean;
};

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
  const thread = new EngineThread<OpeningOrders, never>("fuzz/export/worker.js");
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
