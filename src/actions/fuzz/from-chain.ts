// Starts a campaign from the server's chain: a copy of it, and the contracts that are known there.

import type { Abi } from "viem";
import { parseAddress } from "../../abi/values.js";
import type { Node } from "../../chain/node.js";
import { FOUNDRY } from "../../cheatcodes/foundry.js";
import type { CampaignOptions } from "../../fuzz/campaign/campaign.js";
import { type ChainContracts, NEEDS, type TargetChoice } from "../../fuzz/campaign/find-target.js";
import { CampaignFork } from "../../fuzz/fork/fork.js";
import { type Address, checksumAddress, type Hex, wordToAddress } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { Task } from "../../primitives/task.js";
import { formatSome } from "../../primitives/wording.js";
import { distinctItems } from "../../project/syntax/abi-items.js";
import type { Build, Contract } from "../../project/types.js";
import { type Layer, layersAt } from "../../session/recognise-code.js";
import type { Session } from "../../session/session.js";

/** `build` is of the code that has the last word, with all that can be called at the address. */
type Found = { address: Address; build: Build; layers: Layer[]; isForeign: boolean };

const MAX_LOOKED_UP = 200;
const MAX_NAMED = 12;
const ADDRESS = /\b0x[0-9a-fA-F]{40}\b/g;

/** For a contract of which only the ABI is known. */
function sourceless(name: string, abi: Abi, address: Address, code: Hex): Build {
  const bytecode = { links: {}, immutables: [] };
  const contract: Contract = {
    id: `${address}:${name}`,
    name,
    path: address,
    kind: "contract",
    abi,
    creation: { ...bytecode, object: "0x" },
    runtime: { ...bytecode, object: code },
    compiler: { version: "0.0.0" },
    origin: "artifact",
  };
  const declarations = abi.filter(({ type }) => type === "error" || type === "event");
  return { contract, contracts: [contract], declarations, notes: [] };
}

async function lookUp(
  session: Session,
  node: Node,
  address: Address,
  task: Task,
): Promise<Found | undefined> {
  const layers = await layersAt(session, node, address, { needs: NEEDS }, task);
  const last = layers.at(-1);
  if (!last) return undefined;
  if (last.build)
    return { address, build: last.build, layers, isForeign: last.verified !== undefined };
  const loaded = session.givenAbis().find((one) => one.address === address)?.contract;
  const abi = loaded?.abi ?? last.verified?.abi;
  const name = loaded?.contractName ?? last.verified?.name ?? "Contract";
  if (!abi) return undefined;
  const build = sourceless(name, distinctItems([...abi]), address, last.code);
  return { address, build, layers, isForeign: true };
}

function toList(found: Found[]): string {
  return formatSome(
    found,
    MAX_NAMED,
    ({ address, build }) => `${sanitize(build.contract.name, 80)} at ${checksumAddress(address)}`,
  );
}

/** The deployed contract that the user means, if it is one. */
function getSubject({ contract, source, path }: TargetChoice, found: Found[]): Found | undefined {
  if (contract === undefined || source !== undefined) return undefined;
  if (/^0x/i.test(contract)) {
    const address = parseAddress(contract, "contract");
    const subject = found.find((one) => one.address === address);
    if (subject) return subject;
    const message = `There is no contract at ${checksumAddress(address)} whose ABI is known. Give it one with load_contract_tools.`;
    throw new CupelError("UNKNOWN_CONTRACT", message);
  }
  const id = path === undefined ? contract : `${path}:${contract}`;
  const named = found.filter(({ build }) => [build.contract.name, build.contract.id].includes(id));
  if (named.length <= 1) return named[0];
  const message = `The chain has several: ${toList(named)}. Give an address as the contract.`;
  throw new CupelError("AMBIGUOUS_CONTRACT", message);
}

async function findContracts(
  session: Session,
  node: Node,
  fork: CampaignFork,
  choice: TargetChoice,
  notes: string[],
  task: Task,
): Promise<Found[]> {
  const written = `${choice.contract} ${choice.source}`.toLowerCase().match(ADDRESS) ?? [];
  const addresses = new Set([
    ...(written as Address[]),
    ...(await (await session.chains()).deployments.addresses(node, task)).values(),
    ...session.givenAbis().map(({ address }) => address),
    ...fork.contracts(),
  ]);
  addresses.delete(FOUNDRY.create2Factory.address);
  if (addresses.size > MAX_LOOKED_UP)
    notes.push(`Only ${MAX_LOOKED_UP} of the chain's ${addresses.size} contracts were looked up.`);
  const found: Found[] = [];
  for (const address of [...addresses].slice(0, MAX_LOOKED_UP)) {
    task.progress?.(`Looking up ${address}`);
    const one = await lookUp(session, node, address, task);
    if (one) found.push(one);
  }
  return found;
}

/** A harness that was replayed on the chain has the usual address, and the next must not. */
function freeAddress(fork: CampaignFork, usual: Address): Address {
  const taken = new Set(fork.contracts());
  let address = usual;
  while (taken.has(address)) address = wordToAddress(BigInt(address) + 1n);
  return address;
}

export async function onServersChain(
  session: Session,
  options: CampaignOptions,
  task: Task,
): Promise<CampaignOptions> {
  const { project, choice } = options;
  const [config, notes] = [{ ...options.config }, [...options.notes]];
  if (config.rpcUrl !== undefined) {
    const message =
      "fromChain starts from the server's chain, and rpcUrl names another. Leave one out.";
    throw new CupelError("INVALID_ARGUMENT", message);
  }
  const node = await session.node(undefined, task);
  const fork = await node.exclusively(() =>
    CampaignFork.of(node, config.rpcBlock, project.root, task),
  );
  if (!fork.isFixed)
    notes.push(
      "This node's state cannot be copied. It is read as it is needed, so leave the chain alone until the campaign ends.",
    );

  const found = await findContracts(session, node, fork, choice, notes, task);
  const behind = new Set(found.flatMap(({ layers }) => layers.slice(1).map((one) => one.address)));
  const callable = found.filter(
    ({ address, build }) => !behind.has(address) && build.contract.kind !== "library",
  );
  const subject = getSubject(choice, callable);
  const others = callable.filter((one) => one !== subject);
  const layers = found.flatMap((one) =>
    others.includes(one) || one === subject ? one.layers.slice(0, -1) : one.layers,
  );
  const chain: ChainContracts = {
    onChain: [
      ...others.map(({ address, build }) => ({ address, build })),
      ...layers.flatMap(({ build }) => (build ? { address: undefined, build } : [])),
    ],
    foreign: found.flatMap(({ isForeign, build }) => (isForeign ? build.contract.id : [])),
    subject: subject?.build,
  };

  if (!config.chosen.includes("allContracts")) config.allContracts = true;
  const isSet = config.chosen.includes("contractAddr");
  const place =
    subject?.address ?? (isSet ? config.contractAddr : freeAddress(fork, config.contractAddr));
  // Unless it is pinned, a Foundry suite goes to forge's address, where a kept setUp may be.
  if (subject || fork.contracts().includes(FOUNDRY.testContract))
    config.chosen = [...config.chosen, "contractAddr"];
  config.contractAddr = place;
  if (subject) notes.push(`Testing ${toList([subject])}, as it is deployed.`);
  if (config.allContracts && others.length > 0)
    notes.push(`Also calling ${toList(others)}, unless allContracts is false.`);
  return { ...options, config, notes, fork, choice: { ...choice, chain } };
}
