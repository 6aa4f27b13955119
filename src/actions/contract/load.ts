import { parseAddress } from "../../abi/values.js";
import type { Node } from "../../chain/node.js";
import type { ContractInterface } from "../../contract-tools/interface.js";
import { deployedInterface } from "../../contract-tools/sources/deployed-interface.js";
import { givenInterface, projectInterface } from "../../contract-tools/sources/sources.js";
import { detectStandards } from "../../contract-tools/standards.js";
import { type Address, checksumAddress } from "../../primitives/bytes.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { Task } from "../../primitives/task.js";
import type { LoadInput, LoadOutput } from "../../schemas/contract/load-contract.js";
import { codeAt } from "../../session/recognise-code.js";
import type { Session } from "../../session/session.js";
import { getAddedTools } from "./added-tools.js";
import {
  ContractTools,
  type FunctionToolFactory,
  type LoadedContract,
} from "./loaded-contracts.js";

export async function loadOrUnload(
  session: Session,
  input: LoadInput,
  task: Task,
  defineTool: FunctionToolFactory,
): Promise<LoadOutput> {
  const address = parseAddress(input.address, "address");
  const { prefix, filter = [] } = input;
  const added = getAddedTools(session);
  added.contracts ??= new ContractTools(added.reserved);
  const registry = added.contracts;
  if (input.unload)
    return { ...summarise(address, registry.unload(address, prefix)), unloaded: true };

  const rpc = input.rpc?.trim() || undefined;
  const stated = await statedInterface(session, input, task);
  const node = await session.node(rpc, task);
  const contract = stated ?? (await deployedInterface(session, node, address, task));
  const notes = [...contract.notes, ...(stated ? await doubts(node, address, stated, task) : [])];
  const chainId = await node.chainId(task);
  task.signal?.throwIfAborted();

  const standards = detectStandards(contract.abi);
  const binding = { address, contract, standards, rpc, chainId, simulate: true };
  const readOnly = session.options.readOnly || input.readOnly;
  const loaded = registry.load(binding, { prefix, readOnly, filter: [filter].flat() }, defineTool);
  notes.push(...loaded.notes);
  if (session.options.readOnly) notes.push("The server is read-only, so writes are left out.");
  return { ...summarise(address, [loaded]), ...(notes.length > 0 && { notes }) };
}

function statedInterface(
  session: Session,
  { abi, contract }: LoadInput,
  task: Task,
): Promise<ContractInterface> | undefined {
  if (abi !== undefined) return givenInterface(session, abi, contract);
  return contract === undefined ? undefined : projectInterface(session, contract, task);
}

/** Why an ABI that the user chose may not be the one for this address. */
async function doubts(
  node: Node,
  address: Address,
  { abi }: ContractInterface,
  task: Task,
): Promise<string[]> {
  const layers = await codeAt(node, address, "latest", task);
  if (layers.length === 0) return [`There is no code at this address on ${node.label}.`];
  const isOfProxy = layers.length > 1 && abi.some((item) => item.type === "fallback");
  return isOfProxy
    ? ["This may be the proxy's own ABI. Give only address to have its implementation's too."]
    : [];
}

function summarise(address: Address, loads: LoadedContract[]): LoadOutput {
  const tools = loads.flatMap((loaded) => loaded.tools);
  return {
    address: checksumAddress(address),
    unloaded: false,
    standards: [...new Set(loads.flatMap(({ binding }) => binding.standards))],
    tools: tools.map(({ tool, operation: { kind, signature, guess } }) => {
      const guessed = guess && { guessed: true };
      return { name: tool.name, kind, signature: sanitize(signature, 2000), ...guessed };
    }),
    resources: loads.flatMap(({ resources }) => resources.map(({ uri }) => uri)),
  };
}
