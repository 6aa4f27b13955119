import { parseArguments } from "../../abi/arguments.js";
import { encodeValues } from "../../abi/encode.js";
import { optionalAddress, optionalInteger, parseAddress } from "../../abi/values.js";
import type { Node } from "../../chain/node.js";
import { deployWithLibraries } from "../../chain/transactions/deploy.js";
import { senderOn } from "../../chain/transactions/sender.js";
import { type Address, checksumAddress, type Hex } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { didYouMean } from "../../primitives/nearest.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { Task } from "../../primitives/task.js";
import { getConstructor } from "../../project/bytecode/constructor.js";
import { listLibraries } from "../../project/bytecode/link.js";
import type { Build, Contract } from "../../project/types.js";
import type {
  DeployContractAction,
  DeployContractInput,
} from "../../schemas/chain/deploy-contract.js";
import { buildNamed } from "../../session/recognise-code.js";
import type { Session } from "../../session/session.js";
import { describeMined, rethrowWithReason, senderNotes } from "./mined.js";

/** Deploys a contract of the project or of inline source, after the libraries that it links. */
export const compileAndDeploy: DeployContractAction = async (session, input, task) => {
  const from = optionalAddress(input.from, "from");
  const value = optionalInteger(input.value, "value");
  const gasLimit = optionalInteger(input.gasLimit, "gasLimit", 64);
  const node = await session.node(input.rpc, task);
  const { allowBroadcast } = session.options;
  const sender = await senderOn(node, { from, privateKey: input.privateKey, allowBroadcast }, task);

  const build = await buildToDeploy(session, input, task);
  const { abi, id } = build.contract;
  const args = constructorArguments(build.contract, input.args, value);
  const libraries = await givenLibraries(node, build, input.libraries ?? {}, task);
  const site = { node, sender, deployments: (await session.chains()).deployments };
  const deployment = { build, args, value, gasLimit, libraries };
  const deployed = await deployWithLibraries(site, deployment, task).catch((error) =>
    rethrowWithReason(session, error, abi, task),
  );

  const notes = [...build.notes, ...deployed.notes, ...senderNotes(node, input)];
  const { contractAddress } = deployed.sent.receipt;
  const linked = deployed.libraries.map((library) => ({
    ...library,
    contract: sanitize(library.contract.id),
    address: checksumAddress(library.address),
  }));
  return {
    contract: sanitize(id),
    ...(contractAddress && { address: checksumAddress(contractAddress) }),
    ...(linked.length > 0 && { libraries: linked }),
    ...(await describeMined(session, node, deployed.sent, { abi, notes }, task)),
  };
};

async function buildToDeploy(
  session: Session,
  { contract, source }: DeployContractInput,
  task: Task,
): Promise<Build> {
  if (source === undefined) {
    if (contract) return buildNamed(session, contract, { bytecode: true }, task);
    const message = "Give contract, a name from list_contracts, or source, Solidity to compile.";
    throw new CupelError("INVALID_ARGUMENT", message);
  }
  // Nothing on disk could give the layout or the lines of this code later.
  const needs = { bytecode: true, storageLayout: true, sourceMaps: true };
  const builds = await (await session.project()).buildSource(source, needs, task);
  const abiRegistry = await session.abiRegistry();
  for (const build of builds) abiRegistry.learn(build);
  return chooseBuild(builds, contract);
}

function chooseBuild(builds: Build[], wanted: string | undefined): Build {
  const names = (among: Build[]): string[] =>
    among.map((build) => sanitize(build.contract.name, 120));
  if (wanted) {
    const name = wanted.slice(wanted.lastIndexOf(":") + 1).trim();
    const named = builds.find((build) => build.contract.name === name);
    if (named) return named;
    const hint =
      didYouMean(name, names(builds)) || " For a contract of the project, leave source out.";
    throw new CupelError("UNKNOWN_CONTRACT", `source declares no ${sanitize(name, 120)}.${hint}`);
  }
  const contracts = builds.filter((build) => build.contract.kind === "contract");
  const [only, ...others] = contracts.length > 0 ? contracts : builds;
  if (!only)
    throw new CupelError("UNKNOWN_CONTRACT", "source declares no contract. Write one in it.");
  if (others.length === 0) return only;
  const candidates = sanitize(names([only, ...others]).join(", "), 1000);
  throw new CupelError(
    "AMBIGUOUS_CONTRACT",
    `source declares ${candidates}. Name one as contract.`,
  );
}

/** Checks all that can be checked before a library is deployed. */
function constructorArguments(
  contract: Contract,
  args: unknown[] | undefined,
  value: bigint | undefined,
): Hex {
  const name = sanitize(contract.name, 120);
  const { inputs, isPayable } = getConstructor(contract);
  if (value && !isPayable) {
    const message = `The constructor of ${name} is not payable. Leave value out, and give it ether with set_state.`;
    throw new CupelError("INVALID_ARGUMENT", message);
  }
  return encodeValues(inputs, parseArguments(inputs, args, `The constructor of ${name}`));
}

async function givenLibraries(
  node: Node,
  build: Build,
  given: Record<string, string>,
  task: Task,
): Promise<Record<string, Address>> {
  const linked = listLibraries(build);
  const addresses: Record<string, Address> = {};
  for (const [key, text] of Object.entries(given)) {
    const label = `libraries.${sanitize(key, 120)}`;
    const [library, rival] = linked.filter(({ id, name }) => key === id || key === name);
    if (!library || rival) {
      const ids = sanitize(linked.map(({ id }) => id).join(", "), 1000) || "none";
      const message = `${label} must name one of the libraries that the contract links: ${ids}.`;
      throw new CupelError("INVALID_ARGUMENT", message);
    }
    const address = parseAddress(text, label);
    if ((await node.bytes("eth_getCode", [address, "latest"], task)) === "0x") {
      const message = `${label} is ${checksumAddress(address)}, which has no code. Leave it out to have it deployed.`;
      throw new CupelError("INVALID_ARGUMENT", message);
    }
    addresses[library.id] = address;
  }
  return addresses;
}
