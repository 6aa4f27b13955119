import { LocalWorkers } from "../worker/local-workers.js";
import type { CreateWorkerPool, WorkerPlan } from "../worker/worker-pool.js";
import { ServerAddress } from "./address.js";
import { Coordinator } from "./coordinator.js";
import { Journal } from "./journal.js";
import { packPlan } from "./protocol.js";
import { ValkeyConnections } from "./server.js";

/** Workers on other machines cannot ask the project, so the target first gets all that its deployment needs. */
async function deployOnce({ target, ...plan }: WorkerPlan): Promise<void> {
  const config = { ...target.config, testLimit: 0, shrinkLimit: 0 };
  await new LocalWorkers({ ...plan, target: { ...target, config }, count: 1, saved: [] }, () => {})
    .ended;
}

export type DistributedOptions = {
  /** The project's, for its working files. */
  root: string;
  /** Whether this machine leaves all of the search to others. */
  onlyCoordinates: boolean;
};

/** Lets the workers of a Valkey or Redis server join a campaign. */
export function createDistributedPool(
  url: string,
  { root, onlyCoordinates }: DistributedOptions,
): CreateWorkerPool {
  const address = new ServerAddress(url);
  return async ({ findBuild, ...plan }, inbox, task) => {
    await deployOnce({ ...plan, findBuild });
    const note = (message: string): void => task.progress?.(message);
    const packed = packPlan(plan);
    const journal = await Journal.open(root, plan.target);
    const resumed = await journal.load(task);
    const server = await ValkeyConnections.open(address, note);
    if (task.signal?.aborted) server.close();
    task.signal?.throwIfAborted();
    const count = onlyCoordinates ? 0 : plan.count;
    return new Coordinator({ ...plan, count }, inbox, { server, journal, resumed, packed, note });
  };
}
