// How forge's settings have tests run.

import type { ForgeConfig } from "../fuzz/config/forge.js";
import { type ForgeEnvironment, getForgeEnvironment } from "../fuzz/config/forge-world.js";
import { CupelError } from "../primitives/errors.js";
import type { Build } from "../project/types.js";

/** What may differ from test to test. */
export type TestSettings = {
  runs: number;
  maxRejects: number;
  allowInternalExpectRevert: boolean;
  world: ForgeEnvironment;
  /** Why there can be no verdict under these settings. */
  refusal?: string;
};

const FORGE_RUNS = 256;
const FORGE_REJECTS = 65_536;
const SEEDS = 2n ** 48n;

function testSettings(forge: ForgeConfig, evmVersion: string | undefined): TestSettings {
  const runs = Number(forge.integer("fuzz.runs", 32) ?? FORGE_RUNS);
  if (runs === 0) {
    throw new CupelError("INVALID_CONFIG", "Foundry's fuzz.runs is 0. Give 1 or more.");
  }
  return {
    runs,
    maxRejects: Number(forge.integer("fuzz.max_test_rejects", 32) ?? FORGE_REJECTS),
    allowInternalExpectRevert: forge.flag("allow_internal_expect_revert"),
    world: getForgeEnvironment(forge, forge.inline("evm_version") ?? evmVersion),
  };
}

export function parseSeed(forge: ForgeConfig): number | undefined {
  const seed = forge.integer("fuzz.seed", 256);
  return seed === undefined ? undefined : Number(seed % SEEDS);
}

/** The settings of a contract, and of each of its functions, with those of its file's comments. */
export function inlineSettings(
  build: Build,
  forge: ForgeConfig,
  { isForked, evmVersion }: { isForked: boolean; evmVersion: string | undefined },
): (test?: string) => TestSettings {
  const getConfig = forge.within(build);
  return (test) => {
    const config = getConfig(test);
    return {
      ...testSettings(config, evmVersion),
      refusal: config.findUnsupported(isForked ? [] : ["eth_rpc_url"]),
    };
  };
}
