import type { Task } from "../primitives/task.js";
import type { Cache } from "../store/cache.js";
import { Fork } from "./fork.js";
import type { PinnedBlock } from "./pinned-block.js";

/**
 * Runs work whose outcome the node checks. If it disputes that, the cache may be the cause: a test
 * network can pass for a real one and change without a new block. So the cache is dropped, and
 * work that drew on it is done again.
 */
export async function runOnFork<Outcome extends { isDisputed: boolean }>(
  block: PinnedBlock,
  disk: Cache | undefined,
  task: Task,
  work: (fork: Fork) => Promise<Outcome>,
): Promise<Outcome> {
  for (let isRetry = false; ; isRetry = true) {
    const fork = new Fork(block, { disk }, task);
    const outcome = await work(fork).finally(() => fork.cancel());
    await (outcome.isDisputed ? fork.clearCache() : fork.close());
    if (!outcome.isDisputed || !fork.hasUsedCache || isRetry) return outcome;
  }
}
