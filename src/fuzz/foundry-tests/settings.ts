// How forge's settings have tests run.
import { CupelError } from "../../errors.js";
import { type Address, type Block, HARDFORKS, type Hardfork } from "../../evm/types.js";
import { FOUNDRY } from "../../execution/cheatcodes/foundry.js";
import type { Build } from "../../solidity/types.js";
import type { ForgeConfig } from "../config/forge.js";

/** What may differ from test to test. */
export type TestSettings = { runs: number; maxRejects: number; allowInternalExpectRevert: boolean };

export type WorldSettings = {
  hardfork: Hardfork;
  chainId: bigint;
  block: Block;
  gasLimit: bigint;
  sender: Address;
  balance: bigint;
};

const FORGE_RUNS = 256;
const FORGE_REJECTS = 65_536;
const MOST_GAS = 2n ** 62n;
const SEEDS = 2n ** 48n;

/** These hold for the whole project, whatever a comment says. */
const UNHEEDED_INLINE = ["evm_version", "gas_limit"];

function testSettings(forge: ForgeConfig): TestSettings {
  const runs = Number(forge.integer("fuzz.runs", 32) ?? FORGE_RUNS);
  if (runs === 0) {
    throw new CupelError("INVALID_CONFIG", "Foundry's fuzz.runs is 0. Give 1 or more.");
  }
  return {
    runs,
    maxRejects: Number(forge.integer("fuzz.max_test_rejects", 32) ?? FORGE_REJECTS),
    allowInternalExpectRevert: forge.flag("allow_internal_expect_revert"),
  };
}

/** The engine's oldest rules stand for any that are older still. */
function hardforkOf(evmVersion = "osaka"): Hardfork {
  const name = evmVersion.toLowerCase();
  const isOld = /^(homestead|tangerine|spurious|byzantium|constantinople|petersburg|istanbul)/;
  return HARDFORKS.find((fork) => fork === name) ?? (isOld.test(name) ? "berlin" : "osaka");
}

export function readSettings(
  forge: ForgeConfig,
  evmVersion: string | undefined,
  notes: Set<string>,
): { world: WorldSettings; seed: number | undefined } {
  for (const note of forge.unheeded()) notes.add(note);
  const asked = forge.integer("gas_limit") ?? FOUNDRY.gasLimit;
  const gasLimit = asked < MOST_GAS ? asked : MOST_GAS;
  const { block } = FOUNDRY;
  const seed = forge.integer("fuzz.seed", 256);
  return {
    world: {
      hardfork: hardforkOf(evmVersion),
      chainId: forge.integer("chain_id") ?? FOUNDRY.chainId,
      block: {
        ...block,
        number: forge.integer("block_number") ?? block.number,
        timestamp: forge.integer("block_timestamp") ?? block.timestamp,
        coinbase: forge.address("block_coinbase") ?? block.coinbase,
        baseFee: forge.integer("block_base_fee_per_gas") ?? block.baseFee,
        prevRandao: forge.integer("block_prevrandao", 256) ?? block.prevRandao,
        gasLimit: forge.integer("block_gas_limit") ?? gasLimit,
      },
      gasLimit,
      sender: forge.address("sender") ?? FOUNDRY.sender,
      balance: forge.integer("initial_balance", 256) ?? FOUNDRY.balance,
    },
    seed: seed === undefined ? undefined : Number(seed % SEEDS),
  };
}

/** The settings of a contract, and of each of its functions, with those of its file's comments. */
export function inlineSettings(
  build: Build,
  forge: ForgeConfig,
  notes: Set<string>,
): (test?: string) => TestSettings {
  const configOf = forge.within(build);
  return (test) => {
    const config = configOf(test);
    for (const note of config.unheeded(UNHEEDED_INLINE)) notes.add(note);
    return testSettings(config);
  };
}
