import { listFunctions } from "../../abi/functions.js";
import type { Address } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { didYouMean } from "../../primitives/nearest.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { Task } from "../../primitives/task.js";
import { formatSome } from "../../primitives/wording.js";
import { getConstructor } from "../../project/bytecode/constructor.js";
import { isVersionAtLeast } from "../../project/compiler/versions.js";
import type { Project } from "../../project/project.js";
import { checkSyntax } from "../../project/sources/check-syntax.js";
import type { Build, Contract } from "../../project/types.js";
import { type FuzzConfig, type TestMode, ZERO_ARGUMENTS } from "../config/config.js";
import { isSuite, listInvariants, prepareSuite } from "./invariant-suite.js";
import type { Target } from "./target.js";
import { hasPrefix, hiddenProperties, isMixed, listProperties } from "./test-plan.js";

/** Which contract: by name, within a file, or within inline source. */
export type TargetChoice = {
  contract?: string | undefined;
  path?: string | undefined;
  source?: string | undefined;
  chain?: ChainContracts | undefined;
};

/** What is known to be on the chain that a campaign starts from. */
export type ChainContracts = {
  /** Code that only runs behind a proxy, and a proxy's own, has no address. */
  onChain: { address: Address | undefined; build: Build }[];
  /** The ids of those whose source is not the project's. */
  foreign: string[];
  /** The deployed contract that is tested, if no harness is. */
  subject: Build | undefined;
};

export const NEEDS = { bytecode: true, sourceMaps: true };
const MAX_NAMED = 20;

function named(contracts: Contract[]): string {
  const hasTwin = (one: Contract): boolean =>
    contracts.some((other) => other !== one && other.name === one.name);
  return formatSome(contracts, MAX_NAMED, (one) => sanitize(hasTwin(one) ? one.id : one.name, 200));
}

function hasProperties({ abi }: Contract, config: FuzzConfig): boolean {
  return listFunctions(abi).some(({ name }) => hasPrefix(name, config));
}

/** The one contract that could be meant, when none was named. */
function onlyCandidate(builds: Build[], config: FuzzConfig): Build {
  const deployable = builds.filter(({ contract }) => contract.kind === "contract");
  const withProperties = deployable.filter(
    ({ contract }) => hasProperties(contract, config) || isSuite(contract),
  );
  const candidates = withProperties.length > 0 ? withProperties : deployable;
  if (candidates.length === 1) return candidates[0] as Build;
  if (candidates.length === 0) {
    throw new CupelError(
      "NO_TESTS",
      "There is no contract here that can be deployed. Check the path.",
    );
  }
  const what = withProperties.length > 0 ? "have properties" : "could be fuzzed";
  const list = named(candidates.map(({ contract }) => contract));
  throw new CupelError(
    "AMBIGUOUS_CONTRACT",
    `Several contracts ${what}: ${list}. Name one as the contract.`,
  );
}

/** The files that declare contracts. No other may hide a harness by being unreadable or broken. */
async function filesWithContracts(project: Project, task: Task): Promise<string[]> {
  const tree = await project.sources();
  const own = await tree.own();
  const unread = tree.unread().find(({ kind }) => kind === "file");
  if (unread) {
    const message = `The contract to fuzz may be in a file that was left out: ${unread.message} Or name the contract.`;
    throw new CupelError("COMPILE_ERROR", message);
  }
  const sound = own.filter(({ text }) => text.contracts.length > 0);
  await checkSyntax(project, tree, { doubtful: own, sound }, task);
  return sound.map(({ name }) => name);
}

async function findCandidates(
  project: Project,
  { path, source }: TargetChoice,
  task: Task,
): Promise<Build[]> {
  if (source !== undefined) return project.buildSource(source, NEEDS, task);
  const files = path === undefined ? await filesWithContracts(project, task) : [path];
  const builds: Build[] = [];
  // Only the ABIs are needed to choose, and they cost far less than code.
  for (const file of files) {
    builds.push(...(await project.buildFile(file, {}, task)));
  }
  return builds;
}

