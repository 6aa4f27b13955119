// Puts the contracts of a campaign on an engine, where Echidna would put them.

import type { AbiFunction } from "viem";
import { listFunctions, toSelector } from "../../abi/functions.js";
import { FAILED_SLOT, VM } from "../../cheatcodes/foundry.js";
import type { Evm } from "../../evm/evm.js";
import type { Tracer, Transaction } from "../../evm/types.js";
import { ACTOR_CODE } from "../../harness/callback-actor.js";
import type { Address, Hex } from "../../primitives/bytes.js";
import { hexToBytes, wordToAddress } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { link, listLibraries } from "../../project/bytecode/link.js";
import type { Build, Contract } from "../../project/types.js";
import { recordTrace } from "../../trace/record-trace.js";
import type { Trace } from "../../trace/trace.js";
import { isFoundryTest } from "../campaign/invariant-suite.js";
import type { Target } from "../campaign/target.js";
import { listFunded } from "../config/config.js";
import { applyForgeEnvironment } from "../config/forge-world.js";

const SETUP_GAS = 0xffffffffn;
const FIRST_LIBRARY = 0xffn;
/** Osaka has a precompile here. */
const P256 = 0x100n;

/** A constructor or `setUp` failed. The campaign explains the trace, which needs the project. */
export class SetupFailure extends Error {
  readonly subject: string;
  readonly trace: Trace;
  /** The id of the contract whose constructor it was. */
  readonly creating: string | undefined;

  constructor(subject: string, trace: Trace, creating?: string) {
    super(`${subject} failed`);
    this.subject = subject;
    this.trace = trace;
    this.creating = creating;
  }
}

class Deployer {
  readonly #evm: Evm;
  readonly #from: Address;
  readonly #tracer: Tracer | undefined;
  readonly #libraries: Record<string, Address> = {};
  #nextLibrary = FIRST_LIBRARY;

  constructor(evm: Evm, from: Address, tracer?: Tracer) {
    this.#evm = evm;
    this.#from = from;
    this.#tracer = tracer;
  }

  /** Without an address, it is deployed as a library. */
  build(build: Build, address: Address | undefined, value = 0n, args: Hex = "0x"): void {
    for (const library of listLibraries(build)) this.#library(library);
    if (!address) this.#library(build.contract);
    else this.#contract(build.contract, address, value, args);
    if (address && build.contract.kind === "library") this.#libraries[build.contract.id] = address;
  }

  code(subject: string, code: Hex, address: Address, value = 0n, id?: string): void {
    const { nonce, code: present } = this.#evm.account(address);
    if ((nonce > 0n && address !== this.#from) || present.length > 0) {
      const message = `Two contracts would be at ${address}. Change contractAddr, deployContracts or deployBytecodes.`;
      throw new CupelError("INVALID_CONFIG", message);
    }
    const { balance } = this.#evm.account(this.#from);
    this.#evm.setAccount(this.#from, { balance: balance + value });
    this.run(subject, { createAt: address, data: hexToBytes(code), value }, id);
  }

  run(subject: string, fields: Partial<Transaction>, creating?: string): void {
    const evm = this.#evm;
    const transaction = { from: this.#from, gasLimit: SETUP_GAS, simulated: true, ...fields };
    const before = evm.checkpoint();
    if (evm.transact(transaction, this.#tracer).status === "success") return;
    evm.restore(before);
    throw new SetupFailure(
      subject,
      recordTrace(evm, (tracer) => evm.transact(transaction, tracer)),
      creating,
    );
  }

  #library(library: Contract): void {
    if (this.#libraries[library.id]) return;
    if (this.#nextLibrary === P256) this.#nextLibrary++;
    const address = wordToAddress(this.#nextLibrary++);
    this.#contract(library, address, 0n);
    this.#libraries[library.id] = address;
  }

  #contract({ id, name, creation }: Contract, address: Address, value: bigint, args = "0x"): void {
    const code: Hex = `${link(creation, this.#libraries)}${args.slice(2)}`;
    this.code(`The constructor of ${name}`, code, address, value, id);
  }
}

/** The function that is run after the constructor, if any. */
export function findSetUp({ build, suite, fromChain }: Target): AbiFunction | undefined {
  if (fromChain?.inPlace || !(suite || isFoundryTest(build.contract))) return undefined;
  return listFunctions(build.contract.abi).find(
    ({ name, inputs }) => name === "setUp" && inputs.length === 0,
  );
}

/** Whether a sender who has ether on the chain keeps it. */
export function keepsBalances({ fromChain, config }: Target): boolean {
  return fromChain !== undefined && !config.chosen.includes("balanceAddr");
}

export function deployTarget(evm: Evm, target: Target, tracer?: Tracer): void {
  const { build, config, deployments, args, suite, fromChain } = target;
  evm.setBlock({ gasLimit: SETUP_GAS });
  if (suite && !target.fork) applyForgeEnvironment(evm, suite.world);
  evm.setBlock({ number: BigInt(config.startBlock), timestamp: BigInt(config.startTime) });
  for (const address of listFunded(config)) {
    if (keepsBalances(target) && evm.account(address).balance > 0n) continue;
    evm.setAccount(address, { balance: config.balanceAddr });
  }
  const deployer = new Deployer(evm, config.deployer, tracer);
  for (const deployment of deployments.filter(({ isOnChain }) => !isOnChain))
    deployer.build(deployment.build, deployment.address, deployment.value, deployment.args);
  for (const [address, code] of config.deployBytecodes) {
    deployer.code(`The code of deployBytecodes for ${address}`, code, address);
  }
  if (suite) evm.setAccount(config.contractAddr, { balance: suite.world.balance });
  if (!fromChain?.inPlace) deployer.build(build, config.contractAddr, config.balanceContract, args);
  const setUp = findSetUp(target);
  if (setUp) {
    deployer.run("setUp", { to: config.contractAddr, data: hexToBytes(toSelector(setUp)) });
  }
  if (evm.storage(VM, FAILED_SLOT) !== 0n) {
    throw new CupelError(
      "DEPLOYMENT_FAILED",
      "An assertion failed in the constructor or in setUp. Run cupel test for its trace.",
    );
  }
  for (const address of config.callbackActors ? config.sender : []) {
    if (evm.account(address).code.length === 0) evm.setAccount(address, { code: ACTOR_CODE });
  }
}
