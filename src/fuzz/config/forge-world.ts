// The chain that forge's settings describe, for tests and for campaigns alike.

import { parseAddress, parseBoolean, parseInteger } from "../../abi/values.js";
import { CHAINS } from "../../cheatcodes/data/chain-names.js";
import { type FileAccess, parseFileAccess } from "../../cheatcodes/data/file-access.js";
import { FOUNDRY } from "../../cheatcodes/foundry.js";
import type { CheatSettings } from "../../cheatcodes/settings.js";
import type { Evm } from "../../evm/evm.js";
import {
  BEFORE_BERLIN,
  type Block,
  HARDFORKS,
  type Hardfork,
  isHardforkAtLeast,
} from "../../evm/types.js";
import { MAX_TRANSACTION_GAS } from "../../evm/validate-transaction.js";
import { type Address, hexToBytes } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { isRecord } from "../../primitives/json.js";
import { sanitize } from "../../primitives/sanitize.js";
import { UNLIMITED_CODE } from "../../state/pinned-block.js";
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
  maxCodeSize: number | undefined;
  cheats: CheatSettings;
};

const MAX_GAS = 2n ** 62n;

/** The engine's oldest rules stand for any that are older still. */
function getHardfork(evmVersion = "osaka"): Hardfork {
  const name = evmVersion.toLowerCase();
  return HARDFORKS.find((fork) => fork === name) ?? (BEFORE_BERLIN.test(name) ? "berlin" : "osaka");
}

function parseChain(input: unknown, label: string): bigint {
  const isName = typeof input === "string" && /^[a-z]/i.test(input);
  if (!isName) return parseInteger(input, label, { bits: 64 });
  const name = input.toLowerCase().replaceAll("_", "-");
  const [id] = CHAINS.find((names) => names.includes(name)) ?? [];
  if (id !== undefined) return BigInt(id);
  const message = `${label} is "${sanitize(input, 80)}", which is no chain that Foundry knows. Give the chain's id.`;
  throw new CupelError("INVALID_CONFIG", message);
}

/** `chain` is another name of `chain_id`. */
function readChainId(forge: ForgeConfig): bigint | undefined {
  const [id, other] = [forge.value("chain_id", parseChain), forge.value("chain", parseChain)];
  if (id === undefined || other === undefined || id === other) return id ?? other;
  const message = `Foundry's chain_id is ${id}, and its chain is ${other}. They are one setting: keep one of them.`;
  throw new CupelError("INVALID_CONFIG", message);
}

function readTable(forge: ForgeConfig, key: string): [string, unknown][] {
  return Object.entries(forge.value(key, (value) => (isRecord(value) ? value : undefined)) ?? {});
}

function readCheatSettings(forge: ForgeConfig, blockGasLimit: bigint): CheatSettings {
  const endpoints = readTable(forge, "rpc_endpoints").map(([alias, value]) => {
    const url = isRecord(value) ? (value.endpoint ?? value.url) : value;
    return [alias, `${url}`] as const;
  });
  const labels = readTable(forge, "labels").map(([address, label]) => {
    return [
      parseAddress(address, "Foundry's labels").toLowerCase() as Address,
      `${label}`,
    ] as const;
  });
  return {
    isolate: forge.flag("isolate"),
    assertionsRevert: forge.value("assertions_revert", parseBoolean) ?? true,
    alwaysUsesCreate2Factory: forge.flag("always_use_create_2_factory"),
    create2Deployer: forge.address("create2_deployer") ?? FOUNDRY.create2Factory.address,
    blockGasLimit: forge.flag("disable_block_gas_limit") ? undefined : blockGasLimit,
    hasTxGasLimit: forge.flag("enable_tx_gas_limit"),
    hasStorageLayouts: /storageLayout/.test(`${forge.value("extra_output", String)}`),
    rpcEndpoints: new Map(endpoints),
    labels: new Map(labels),
  };
}

export function getForgeEnvironment(
  forge: ForgeConfig,
  evmVersion: string | undefined,
): ForgeEnvironment {
  const asked = forge.integer("gas_limit") ?? FOUNDRY.gasLimit;
  const gasLimit = asked < MAX_GAS ? asked : MAX_GAS;
  const { block } = FOUNDRY;
  const readRaw = (key: string): unknown => forge.value(key, (value) => value);
  const hardfork = getHardfork(
    forge.value("hardfork", String)?.replace(/^ethereum:/, "") ?? evmVersion,
  );
  const blockGasLimit = forge.integer("block_gas_limit") ?? gasLimit;
  const maxCodeSize = forge.integer("code_size_limit");
  const isMerged = isHardforkAtLeast(hardfork, "paris");
  return {
    hardfork,
    chainId: readChainId(forge) ?? FOUNDRY.chainId,
    block: {
      ...block,
      number: forge.integer("block_number") ?? block.number,
      timestamp: forge.integer("block_timestamp") ?? block.timestamp,
      coinbase: forge.address("block_coinbase") ?? block.coinbase,
      baseFee: forge.integer("block_base_fee_per_gas") ?? block.baseFee,
      prevRandao:
        forge.integer(isMerged ? "block_prevrandao" : "block_difficulty", 256) ?? block.prevRandao,
      gasLimit: blockGasLimit,
    },
    gasLimit,
    gasPrice: forge.integer("gas_price") || undefined,
    sender: forge.address("sender") ?? FOUNDRY.sender,
    balance: forge.integer("initial_balance", 256) ?? FOUNDRY.balance,
    files: parseFileAccess(forge.root, readRaw("fs_permissions"), readRaw),
    maxCodeSize:
      maxCodeSize === undefined ? undefined : Math.min(Number(maxCodeSize), UNLIMITED_CODE),
    cheats: readCheatSettings(forge, blockGasLimit),
  };
}

/** Under these settings forge can run no transaction at all. */
export function checkGasLimit({ cheats, gasLimit, hardfork }: ForgeEnvironment): void {
  const isCapped = cheats.hasTxGasLimit && isHardforkAtLeast(hardfork, "osaka");
  if (!isCapped || gasLimit <= MAX_TRANSACTION_GAS) return;
  const message = `Foundry's enable_tx_gas_limit caps a transaction at ${MAX_TRANSACTION_GAS} gas, and its gas_limit is ${gasLimit}. Lower gas_limit to the cap.`;
  throw new CupelError("INVALID_CONFIG", message);
}

/** What is there before forge deploys anything. */
export function applyForgeEnvironment(evm: Evm, { block }: Pick<ForgeEnvironment, "block">): void {
  const { address, code } = FOUNDRY.create2Factory;
  evm.setBlock(block);
  evm.setAccount(address, { nonce: 1n, code: hexToBytes(code) });
}
