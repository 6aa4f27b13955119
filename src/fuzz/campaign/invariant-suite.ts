// A Foundry suite as a campaign: which of its functions are tests, and forge's world for them.

import type { AbiFunction } from "viem";
import { FOUNDRY } from "../../cheatcodes/foundry.js";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import { count } from "../../primitives/wording.js";
import type { Project } from "../../project/project.js";
import type { Build, Contract } from "../../project/types.js";
import type { FuzzConfig } from "../config/config.js";
import { ForgeConfig } from "../config/forge.js";
import { type ForgeEnvironment, getForgeEnvironment } from "../config/forge-world.js";
import { readSetting } from "../config/settings.js";
import { parseBuildOverrides } from "../config/solc-args.js";

/** `stateless` tests take arguments and each call starts afresh; otherwise invariants are tested. */
export type Suite = { stateless: boolean; failOnRevert: boolean; world: ForgeEnvironment };

type Counted = "seqLen" | "maxTimeDelay" | "maxBlockDelay" | "startTime" | "startBlock";

const FORGE_RUNS = 256n;
const FORGE_DEPTH = 500;

/** `cupel test` heeds these, and a campaign does not. */
const UNHEEDED = ["sender", "invariant.call_override"];
const UNHEEDED_INLINE = ["invariant.depth", "invariant.runs", "evm_version", "gas_limit"];

export const INVARIANT = /^(invariant|statefulFuzz)/;

function matching({ abi }: Contract, pattern: RegExp): AbiFunction[] {
  return abi.filter(
    (item): item is AbiFunction => item.type === "function" && pattern.test(item.name),
  );
}

export function listInvariants(contract: Contract): AbiFunction[] {
  return matching(contract, INVARIANT);
}

/** The hook that forge calls once a sequence has reached its full length. */
export function findAfterInvariant(contract: Contract): AbiFunction[] {
  return matching(contract, /^afterInvariant$/).filter(({ inputs }) => inputs.length === 0);
}

export function listStatelessTests(contract: Contract): AbiFunction[] {
  return matching(contract, /^test(?!Fail)/).filter(({ inputs }) => inputs.length > 0);
}

/** Whether `setUp` is to be run, as Echidna runs it for any contract that inherits forge-std's `Test`. */
export function isFoundryTest(contract: Contract): boolean {
  return matching(contract, /^IS_TEST$/).length > 0;
}

export function isSuite(contract: Contract): boolean {
  return (
    listInvariants(contract).length > 0 ||
    listStatelessTests(contract).some(
      ({ name }) => isFoundryTest(contract) || name.startsWith("testFuzz"),
    )
  );
}

function check(contract: Contract, { stateless }: Suite): string[] {
  const [invariants, tests] = [listInvariants(contract), listStatelessTests(contract)];
  if (invariants.length + tests.length === 0) {
    throw new CupelError(
      "NO_TESTS",
      `${sanitize(contract.name)} has no invariant_ function, and no test with arguments. Run plain tests with cupel test.`,
    );
  }
  const misshapen = invariants.find(({ inputs }) => inputs.length > 0);
  if (misshapen)
    throw new CupelError(
      "NO_TESTS",
      `The invariant ${sanitize(misshapen.name)} takes arguments. Remove them.`,
    );
  const warnings = [];
  if (stateless && invariants.length > 0)
    warnings.push("With a sequence length of 1, the invariants are not checked.");
  if (!stateless && tests.length > 0) {
    warnings.push(
      `This leaves out ${count(tests.length, "stateless test")}, which a sequence length of 1 runs.`,
    );
  }
  return warnings;
}

/** What forge would use takes the place of each default. What the user has set stays. */
export async function prepareSuite(
  project: Project,
  build: Build,
  given: FuzzConfig,
): Promise<{ suite: Suite; config: FuzzConfig; warnings: string[] }> {
  const { contract } = build;
  const tree = await project.sources();
  const profile = await ForgeConfig.read(tree.place);
  const { evmVersion } = { ...tree.config.settings, ...parseBuildOverrides(given)?.settings };
  const world = getForgeEnvironment(profile, evmVersion);
  // Projects lift the limit for their setUp, and a call that loops would then never end.
  const gas = Math.min(Number(world.gasLimit), Number(FOUNDRY.gasLimit));
  const setting = (key: Counted, name: string, fallback: number): number =>
    profile.value(name, (input, label) => readSetting(key, input, label)) ?? fallback;

  const hasTests = listStatelessTests(contract).length > 0;
  const stateless = listInvariants(contract).length === 0 || (given.seqLen === 1 && hasTests);
  const depth = setting("seqLen", "invariant.depth", FORGE_DEPTH);
  const runs = profile.integer("invariant.runs", 32) ?? FORGE_RUNS;
  const forge: Partial<FuzzConfig> = {
    contractAddr: FOUNDRY.testContract,
    deployer: FOUNDRY.sender,
    psender: FOUNDRY.sender,
    balanceAddr: world.balance,
    testMaxGas: gas,
    propMaxGas: gas,
    hardfork: world.hardfork,
    seqLen: depth,
    testLimit: Math.max(given.testLimit, stateless ? 0 : Number(runs) * depth),
    maxTimeDelay: stateless ? 0 : setting("maxTimeDelay", "invariant.max_time_delay", 0),
    maxBlockDelay: stateless ? 0 : setting("maxBlockDelay", "invariant.max_block_delay", 0),
    ...(given.rpcUrl === undefined && {
      startTime: setting("startTime", "block_timestamp", 1),
      startBlock: setting("startBlock", "block_number", 1),
    }),
  };
  const defaults = Object.entries(forge).filter(([key]) => !given.chosen.includes(key));
  const config = { ...given, ...Object.fromEntries(defaults), ...(stateless && { seqLen: 1 }) };

  // All invariants are checked in the same sequences, so one that forbids reverts does for all.
  const getConfig = profile.within(build);
  const commented = listInvariants(contract).map(({ name }) => getConfig(name));
  const failOnRevert = commented.some((one) => one.flag("invariant.fail_on_revert"));
  const suite = { stateless, failOnRevert, world };
  const unheeded = new Set([
    ...profile.unheeded(UNHEEDED),
    ...[getConfig(), ...commented].flatMap((one) => one.unheeded(UNHEEDED_INLINE)),
  ]);
  return { suite, config, warnings: [...check(contract, suite), ...unheeded] };
}
