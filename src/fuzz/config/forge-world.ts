// The chain that forge's settings describe, for tests and for campaigns alike.

import { type FileAccess, parseFileAccess } from "../../cheatcodes/data/file-access.js";
import { FOUNDRY } from "../../cheatcodes/foundry.js";
import type { Evm } from "../../evm/evm.js";
import { type Block, HARDFORKS, type Hardfork, isHardforkAtLeast } from "../../evm/types.js";
import { type Address, hexToBytes } from "../../primitives/bytes.js";
import type { ForgeConfig } from "./forge.js";

export type ForgeEnvironment = {
  hardfork: Hardfork;
  chainId: bigint;
  block: Block;
  gasLimit: bigint;
  gasPrice: bigint | undefined;
  sender: Address;
  balance: bigint;
  files: FileAccess;
};

const MAX_GAS = 2n ** 62n;

/** The engine's oldest rules stand for any that are older still. */
function getHardfork(evmVersion = "osaka"): Hardfork {
  const name = evmVersion.toLowerCase();
  const isOld = /^(homestead|tangerine|spurious|byzantium|constantinople|petersburg|istanbul)/;
  return HARDFORKS.find((fork) => fork === name) ?? (isOld.test(name) ? "berlin" : "osaka");
}

export function getForgeEnvironment(
  forge: ForgeConfig,
  evmVersion: string | undefined,
): ForgeEnvironment {
  const asked = forge.integer("gas_limit") ?? FOUNDRY.gasLimit;
  const gasLimit = asked < MAX_GAS ? asked : MAX_GAS;
  const { block } = FOUNDRY;
  const hardfork = getHardfork(evmVersion);
  const isMerged = isHardforkAtLeast(hardfork, "paris");
  return {
    hardfork,
    chainId: forge.integer("chain_id") ?? FOUNDRY.chainId,
    block: {
      ...block,
      number: forge.integer("block_number") ?? block.number,
      timestamp: forge.integer("block_timestamp") ?? block.timestamp,
      coinbase: forge.address("block_coinbase") ?? block.coinbase,
      baseFee: forge.integer("block_base_fee_per_gas") ?? block.baseFee,
      prevRandao:
        forge.integer(isMerged ? "block_prevrandao" : "block_difficulty", 256) ?? block.prevRandao,
      gasLimit: forge.integer("block_gas_limit") ?? gasLimit,
    },
    gasLimit,
    gasPrice: forge.integer("gas_price") || undefined,
    sender: forge.address("sender") ?? FOUNDRY.sender,
    balance: forge.integer("initial_balance", 256) ?? FOUNDRY.balance,
    files: parseFileAccess(
      forge.root,
      forge.value("fs_permissions", (value) => value),
    ),
  };
}

/** What is there before forge deploys anything. */
export function applyForgeEnvironment(evm: Evm, { block }: Pick<ForgeEnvironment, "block">): void {
  const { address, code } = FOUNDRY.create2Factory;
  evm.setBlock(block);
  evm.setAccount(address, { nonce: 1n, code: hexToBytes(code) });
}
