import type { AbiEvent } from "viem";
import { listFunctions, toTopic } from "../../abi/functions.js";
import { codeAmong } from "../../cheatcodes/artifacts.js";
import { Cheatcodes } from "../../cheatcodes/cheatcodes.js";
import { VM } from "../../cheatcodes/foundry.js";
import { onlyFork } from "../../cheatcodes/vm/forks-and-code.js";
import { Flow, Op } from "../../evm/enums.js";
import type { Evm } from "../../evm/evm.js";
import { Driver } from "../../evm/fuzz-loop/driver.js";
import type { EvmOptions, Tracer } from "../../evm/types.js";
import { arm, disarm } from "../../harness/callback-actor.js";
import { instanceNames } from "../../harness/instances.js";
import { Proxies } from "../../harness/proxies.js";
import { type Address, bytesToHex, checksumAddress } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import { matchesCode } from "../../project/bytecode/match.js";
import type { Contract } from "../../project/types.js";
import { deployedBuilds, type Target } from "../campaign/target.js";
import { type Deployed, hasPrefix, listTested, testsAllContracts } from "../campaign/test-plan.js";
import { engineFor } from "../fork/engine.js";
import { type Call, type TargetFunction, WAIT } from "../generation/call.js";
import { isAssertionEvent, Oracles } from "../oracles/oracles.js";
import { encodeCalldata, outgoing } from "../sequence/steps.js";
import { deployTarget } from "./deploy-target.js";
import { suiteTargets, targetsAll } from "./suite-targets.js";
import { listCallables, listTargetFunctions } from "./target-functions.js";

/** The deployed contracts of a campaign, with what may be called on them and what is tested. */
export class Harness {
  readonly target: Target;
  readonly evm: Evm;
  readonly cheats: Cheatcodes;
  readonly driver: Driver;
  readonly contracts: Deployed[];
  /** Whether the user asked for every contract to be called. */
  readonly callsAll: boolean;
  readonly targetFunctions: TargetFunction[];
  /** The target functions, and the functions that the search leaves alone: views, tests, the filtered. */
  readonly callables: TargetFunction[];
  readonly senders: Address[];
  readonly oracles: Oracles;
  /** The code of every contract that exists after the deployment. */
  readonly codes = new Map<Address, Uint8Array>();
  readonly warnings: string[] = [];
  /** The engine's checkpoint after the deployment. */
  readonly start: number;
  readonly #senderAccounts: number[];
  #implementations: ReadonlySet<Address> = new Set();

