import type { Address } from "../../primitives/bytes.js";
import type { Task } from "../../primitives/task.js";
import type { Dialect, Node } from "../node.js";

/** Whom we were asked to impersonate. Hardhat, unlike Anvil, does not tell. */
const impersonated = new WeakMap<Node, Set<Address>>();

export function impersonatedOn(node: Node): Address[] {
  return [...(impersonated.get(node) ?? [])];
}

export async function setImpersonation(
  node: Node,
  address: Address,
  isActive: boolean,
  task?: Task,
): Promise<void> {
  const dialect = await node.requireDevelopment("Impersonation", task);
  await node.exclusively(async () => {
    await node.request(getMethod(dialect, isActive), [address], task);
    const active = impersonated.get(node) ?? new Set();
    impersonated.set(node, active);
    if (isActive) active.add(address);
    else active.delete(address);
  });
}

/** Runs work with the address unlocked, and leaves it as it was. The caller holds `exclusively`. */
export async function whileUnlocked<T>(
  node: Node,
  dialect: Dialect,
  address: Address,
  work: () => Promise<T>,
): Promise<T> {
  const accounts = await node.request<unknown>("eth_accounts");
  const unlocked = [...(Array.isArray(accounts) ? accounts : []), ...impersonatedOn(node)];
  const wasUnlocked = unlocked.some((account) => String(account).toLowerCase() === address);
  await node.request(getMethod(dialect, true), [address]);
  try {
    return await work();
  } finally {
    // A failure here must not hide what became of the transaction.
    if (!wasUnlocked) await node.request(getMethod(dialect, false), [address]).catch(() => {});
  }
}

function getMethod(dialect: Dialect, isActive: boolean): string {
  return `${dialect}_${isActive ? "impersonateAccount" : "stopImpersonatingAccount"}`;
}
