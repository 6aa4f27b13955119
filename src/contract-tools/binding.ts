import type { Node } from "../chain/node.js";
import { requireChain } from "../chain/transactions/sender.js";
import { type Address, checksumAddress } from "../primitives/bytes.js";
import { sanitize } from "../primitives/sanitize.js";
import type { Task } from "../primitives/task.js";
import type { Session } from "../session/session.js";
import type { ContractInterface } from "./interface.js";
import type { Standard } from "./standards.js";

/** The contract that some tools call, and where it is. */
export type Binding = {
  address: Address;
  contract: ContractInterface;
  standards: Standard[];
  /** A URL or a network's name. Without one it is the server's chain, whichever that is by then. */
  rpc: string | undefined;
  /** The chain that the tools are for. If nothing said which, it is the first one met. */
  chainId: bigint | undefined;
  /** What a write does when it is not told. */
  simulate: boolean;
  /** Refuses each call of a server that was given no node. */
  obstacle?: Error | undefined;
};

/** The contract's node. On another real network the address could be anybody's. */
export async function getBoundNode(session: Session, binding: Binding, task: Task): Promise<Node> {
  if (binding.obstacle) throw binding.obstacle;
  const node = await session.node(binding.rpc, task);
  const chainId = await node.chainId(task);
  binding.chainId ??= chainId;
  if (chainId !== binding.chainId && !(await node.isDevelopment(task))) {
    requireChain(node, chainId, binding.chainId);
  }
  return node;
}

export function formatContractLabel({ contract, address }: Binding): string {
  const name = contract.contractName ? sanitize(contract.contractName, 60) : "the contract";
  return `${name} at ${checksumAddress(address)}`;
}