  /** The tracer watches the deployment. */
  constructor(target: Target, tier?: EvmOptions["tier"], tracer?: Tracer) {
    const { build, config } = target;
    this.target = target;
    this.evm = engineFor(target, tier);
    this.cheats = new Cheatcodes(this.evm, {
      dialect: target.suite ? "foundry" : "hevm",
      declarations: build.declarations,
      code: codeAmong(target.artifacts),
      fork: onlyFork(target.fork),
    });
    deployTarget(this.evm, target, tracer);
    // A dump has only what the engine has read of its chain.
    for (const { address } of [{ address: config.contractAddr }, ...target.deployments])
      if (address) this.evm.account(address);
    for (const [address, { code }] of this.evm.dump())
      if (code.length > 0) this.codes.set(address, code);
    if (!this.codes.has(config.contractAddr)) {
      const message = `${sanitize(build.contract.name)} has no code once its constructor has run, so nothing can be tested.`;
      throw new CupelError("DEPLOYMENT_FAILED", message);
    }

    const { contracts: found, senders } = target.suite
      ? suiteTargets(this.evm, target, this.#recognised([config.contractAddr], []))
      : { contracts: this.#contracts(), senders: config.sender };
    const contracts = this.#toldApart(found);
    this.contracts = contracts;
    this.callsAll = target.suite ? targetsAll(this.evm, target) : config.allContracts;
    this.senders = senders;

    this.driver = new Driver(this.evm, {
      callGas: config.testMaxGas,
      propertyGas: config.propMaxGas,
      gasPrice: config.maxGasprice,
      alarms: [
        ...new Set(
          build.declarations.filter(isAssertionEvent).map((item) => toTopic(item as AbiEvent)),
        ),
      ],
      guarded: config.contractAddr,
    });
    this.#senderAccounts = this.senders.map((sender) => this.driver.account(sender));
    this.targetFunctions = listTargetFunctions(this.driver, this.contracts, target, this.warnings);
    const others = contracts.filter(({ address }) => address !== config.contractAddr);
    const main = { address: config.contractAddr, contract: build.contract };
    this.callables = listCallables(this.driver, [main, ...others], this.targetFunctions);
    const tested = testsAllContracts(target) ? contracts : listTested(target);
    this.oracles = new Oracles(this.driver, this.cheats, target, tested, this.targetFunctions);
    if (testsAllContracts(target) && this.oracles.tests.length === 0) {
      const message =
        "No deployed contract has a test. Deploy one that has in the harness's constructor.";
      throw new CupelError("NO_TESTS", message);
    }
    this.start = this.evm.checkpoint();
  }

  /** Runs one step. Time moves even if its call reverts. `sender` takes the place of the call's own. */
  send(call: Call, sender?: Address): Flow {
    if (call.seconds > 0 || call.blocks > 0) this.driver.wait(call.seconds, call.blocks);
    if (call.targetFunction === WAIT) return Flow.Success;
    const from = sender
      ? this.driver.account(sender)
      : (this.#senderAccounts[call.sender] as number);
    return this.armed(call, () =>
      this.driver.send(from, call.targetFunction.callee, outgoing(call).words),
    );
  }

  /** Runs `send` while the call's sender is set to make its callback, if it has one. */
  armed<T>({ sender, reentry }: Call, send: () => T): T {
    if (!reentry) return send();
    const actor = this.senders[sender] as Address;
    arm(this.evm, actor, reentry.targetFunction.address, encodeCalldata(reentry));
    const result = send();
    disarm(this.evm, actor);
    return result;
  }

  /** The contracts whose functions are called, outside a Foundry suite. */
  #contracts(): Deployed[] {
    const tested = listTested(this.target);
    if (!this.target.config.allContracts) return tested;
    const others = this.#recognised(
      tested.map(({ address }) => address),
      this.warnings,
    );
    const { prefix, optimizationPrefix } = this.target.config;
    const prefixes = { prefix: [...prefix, ...optimizationPrefix] };
    const untested = testsAllContracts(this.target) ? [] : others;
    for (const { name, abi } of new Set(untested.map(({ contract }) => contract))) {
      if (!listFunctions(abi).some((item) => hasPrefix(item.name, prefixes))) continue;
      const { mode } = this.target;
      const why = mode === "property" ? ": only the harness's are" : ` in ${mode} mode`;
      this.warnings.push(`The properties of ${sanitize(name)} are not checked${why}.`);
    }
    return [...tested, ...others];
  }

  #toldApart(contracts: Deployed[]): Deployed[] {
    const { build, config } = this.target;
    // A suite's own contract is seldom called, but a sequence can always name it.
    const main = { address: config.contractAddr, contract: build.contract };
    const named = [...contracts, main].map((one) => ({ ...one, contract: one.contract.name }));
    const names = instanceNames(named, main.address, this.#implementations);
    return contracts.map((one, index) => ({ ...one, instance: names[index] }));
  }

  /** The code of a contract of the chain that has no address of its own to be called at. */
  #isBehindProxy(code: Uint8Array): boolean {
    return this.target.deployments.some(
      ({ isOnChain, address, build }) =>
        isOnChain && !address && matchesCode(build.contract, bytesToHex(code)),
    );
  }

  /** The deployed contracts whose ABIs are known, oldest first, without libraries. */
  #recognised(except: Address[], warnings: string[]): Deployed[] {
    const { config, deployments } = this.target;
    const known = deployedBuilds(this.target).flatMap(({ contracts }) => contracts);
    const onChain = deployments.filter(({ isOnChain }) => isOnChain);
    const contracts = new Map<Address, Contract>();
    for (const [address, code] of this.codes) {
      const contract =
        onChain.find((one) => one.address === address)?.build.contract ??
        known.find((candidate) => matchesCode(candidate, bytesToHex(code)));
      if (contract) contracts.set(address, contract);
    }
    const proxies = new Proxies(this.evm, contracts);
    this.#implementations = proxies.implementations;
    const skipped = [...except, ...config.sender, VM];
    return [...this.codes].reverse().flatMap(([address, code]) => {
      if (skipped.includes(address)) return [];
      const isOnChain = onChain.some((one) => one.address === address);
      if (!isOnChain && this.#isBehindProxy(code)) return [];
      const contract = isOnChain ? contracts.get(address) : proxies.seenAt(address, code);
      // Code that stops at once is data, as SSTORE2 writes it.
      if (!contract && code[0] !== Op.STOP) {
        const place = checksumAddress(address);
        warnings.push(`The contract at ${place} is not called: its ABI is not known.`);
      }
      return contract && contract.kind !== "library" ? [{ address, contract }] : [];
    });
  }
}
