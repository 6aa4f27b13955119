// Prepares a campaign as Medusa has them: several target contracts with constructor arguments and
// balances, whose properties, assertions and optimization targets are tested together.

import { type AbiType, getFieldKeys, parseAbiFields } from "../../abi/abi-type.js";
import { parseFields, parseValue } from "../../abi/arguments.js";
import { encodeValues } from "../../abi/encode.js";
import { parseAddress } from "../../abi/values.js";
import { artifactsNamedIn } from "../../cheatcodes/artifacts.js";
import type { Address, Hex } from "../../primitives/bytes.js";
import { computeCreateAddress } from "../../primitives/create-address.js";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { Task } from "../../primitives/task.js";
import type { Project } from "../../project/project.js";
import type { Contract } from "../../project/types.js";
import { DEFAULTS, type FuzzConfig } from "../config/config.js";
import { parseBuildOverrides } from "../config/solc-args.js";
import { checkDeployable, NEEDS, prepareTarget, type TargetChoice } from "./find-target.js";
import { checkTests } from "./plan-tests.js";
import type { Target } from "./target.js";

/** With `prepared`, the caller has planned the campaign itself. */
export type CampaignChoice = TargetChoice & { prepared?: Target };

/** `project` has the build settings of the config. */
type Prepared = { project: Project; target: Target; warnings: string[] };
type PlannedDeployment = { name: string; address: Address; value: bigint };

const REFERENCE = "DeployedContract:";

/** Medusa also takes short addresses, references to earlier contracts, and bytes without `0x`. */
function normalize(type: AbiType, input: unknown, deployed: Map<string, Address>): unknown {
  const inner = (part: AbiType | undefined, value: unknown): unknown =>
    part ? normalize(part, value, deployed) : value;
  if (type.kind === "array" && Array.isArray(input))
    return input.map((item) => inner(type.element, item));
  if (type.kind === "tuple") {
    const fields = parseFields(getFieldKeys(type.fields), input, "constructorArgs");
    return fields.map((field, index) => inner(type.fields[index]?.type, field));
  }
  if (typeof input !== "string") return input;
  if (type.kind === "bytes" || type.kind === "fixedBytes") return input.replace(/^(0x)?/, "0x");
  if (type.kind !== "address") return input;
  if (!input.startsWith(REFERENCE)) return parseAddress(input, "constructorArgs", { short: true });
  const address = deployed.get(input.slice(REFERENCE.length));
  if (address) return address;
  const message = `constructorArgs has ${sanitize(input)}, but that is not deployed by then. List it earlier in targetContracts.`;
  throw new CupelError("INVALID_CONFIG", message);
}

function getArguments(
  { name, abi }: Contract,
  config: FuzzConfig,
  deployed: Map<string, Address>,
): Hex {
  const params = abi.find((item) => item.type === "constructor")?.inputs ?? [];
  if (params.length === 0 || !config.constructorArgs.has(name)) return "0x";
  const fields = parseAbiFields(params);
  const label = `constructorArgs.${sanitize(name)}`;
  const inputs = parseFields(getFieldKeys(fields), config.constructorArgs.get(name), label);
  const values = fields.map(({ name, type }, index) =>
    parseValue(type, normalize(type, inputs[index], deployed), `${label}.${sanitize(name)}`),
  );
  return encodeValues(params, values);
}

/** The target contracts in order, each where the deployer's next creation would put it. */
function planTargetContracts(config: FuzzConfig, { contract }: TargetChoice): PlannedDeployment[] {
  const { targetContracts, targetContractsBalances, deployer, deployContracts } = config;
  if (targetContracts.length === 0) return [];
  return (contract === undefined ? targetContracts : [contract]).map((name, index) => {
    const nonce = BigInt(deployContracts.length + index);
    const address = config.targetAddresses.get(name) ?? computeCreateAddress(deployer, nonce);
    return { name, address, value: targetContractsBalances[targetContracts.indexOf(name)] ?? 0n };
  });
}

export async function planDeployments(
  opened: Project,
  choice: CampaignChoice,
  given: FuzzConfig,
  task: Task,
): Promise<Prepared> {
  if (choice.prepared) return { project: opened, target: choice.prepared, warnings: [] };
  const overrides = parseBuildOverrides(given);
  const project = overrides ? opened.overridden(overrides) : opened;
  const planned = planTargetContracts(given, choice);
  // The last is the main contract, since that is deployed after the others.
  const last = planned.pop();
  const config = { ...given };
  if (last && config.contractAddr === DEFAULTS.contractAddr) config.contractAddr = last.address;
  config.balanceContract ||= last?.value ?? 0n;
  const chosen = last ? { ...choice, contract: last.name } : choice;
  const target = await prepareTarget(project, chosen, config, task);

  const deployed = new Map(config.deployContracts.map(([address, name]) => [name, address]));
  const deployments = [...target.deployments];
  for (const { name, address, value } of planned) {
    const build = await project.build(name, NEEDS, task);
    checkDeployable(build.contract, value, config);
    const args = getArguments(build.contract, config, deployed);
    deployments.push({ address, build, value, args, isTested: true });
    deployed.set(build.contract.name, address);
  }
  const args = getArguments(target.build.contract, config, deployed);
  const artifacts = await artifactsNamedIn(target.build, project, task);
  const { chain } = choice;
  for (const existing of chain?.onChain ?? []) deployments.push({ ...existing, isOnChain: true });
  const fromChain = chain && { inPlace: chain.subject !== undefined, foreign: chain.foreign };
  return { project, ...checkTests({ ...target, deployments, args, artifacts, fromChain }) };
}
