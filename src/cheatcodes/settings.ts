import type { Address } from "../primitives/bytes.js";
import { FOUNDRY } from "./foundry.js";

/** The keys of `foundry.toml` that change what calls and cheatcodes do. */
export type CheatSettings = {
  isolate: boolean;
  assertionsRevert: boolean;
  alwaysUsesCreate2Factory: boolean;
  create2Deployer: Address;
  /** What an isolated call's gas limit is lowered to. */
  blockGasLimit: bigint | undefined;
  hasTxGasLimit: boolean;
  /** Whether forge would have storage layouts, by which it names the slots of a state diff. */
  hasStorageLayouts: boolean;
  /** By alias, as written. */
  rpcEndpoints: ReadonlyMap<string, string>;
  labels: ReadonlyMap<Address, string>;
};

export const DEFAULT_CHEAT_SETTINGS: CheatSettings = {
  isolate: false,
  assertionsRevert: true,
  alwaysUsesCreate2Factory: false,
  create2Deployer: FOUNDRY.create2Factory.address,
  blockGasLimit: undefined,
  hasTxGasLimit: false,
  hasStorageLayouts: false,
  rpcEndpoints: new Map(),
  labels: new Map(),
};
