import { requireSound } from "../../abi/document.js";
import { standardsOf } from "../../abi/standards.js";
import { parseAddress } from "../../decode/values.js";
import { CupelError } from "../../errors.js";
import type { Audit } from "../audit.js";
import { ContractTools, type LoadOptions } from "./contract-tools.js";
import { chainIdOf, type NamedSource, readNamedSource } from "./named-source.js";

export type LoneContract = NamedSource &
  Pick<LoadOptions, "filter" | "events"> & { address: string; simulate: boolean };

const NO_NODE =
  "The server was given no node. Start it with RPC_URL in its environment, or with --rpc or --network.";

/** Loads the one contract of `cupel serve --abi`, and gives what the user should know. */
export async function serveAlone(audit: Audit, lone: LoneContract): Promise<string[]> {
  const { network, simulate, filter, events } = lone;
  const { readOnly, rpc, fork } = audit.options;
  const address = parseAddress(lone.address, "--address");
  const found = await readNamedSource(audit, lone, {});
  const contract = requireSound(found, found.label);
  const hasNode = Boolean(rpc || fork);
  const fallback = network ?? (found.deployed && "mainnet");
  const binding = {
    address,
    contract,
    standards: standardsOf(contract.abi),
    rpc: hasNode ? undefined : fallback,
    chainId: (await chainIdOf(network)) ?? found.deployed?.chainId,
    simulate,
    // Tools are still listed, so that the model can tell the user what is missing.
    obstacle: hasNode || fallback ? undefined : new CupelError("INVALID_CONFIG", NO_NODE),
  };
  audit.contractTools = new ContractTools([]);
  const { notes } = audit.contractTools.load(binding, { prefix: "", readOnly, filter, events });
  return [...contract.notes, ...notes, ...(binding.obstacle ? [NO_NODE] : [])];
}
