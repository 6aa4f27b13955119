// A test contract on an engine, set up as `forge test` sets it up.

import type { AbiFunction } from "viem";
import { toSelector } from "../abi/functions.js";
import { Cheatcodes } from "../cheatcodes/cheatcodes.js";
import { FAILED_SLOT, FOUNDRY, VM } from "../cheatcodes/foundry.js";
import type { CheatOptions } from "../cheatcodes/vm.js";
import type { Evm } from "../evm/evm.js";
import {
  type Hardfork,
  isHardforkAtLeast,
  type Receipt,
  type StateSource,
  type Tracer,
} from "../evm/types.js";
import { applyForgeEnvironment } from "../fuzz/config/forge-world.js";
import { type Address, type Hex, hexToBytes } from "../primitives/bytes.js";
import { computeCreateAddress } from "../primitives/create-address.js";
import { link, listLibraries } from "../project/bytecode/link.js";
import type { TestFork, TestSuite } from "./messages.js";
import type { TestSettings } from "./settings.js";

/** A transaction that can be run again, to trace it. */
export type TestCall = (tracer?: Tracer, gasLimit?: bigint) => Receipt;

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
  readonly libraries: Record<string, Address> = {};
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
    this.#options = { dialect: "foundry", declarations, variables, code, fork, measuresGas: true };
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

  /** The creation of each library, then of the test contract. Each is to be run before the next is taken. */
  *creations(): Generator<TestCall> {
    const { build, world } = this.#suite;
    for (const library of listLibraries(build)) {
      const from = FOUNDRY.libraryDeployer;
      this.libraries[library.id] = computeCreateAddress(from, this.evm.account(from).nonce);
      yield this.#transaction(from, undefined, link(library.creation, this.libraries));
    }
    yield this.#transaction(world.sender, undefined, link(build.contract.creation, this.libraries));
  }

  configure({ allowInternalExpectRevert }: TestSettings): void {
    this.#options.allowInternalExpectRevert = allowInternalExpectRevert;
  }

  call(what: AbiFunction | Hex): TestCall {
    const { sender } = this.#suite.world;
    const run = this.#transaction(
      sender,
      this.address,
      typeof what === "string" ? what : toSelector(what),
    );
    return (tracer, gasLimit) => {
      // Under forge, a call of the test contract leaves its sender's nonce as it was.
      const { nonce } = this.evm.account(sender);
      if (nonce > 0n) this.evm.setAccount(sender, { nonce: nonce - 1n });
      return run(tracer, gasLimit);
    };
  }

  /** Whether `fail()` or one of ds-test's assertions, which do not revert, has failed. */
  isMarkedFailed(): boolean {
    return this.evm.storage(VM, FAILED_SLOT) !== 0n;
  }

  #transaction(from: Address, to: Address | undefined, data: Hex): TestCall {
    const transaction = { from, to, data: hexToBytes(data), simulated: true };
    return (tracer, gasLimit = this.#suite.world.gasLimit) =>
      this.evm.transact({ ...transaction, gasLimit }, tracer);
  }
}
