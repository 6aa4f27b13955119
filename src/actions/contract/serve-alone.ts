import { parseAddress } from "../../abi/values.js";
import { requireValidAbi } from "../../contract-tools/document/document.js";
import {
  type NamedSource,
  readNamedSource,
  resolveSourceChainId,
} from "../../contract-tools/sources/named-source.js";
import { detectStandards } from "../../contract-tools/standards.js";
import { CupelError } from "../../primitives/errors.js";
import type { Session } from "../../session/session.js";
import { getAddedTools } from "./added-tools.js";
import { ContractTools, type FunctionToolFactory, type LoadOptions } from "./loaded-contracts.js";

export type LoneContract = NamedSource &
  Pick<LoadOptions, "filter" | "events"> & { address: string; simulate: boolean };

const NO_NODE =
  "The server was given no node. Start it with RPC_URL in its environment, or with --rpc or --network.";

/** Loads the one contract of `cupel serve --abi`, and gives what the user should know. */
export async function serveAlone(
  session: Session,
  lone: LoneContract,
  defineTool: FunctionToolFactory,
): Promise<string[]> {
  const { network, simulate, filter, events } = lone;
  const { readOnly, rpc, fork } = session.options;
  const address = parseAddress(lone.address, "--address");
  const found = await readNamedSource(session, lone, {});
  const contract = requireValidAbi(found, found.label);
  const hasNode = Boolean(rpc || fork);
  const fallback = network ?? (found.deployed && "mainnet");
  const binding = {
    address,
    contract,
    standards: detectStandards(contract.abi),
    rpc: hasNode ? undefined : fallback,
    chainId: (await resolveSourceChainId(network)) ?? found.deployed?.chainId,
    simulate,
    // Tools are still listed, so that the model can tell the user what is missing.
    obstacle: hasNode || fallback ? undefined : new CupelError("INVALID_CONFIG", NO_NODE),
  };
  const tools = new ContractTools([]);
  getAddedTools(session).contracts = tools;
  const { notes } = tools.load(binding, { prefix: "", readOnly, filter, events }, defineTool);
  return [...contract.notes, ...notes, ...(binding.obstacle ? [NO_NODE] : [])];
}
