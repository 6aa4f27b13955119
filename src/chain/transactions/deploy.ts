import type { Address, Hex } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { Task } from "../../primitives/task.js";
import { link, listLibraries } from "../../project/bytecode/link.js";
import type { Build, Contract } from "../../project/types.js";
import type { Node } from "../node.js";
import { sizeProblem } from "./code-size.js";
import type { ChainDeployments } from "./deployments.js";
import type { Sender, Sent } from "./sender.js";

export type DeployParameters = {
  build: Build;
  /** The constructor's arguments, encoded. */
  args: Hex;
  value: bigint | undefined;
  gasLimit: bigint | undefined;
  /** By library id, libraries that are on the chain already. */
  libraries: Record<string, Address>;
};

export type LinkedLibrary = {
  contract: Contract;
  address: Address;
  /** Absent when one that was already deployed was used. */
  txHash?: Hex;
};

export type DeployResult = { sent: Sent; libraries: LinkedLibrary[]; notes: string[] };

type Site = { node: Node; sender: Sender; deployments: ChainDeployments };

/** Deploys a contract after the libraries that it needs, with no other change in between. */
export function deployWithLibraries(
  site: Site,
  parameters: DeployParameters,
  task?: Task,
): Promise<DeployResult> {
  const { build, args, value, gasLimit } = parameters;
  const needed = neededLibraries(build, parameters.libraries);
  return site.node.exclusively(async () => {
    const addresses = { ...parameters.libraries };
    const libraries: LinkedLibrary[] = [];
    const notes: string[] = [];

    async function create(contract: Contract, terms: Terms): Promise<Sent> {
      task?.progress?.(`Deploying ${sanitize(contract.name)}`);
      const creation = link(contract.creation, addresses);
      const data: Hex = `${creation}${terms.args.slice(2)}`;
      const problem = sizeProblem(data, contract.runtime.object);
      const tooLarge = problem && `${sanitize(contract.name)}: ${problem}`;
      const draft = { data, value: terms.value, gasLimit: terms.gasLimit };
      const sent = await site.sender.send(draft, 1, task).catch((error) => {
        const isRejected = error instanceof CupelError && error.code === "TRANSACTION_REJECTED";
        if (!isRejected || !tooLarge || !/size|init.?code/i.test(error.message)) throw error;
        throw new CupelError("NOT_DEPLOYABLE", `${tooLarge} The embedded chain has no such limit.`);
      });
      if (tooLarge) notes.push(tooLarge);
      const { contractAddress: address, txHash } = sent.receipt;
      if (!address) return sent;
      const runtime = await site.node
        .bytes("eth_getCode", [address, "latest"])
        .catch(() => "0x" as const);
      const deployment = { contractId: contract.id, address, txHash, creation, runtime };
      site.deployments.record(site.node, deployment);
      return sent;
    }

    for (const contract of needed) {
      const known =
        addresses[contract.id] ??
        (await site.deployments.find(site.node, link(contract.creation, addresses), task));
      const receipt = known ? undefined : (await create(contract, { args: "0x" })).receipt;
      const address = known ?? receipt?.contractAddress;
      if (!address) {
        const cause =
          notes.at(-1) ?? "Check that the node supports the EVM version it was compiled for.";
        const message = `The library ${sanitize(contract.name)} failed to deploy. ${cause}`;
        throw new CupelError("DEPLOYMENT_FAILED", message, { txHash: receipt?.txHash });
      }
      addresses[contract.id] = address;
      libraries.push({ contract, address, ...(receipt && { txHash: receipt.txHash }) });
    }
    return { sent: await create(build.contract, { args, value, gasLimit }), libraries, notes };
  });
}

type Terms = { args: Hex; value?: bigint; gasLimit?: bigint };

/** Dependencies first, leaving out those that only a library with a given address needs. */
function neededLibraries(build: Build, given: Record<string, Address>): Contract[] {
  const all = listLibraries(build);
  const wanted = new Set(Object.keys(build.contract.creation.links));
  for (const library of all.toReversed()) {
    if (!wanted.has(library.id) || given[library.id]) continue;
    for (const id of Object.keys(library.creation.links)) wanted.add(id);
  }
  return all.filter(({ id }) => wanted.has(id));
}
