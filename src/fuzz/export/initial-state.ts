import type { Account, Block } from "../../evm/types.js";
import type { Address } from "../../primitives/bytes.js";
import { CupelError, getErrorMessage } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { Task } from "../../primitives/task.js";
import { WorkerThread } from "../../threads/worker-thread.js";
import type { Finding } from "../campaign/finding.js";
import type { Target } from "../campaign/target.js";
import type { Replay } from "../replay/replay-finding.js";

/** What `setUp` left, as far as that differs from the chain that it started on. */
export type KeptState = {
  accounts: Map<Address, Account & { storage: Map<bigint, bigint> }>;
  block: Block;
  labels: ReadonlyMap<Address, string>;
  /** The chain that it started on or forked, if any. */
  chainId: bigint | undefined;
  hasMocks: boolean;
};

export type InitialStateMethods = { open(target: Target, replay: Replay): InitialState };

/** `created` are the contracts that the deployment and the steps make. */
export type InitialState = { state: KeptState; created: Address[] };

/** The state before a finding's first step, had it been deployed in this block. */
export async function computeInitialState(
  { target, replay }: Finding,
  startBlock: number,
  { signal }: Task,
): Promise<InitialState> {
  const config = { ...target.config, startBlock };
  const thread = new WorkerThread<InitialStateMethods, never>("fuzz/export/worker.js");
  const end = (): void => void thread.end();
  signal?.addEventListener("abort", end);
  try {
    signal?.throwIfAborted();
    // All that the finding read is in its replay, so the thread asks for nothing.
    return await thread.call("open", [{ ...target, config }, replay], async () => 0n);
  } catch (error) {
    signal?.throwIfAborted();
    const message = `The contracts cannot be deployed in the chain's next block, ${startBlock}: ${sanitize(getErrorMessage(error))}. Use the Foundry test, which sets the block.`;
    throw new CupelError("DEPLOYMENT_FAILED", message);
  } finally {
    signal?.removeEventListener("abort", end);
    await thread.end();
  }
}
