import type { Node } from "../chain/node.js";
import type { Rig } from "../debug/record.js";
import { CupelError } from "../primitives/errors.js";
import type { Task } from "../primitives/task.js";
import { Cache } from "../store/cache.js";
import { unlessUncompilable } from "./recognise-code.js";
import type { Audit } from "./session.js";

const caches = new WeakMap<Audit, Cache>();

export function nodeOf(
  audit: Audit,
  { rpc, network }: { rpc?: string | undefined; network?: string | number | undefined },
  task: Task,
): Promise<Node> {
  if (rpc !== undefined && network !== undefined) {
    throw new CupelError("INVALID_ARGUMENT", "Give rpc or network, not both.");
  }
  return audit.node(rpc ?? network?.toString(), task);
}

/** A project that cannot be opened has nowhere to keep state, which only costs time. */
export async function rigOf(audit: Audit): Promise<Rig> {
  const project = await unlessUncompilable(() => audit.project());
  if (project && !caches.has(audit)) caches.set(audit, new Cache(project.root));
  return { engines: await audit.engines(), cache: caches.get(audit) };
}
