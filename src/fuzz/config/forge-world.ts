// The chain that forge's settings describe, for tests and for campaigns alike.

import { FOUNDRY } from "../../cheatcodes/foundry.js";
import type { Evm } from "../../evm/evm.js";
import { type Block, HARDFORKS, type Hardfork, isAtLeast } from "../../evm/types.js";
import { type Address, hexToBytes } from "../../primitives/bytes.js";
import type { ForgeConfig } from "./forge.js";

export type ForgeWorld = {
  hardfork: Hardfork;
  chainId: bigint;
  block: Block;
  gasLimit: bigint;
  sender: Address;
  balance: bigint;
};

const MAX_GAS = 2n ** 62n;

/** The engine's oldest rules stand for any that are older still. */
function hardforkOf(evmVersion = "osaka"): Hardfork {
  const name = evmVersion.toLowerCase();
  const isOld = /^(homestead|tangerine|spurious|byzantium|constantinople|petersburg|istanbul)/;
  return HARDFORKS.find((fork) => fork === name) ?? (isOld.test(name) ? "berlin" : "osaka");
}

export function worldOf(forge: ForgeConfig, evmVersion: string | undefined): ForgeWorld {
  const asked = forge.integer("gas_limit") ?? FOUNDRY.gasLimit;
  const gasLimit = asked < MAX_GAS ? asked : MAX_GAS;
  const { block } = FOUNDRY;
  const hardfork = hardforkOf(evmVersion);
  const isMerged = isAtLeast(hardfork, "paris");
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
    sender: forge.address("sender") ?? FOUNDRY.sender,
    balance: forge.integer("initial_balance", 256) ?? FOUNDRY.balance,
  };
}

/** What is there before forge deploys anything. */
export function setUpWorld(evm: Evm, { block }: Pick<ForgeWorld, "block">): void {
  const { address, code } = FOUNDRY.create2Factory;
  evm.setBlock(block);
  evm.setAccount(address, { nonce: 1n, code: hexToBytes(code) });
}
