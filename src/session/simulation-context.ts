import type { Node } from "../chain/node.js";
import type { SimulationContext } from "../debug/record.js";
import { CupelError } from "../primitives/errors.js";
import type { Task } from "../primitives/task.js";
import { Cache } from "../store/cache.js";
import { unlessUncompilable } from "./recognise-code.js";
import type { Session } from "./session.js";

const caches = new WeakMap<Session, Cache>();

export function getSimulationNode(
  session: Session,
  { rpc, network }: { rpc?: string | undefined; network?: string | number | undefined },
  task: Task,
): Promise<Node> {
  if (rpc !== undefined && network !== undefined) {
    throw new CupelError("INVALID_ARGUMENT", "Give rpc or network, not both.");
  }
  return session.node(rpc ?? network?.toString(), task);
}

/** A project that cannot be opened has nowhere to keep state, which only costs time. */
export async function createSimulationContext(session: Session): Promise<SimulationContext> {
  const project = await unlessUncompilable(() => session.project());
  if (project && !caches.has(session)) caches.set(session, new Cache(project.root));
  return { engines: await session.engines(), cache: caches.get(session) };
}
