import type { Address, Hex } from "../../primitives/bytes.js";
import type { Task } from "../../primitives/task.js";
import type { Node } from "../node.js";
import { fetchReceipt } from "./receipt.js";

export type ChainDeployment = {
  /** `path/File.sol:Name` */
  contractId: string;
  address: Address;
  /** This and `creation` are absent for a contract that a kept `setUp` put there. */
  txHash?: Hex;
  /** The creation code, linked and without arguments. */
  creation?: Hex;
  runtime: Hex;
};

/** What we deployed. The chain is asked what still stands, since a revert can undo or redo any. */
export class ChainDeployments {
  readonly #byNode = new WeakMap<Node, ChainDeployment[]>();

  record(node: Node, deployment: ChainDeployment): void {
    const others = this.#on(node).filter(
      ({ txHash, address }) => txHash !== deployment.txHash || address !== deployment.address,
    );
    this.#byNode.set(node, [deployment, ...others]);
  }

  /** By contract id, the latest deployment that is on the chain now. */
  async addresses(node: Node, task?: Task): Promise<Map<string, Address>> {
    const addresses = new Map<string, Address>();
    for (const deployment of this.#on(node)) {
      const { contractId, address } = deployment;
      if (addresses.has(contractId)) continue;
      if (await stands(node, deployment, task)) addresses.set(contractId, address);
    }
    return addresses;
  }

  /** Where exactly this code is deployed already, if it is. */
  async find(node: Node, creation: Hex, task?: Task): Promise<Address | undefined> {
    for (const deployment of this.#on(node)) {
      if (deployment.creation !== creation) continue;
      if (await stands(node, deployment, task)) return deployment.address;
    }
    return undefined;
  }

  #on(node: Node): ChainDeployment[] {
    return this.#byNode.get(node) ?? [];
  }
}

async function stands(node: Node, deployment: ChainDeployment, task?: Task): Promise<boolean> {
  const { address, runtime, txHash } = deployment;
  if ((await node.bytes("eth_getCode", [address, "latest"], task)) !== runtime) return false;
  if (!txHash) return true;
  // Two contracts can have the same code and, on different branches, the same address.
  return (await fetchReceipt(node, txHash, task))?.contractAddress === address;
}
