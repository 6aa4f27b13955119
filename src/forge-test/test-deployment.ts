// A test contract on an engine, set up as `forge test` sets it up.

import type { AbiFunction } from "viem";
import { toSelector } from "../abi/functions.js";
import { Cheatcodes } from "../cheatcodes/cheatcodes.js";
import { FAILED_SLOT, FOUNDRY, VM } from "../cheatcodes/foundry.js";
import type { CheatOptions } from "../cheatcodes/vm.js";
import type { Evm } from "../evm/evm.js";
import { type Hardfork, isHardforkAtLeast, type StateSource } from "../evm/types.js";
import { applyForgeEnvironment } from "../fuzz/config/forge-world.js";
import {
  callTestContract,
  findSetUp,
  listSetUpSteps,
  type Rerunnable,
  type SetUpStep,
} from "../harness/set-up.js";
import type { Address, Hex } from "../primitives/bytes.js";
import { computeCreateAddress } from "../primitives/create-address.js";
import type { TestFork } from "./forks.js";
import type { TestSuite } from "./messages.js";
import type { TestSettings } from "./settings.js";

export type TestHost = Pick<CheatOptions, "code" | "fork"> & {
  on: TestFork | undefined;
  source: StateSource | undefined;
};

const UNLIMITED_CODE = 0xffffff;

function later(first: Hardfork, second = first): Hardfork {
  return isHardforkAtLeast(first, second) ? first : second;
}

export class TestDeployment {
  readonly evm: Evm;
  readonly cheats: Cheatcodes;
  readonly address: Address;
  readonly #suite: TestSuite;
  readonly #options: CheatOptions;

  /** Empties the engine. Nothing is deployed yet. */
  constructor(evm: Evm, suite: TestSuite, { on, source, code, fork }: TestHost) {
    const { world, build, variables } = suite;
    const { block, chainId } = suite.chain?.environment ?? world;
    const hardfork = later(world.hardfork, on?.environment.hardfork);
    this.evm = evm;
    this.#suite = suite;
    evm.reset({ hardfork, chainId, source, maxCodeSize: UNLIMITED_CODE });
    applyForgeEnvironment(evm, { block });
    const { declarations } = build;
    this.#options = {
      dialect: "foundry",
      declarations,
      variables,
      files: world.files,
      seed: suite.seed,
      gasPrice: world.gasPrice,
      code,
      fork,
      measuresGas: true,
    };
    this.cheats = new Cheatcodes(evm, this.#options);

    // On a chain that has kept a `setUp`, the usual address is taken.
    let nonce = 1n;
    while (evm.account(computeCreateAddress(world.sender, nonce)).nonce > 0n) nonce++;
    this.address = computeCreateAddress(world.sender, nonce);
    for (const address of [world.sender, FOUNDRY.sender, FOUNDRY.libraryDeployer, this.address]) {
      evm.setAccount(address, { balance: world.balance });
    }
    evm.setAccount(world.sender, { nonce });
  }

  listSetUpSteps(): Iterable<SetUpStep> {
    const { build, world } = this.#suite;
    const { address } = this;
    const item = findSetUp(build.contract);
    return listSetUpSteps(this.evm, {
      deployer: world.sender,
      gasLimit: world.gasLimit,
      libraries: "forge",
      contracts: [{ build, address }],
      setUp: item && { item, address },
    });
  }

  configure({ allowInternalExpectRevert }: TestSettings): void {
    this.#options.allowInternalExpectRevert = allowInternalExpectRevert;
  }

  call(what: AbiFunction | Hex): Rerunnable {
    const { sender: from, gasLimit } = this.#suite.world;
    const data = typeof what === "string" ? what : toSelector(what);
    return callTestContract(this.evm, { from, to: this.address, data, gasLimit });
  }

  /** Whether `fail()` or one of ds-test's assertions, which do not revert, has failed. */
  isMarkedFailed(): boolean {
    return this.evm.storage(VM, FAILED_SLOT) !== 0n;
  }
}