async function chooseBuild(
  project: Project,
  choice: TargetChoice,
  config: FuzzConfig,
  task: Task,
): Promise<Build> {
  const { contract, path, source } = choice;
  if (contract !== undefined && source === undefined) {
    const id = path === undefined || contract.includes(":") ? contract : `${path}:${contract}`;
    return project.build(id, NEEDS, task);
  }
  const builds = await findCandidates(project, choice, task);
  if (contract === undefined) {
    const only = onlyCandidate(builds, config).contract;
    const build = await project.build(only.id, NEEDS, task);
    const why = hasProperties(only, config) || isSuite(only) ? "has properties" : "can be deployed";
    return {
      ...build,
      notes: [...build.notes, `Fuzzing ${sanitize(only.name)}, the only contract that ${why}.`],
    };
  }
  const build = builds.find((candidate) => candidate.contract.name === contract);
  if (build) return build;
  const contracts = builds.map((candidate) => candidate.contract);
  const hint =
    didYouMean(
      contract,
      contracts.map(({ name }) => name),
    ) || ` It has: ${named(contracts)}.`;
  throw new CupelError(
    "UNKNOWN_CONTRACT",
    `The source has no contract ${sanitize(contract)}.${hint}`,
  );
}

export function checkDeployable(contract: Contract, value: bigint, config?: FuzzConfig): void {
  const { inputs, isPayable } = getConstructor(contract);
  const refusal = (cause: string): CupelError =>
    new CupelError("NOT_DEPLOYABLE", `${sanitize(contract.name)} ${cause}`);
  if (inputs.length > 0 && !config?.constructorArgs.has(contract.name)) {
    throw refusal(
      "takes constructor arguments. Write a harness that inherits from it and passes them, or set constructorArgs.",
    );
  }
  if (value > 0n && !isPayable) {
    throw refusal(
      `cannot be given balanceContract (${value} wei): its constructor is not payable. Make it payable, or remove the setting.`,
    );
  }
}

function checkTests(build: Build, mode: TestMode, config: FuzzConfig): string[] {
  const { contract } = build;
  const properties = listProperties(contract, mode, config);
  const prefixes = sanitize(config.prefix.join(" or "));
  const { version } = contract.compiler;
  // A deployed contract of which only the ABI is known has no sources, and no known compiler.
  if (mode === "overflow" && build.sources && !isVersionAtLeast(version, "0.8.0")) {
    const message = `Code from solc ${sanitize(version)} wraps around without a sign, so the mode overflow could only pass. Write a property, or asserts for the mode assertion.`;
    throw new CupelError("NO_TESTS", message);
  }
  if (mode !== "property" && mode !== "optimization") {
    const unchecked = `Functions that start with ${prefixes} are not checked in ${mode} mode.`;
    return hasProperties(contract, config) ? [unchecked] : [];
  }
  const hidden = hiddenProperties(build, config).map(
    (name) =>
      `${sanitize(name)} is not public, so it cannot be checked. Make it public or external.`,
  );
  if (properties.length > 0 || isMixed(config)) return hidden;
  const advice = hidden[0] ?? "Add one, or check its asserts with the test mode assertion.";
  throw new CupelError(
    "NO_TESTS",
    `${sanitize(contract.name)} has no public function that starts with ${prefixes}. ${advice}`,
  );
}

export async function prepareTarget(
  project: Project,
  choice: TargetChoice,
  given: FuzzConfig,
  task: Task,
): Promise<{ target: Target; warnings: string[] }> {
  const subject = choice.chain?.subject;
  const build = subject ?? (await chooseBuild(project, choice, given, task));
  const { contract } = build;
  if (!subject) checkDeployable(contract, given.balanceContract, given);
  const isFoundry = isSuite(contract) && !hasProperties(contract, given) && !isMixed(given);
  const mode = given.testMode ?? (isFoundry ? "foundry" : "property");
  const foundry = mode === "foundry" ? await prepareSuite(project, build, given) : undefined;
  const config = foundry?.config ?? given;
  const warnings = [...checkTests(build, mode, config), ...(foundry?.warnings ?? [])];
  if (!foundry && listInvariants(contract).some(({ name }) => !hasPrefix(name, config))) {
    warnings.push(`Foundry's invariants are not checked in ${mode} mode, but in the mode foundry.`);
  }

  const deployments: Target["deployments"] = [];
  const libraries = config.solcLibs.map((name) => [undefined, name] as const);
  const listed = [...libraries, ...config.deployContracts];
  const names = listed.map(([, name]) => name);
  for (const [index, build] of (await project.buildEach(names, NEEDS, task)).entries()) {
    const takesArguments = getConstructor(build.contract).inputs.length > 0;
    const args = takesArguments ? ZERO_ARGUMENTS : "0x";
    deployments.push({ address: listed[index]?.[0], build, args });
  }
  return {
    target: {
      build,
      mode,
      config,
      deployments,
      ...(foundry && { suite: foundry.suite }),
    },
    warnings,
  };
}
