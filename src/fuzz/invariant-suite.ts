// A Foundry suite as a campaign: which of its functions are tests, and forge's world for them.
import type { AbiFunction } from "viem";
import { count } from "../decode/refusal.js";
import { parseBoolean, parseInteger } from "../decode/values.js";
import { CupelError } from "../errors.js";
import { FOUNDRY } from "../execution/cheatcodes/foundry.js";
import { readProfileKeys } from "../solidity/config/foundry-profile.js";
import type { Project } from "../solidity/project.js";
import type { Build, Contract } from "../solidity/types.js";
import { inert } from "../untrusted.js";
import type { Config } from "./config/config.js";
import { readSetting } from "./config/settings.js";

/** `stateless` tests take arguments and each call starts afresh; otherwise invariants are tested. */
export type Suite = { stateless: boolean; failOnRevert: boolean };

const [FORGE_RUNS, FORGE_DEPTH] = [256n, 500];
const INLINE_SETTING = /forge-config:\s*[\w-]+\.invariant\.fail[-_]on[-_]revert\s*=\s*true/;

function matching({ abi }: Contract, pattern: RegExp): AbiFunction[] {
  return abi.filter(
    (item): item is AbiFunction => item.type === "function" && pattern.test(item.name),
  );
}

export function invariantsOf(contract: Contract): AbiFunction[] {
  return matching(contract, /^(invariant|statefulFuzz)/);
}

export function statelessTestsOf(contract: Contract): AbiFunction[] {
  return matching(contract, /^test(?!Fail)/).filter(({ inputs }) => inputs.length > 0);
}

/** Whether `setUp` is to be run, as Echidna runs it for any contract that inherits forge-std's `Test`. */
export function isFoundryTest(contract: Contract): boolean {
  return matching(contract, /^IS_TEST$/).length > 0;
}

export function isSuite(contract: Contract): boolean {
  return (
    invariantsOf(contract).length > 0 ||
    statelessTestsOf(contract).some(
      ({ name }) => isFoundryTest(contract) || name.startsWith("testFuzz"),
    )
  );
}

function check(contract: Contract, { stateless }: Suite): string[] {
  const [invariants, tests] = [invariantsOf(contract), statelessTestsOf(contract)];
  if (invariants.length + tests.length === 0) {
    throw new CupelError(
      "NO_TESTS",
      `${inert(contract.name)} has no invariant_ function, and no test with arguments. Run plain tests with cupel test.`,
    );
  }
  const misshapen = invariants.find(({ inputs }) => inputs.length > 0);
  if (misshapen)
    throw new CupelError(
      "NO_TESTS",
      `The invariant ${inert(misshapen.name)} takes arguments. Remove them.`,
    );
  const warnings = [];
  if (stateless && invariants.length > 0)
    warnings.push("With a sequence length of 1, the invariants are not checked.");
  if (!stateless && tests.length > 0) {
    warnings.push(
      `This leaves out ${count(tests.length, "stateless test")}, which a sequence length of 1 runs.`,
    );
  }
  if (!stateless && matching(contract, /^afterInvariant$/).length > 0) {
    warnings.push("afterInvariant is not called, so what it asserts is not checked.");
  }
  return warnings;
}

/** What forge would use takes the place of each default. What the user has set stays. */
export async function prepareSuite(
  project: Project,
  { contract, sources = {} }: Build,
  given: Config,
): Promise<{ suite: Suite; config: Config; warnings: string[] }> {
  const { place } = await project.sources();
  const keys = await readProfileKeys(place.root, place.reach);
  const setting = <
    Key extends "seqLen" | "maxTimeDelay" | "maxBlockDelay" | "startTime" | "startBlock",
  >(
    key: Key,
    name: string,
    fallback: number,
  ): number => readSetting(key, keys.get(name) ?? fallback, `Foundry's ${name}`);

  const hasTests = statelessTestsOf(contract).length > 0;
  const stateless = invariantsOf(contract).length === 0 || (given.seqLen === 1 && hasTests);
  const depth = setting("seqLen", "invariant.depth", FORGE_DEPTH);
  const runs = parseInteger(keys.get("invariant.runs") ?? FORGE_RUNS, "Foundry's invariant.runs", {
    bits: 32,
  });
  const forge: Partial<Config> = {
    contractAddr: FOUNDRY.testContract,
    deployer: FOUNDRY.sender,
    psender: FOUNDRY.sender,
    balanceAddr: FOUNDRY.balance,
    testMaxGas: Number(FOUNDRY.gasLimit),
    propMaxGas: Number(FOUNDRY.gasLimit),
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

  const source = Object.values(sources).find(({ path }) => path === contract.path)?.content ?? "";
  const failOnRevert =
    INLINE_SETTING.test(source) ||
    parseBoolean(
      keys.get("invariant.fail_on_revert") ?? false,
      "Foundry's invariant.fail_on_revert",
    );
  const suite = { stateless, failOnRevert };
  return { suite, config, warnings: check(contract, suite) };
}
