import type { StateSource } from "../../evm/types.js";
import type { Address, Hex } from "../../primitives/bytes.js";
import type { Build } from "../../project/types.js";
import type { FrozenState } from "../../state/anvil-copy.js";
import type { Environment } from "../../state/environment.js";
import type { FuzzConfig, TestMode } from "../config/config.js";
import type { Suite } from "./invariant-suite.js";

/** All that a worker needs to run a campaign, as plain data. */
export type Target = {
  build: Build;
  mode: TestMode;
  config: FuzzConfig;
  /** In the mode `foundry`. */
  suite?: Suite;
  /** The constructor's arguments, encoded. */
  args?: Hex;
  /** What `deployContracts` and `solcLibs` name, then the other `targetContracts`, which are tested. */
  deployments: {
    address: Address | undefined;
    build: Build;
    value?: bigint;
    args?: Hex;
    isTested?: boolean;
    /** It is on the chain already. */
    isOnChain?: boolean;
  }[];
  /** With `inPlace`, the contract is on the chain already. */
  fromChain?: { inPlace: boolean; foreign: string[] };
  /** What `vm.getCode` can give, by the name that the harness uses. */
  artifacts?: ReadonlyMap<string, Build>;
  /** The chain to start from. Its state comes through `source`, which each worker adds. */
  fork?: Environment & { frozen: FrozenState | undefined; isDevelopment: boolean };
  source?: StateSource;
};

export function deployedBuilds({ build, deployments }: Target): Build[] {
  return [build, ...deployments.map((deployment) => deployment.build)];
}

/** Every build whose code may run in the campaign. */
export function listBuilds(target: Target): Build[] {
  return [...deployedBuilds(target), ...(target.artifacts?.values() ?? [])];
}
