// What a Foundry suite asks to have called, and by whom: `targetContract` and its kin.
import type { AbiFunction } from "viem";
import type { AbiValue } from "../../abi/abi-type.js";
import { decodeValues } from "../../abi/decode.js";
import { listFunctions, toSelector } from "../../abi/functions.js";
import { findArtifact } from "../../cheatcodes/artifacts.js";
import type { Evm } from "../../evm/evm.js";
import type { Address, Hex } from "../../primitives/bytes.js";
import { bytesToHex, hexToBytes } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { Contract } from "../../project/types.js";
import type { Target } from "../campaign/target.js";
import { findProjectBuild, listBuilds } from "../campaign/target.js";
import type { TargetContract } from "../generation/call.js";
import { isReadOnly } from "./target-functions.js";

/** The test contract's own functions that are never called as targets. */
const RESERVED = /^(test|invariant|statefulFuzz|fixture|table|(setUp|afterInvariant|failed)$)/;

/** The list that one of forge-std's getters gives; an empty one if the suite lacks the getter. */
function toList<Item extends AbiValue>(evm: Evm, { build, config }: Target, name: string): Item[] {
  const getter = listFunctions(build.contract.abi).find(
    (item) => item.name === name && item.inputs.length === 0,
  );
  if (!getter) return [];
  const before = evm.checkpoint();
  const call = {
    from: config.psender,
    to: config.contractAddr,
    data: hexToBytes(toSelector(getter)),
  };
  const { status, output } = evm.transact({
    ...call,
    gasLimit: BigInt(config.propMaxGas),
    simulated: true,
  });
  evm.restore(before);
  const [list] =
    (status === "success" && decodeValues(getter.outputs, bytesToHex(output))?.values) || [];
  if (Array.isArray(list)) return list as Item[];
  throw new CupelError(
    "DEPLOYMENT_FAILED",
    `The suite's ${name}() does not return a list, as forge-std's does.`,
  );
}

function findNamed(target: Target, name: string): Contract {
  const known = listBuilds(target).flatMap(({ contracts }) => contracts);
  const contract = findArtifact(known, name) ?? findProjectBuild(target, { name })?.contract;
  if (contract) return contract;
  throw new CupelError(
    "UNKNOWN_CONTRACT",
    `The suite targets ${sanitize(name)}, which is no contract of the project. Write it as File.sol:Name.`,
  );
}

/** With `wanted`, only those functions; otherwise all that can change the state. */
function narrow(contract: Contract, wanted: Hex[], unwanted: Hex[] = []): Contract {
  const functions = listFunctions(contract.abi);
  const missing = wanted.find(
    (selector) => !functions.some((item) => toSelector(item) === selector),
  );
  if (missing) {
    throw new CupelError(
      "UNKNOWN_FUNCTION",
      `The suite targets the selector ${missing}, which ${sanitize(contract.name)} does not have.`,
    );
  }
  const abi = functions.filter((item) => {
    const isWanted = wanted.length > 0 ? wanted.includes(toSelector(item)) : !isReadOnly(item);
    return isWanted && !unwanted.includes(toSelector(item));
  });
  return { ...contract, abi };
}

type Selectors = (readonly [owner: string, selectors: Hex[]])[];

function listSelectors(pairs: Selectors, owner: string): Hex[] {
  return pairs.flatMap(([other, selectors]) => (other === owner ? selectors : []));
}

export class SuiteTargets {
  readonly senders: Address[];
  readonly excludedSenders: Address[];
  readonly #target: Target;
  readonly #contracts: Address[];
  readonly #excluded: Address[];
  readonly #selectors: Selectors;
  readonly #excludedSelectors: Selectors;
  /** Contracts are known by their ids here. */
  readonly #artifactSelectors: Selectors;
  readonly #artifacts: string[];
  readonly #excludedArtifacts: string[];
  readonly #interfaces: TargetContract[];

  /** Asks the suite, in the state that `setUp` has left. */
  constructor(evm: Evm, target: Target) {
    const list = <Item extends AbiValue>(name: string): Item[] => toList<Item>(evm, target, name);
    const toId = (name: string): string => findNamed(target, name).id;
    this.#target = target;
    this.senders = list("targetSenders");
    this.excludedSenders = list("excludeSenders");
    this.#contracts = list("targetContracts");
    this.#excluded = list("excludeContracts");
    this.#selectors = list<[Address, Hex[]]>("targetSelectors");
    this.#excludedSelectors = list<[Address, Hex[]]>("excludeSelectors");
    this.#artifactSelectors = list<[string, Hex[]]>("targetArtifactSelectors").map(
      ([name, selectors]) => [toId(name), selectors],
    );
    this.#artifacts = [
      ...list<string>("targetArtifacts").map(toId),
      ...this.#artifactSelectors.map(([id]) => id),
    ];
    this.#excludedArtifacts = list<string>("excludeArtifacts").map(toId);
    this.#interfaces = list<[Address, string[]]>("targetInterfaces").flatMap(([address, names]) =>
      names.map((name) => ({ address, contract: findNamed(target, name) })),
    );
  }

  /** Whether it leaves it to the fuzzer which contracts to call, those that calls create too. */
  get isOpen(): boolean {
    return this.#contracts.length === 0;
  }

  names(address: Address): boolean {
    return this.#contracts.includes(address) || listSelectors(this.#selectors, address).length > 0;
  }

  /** `deployed` is every contract that was recognised after `setUp`, but for the suite's own. */
  select(deployed: TargetContract[]): TargetContract[] {
    const { build, config } = this.#target;
    const own = { address: config.contractAddr, contract: build.contract };
    const known = [...deployed, own, ...this.#interfaces];
    const stranger = [...this.#contracts, ...this.#selectors.map(([address]) => address)].find(
      (address) => known.every((one) => one.address !== address),
    );
    if (stranger) {
      throw new CupelError(
        "UNKNOWN_CONTRACT",
        `The suite targets ${stranger}, where there is no contract of the project. Name its ABI with targetInterface.`,
      );
    }
    const others = [
      ...deployed.filter((one) => this.#isChosen(one)).map((one) => this.#narrowAt(one)),
      ...this.#interfaces.map((one) => this.#narrowAt(one)),
    ].filter(({ contract }) => contract.abi.length > 0);
    const abi = this.#listOwnFunctions(others.length > 0);
    const itself = this.#narrowAt({ ...own, contract: { ...own.contract, abi } });
    const contracts = [...others, ...(itself.contract.abi.length > 0 ? [itself] : [])];
    if (contracts.length > 0) return contracts;
    throw new CupelError(
      "NO_TESTS",
      "The suite has nothing to call. Create a contract in setUp, or name one with targetContract.",
    );
  }

  /** What is called of a contract that a call has created, if anything is. */
  narrowCreated(contract: Contract): Contract | undefined {
    if (!this.#isChosenArtifact(contract)) return undefined;
    const narrowed = narrow(contract, listSelectors(this.#artifactSelectors, contract.id));
    return narrowed.abi.length > 0 ? narrowed : undefined;
  }

  #listOwnFunctions(hasOthers: boolean): AbiFunction[] {
    const { build, config, suite } = this.#target;
    const functions = listFunctions(build.contract.abi);
    if (listSelectors(this.#selectors, config.contractAddr).length > 0) return functions;
    const free = functions.filter(({ name }) => !RESERVED.test(name));
    if (this.names(config.contractAddr) || suite?.ownFunctions === "all") return free;
    if (!this.isOpen || this.#selectors.length > 0 || suite?.ownFunctions === "none") return [];
    if (!hasOthers) return free;
    return suite?.ownFunctions === "withArguments"
      ? free.filter(({ inputs }) => inputs.length > 0)
      : [];
  }

  #isChosen({ address, contract }: TargetContract): boolean {
    if (this.names(address) || listSelectors(this.#artifactSelectors, contract.id).length > 0)
      return true;
    return this.isOpen && !this.#excluded.includes(address) && this.#isChosenArtifact(contract);
  }

  #isChosenArtifact({ id }: Contract): boolean {
    const isTargeted = this.#artifacts.length === 0 || this.#artifacts.includes(id);
    return isTargeted && !this.#excludedArtifacts.includes(id);
  }

  #narrowAt({ address, contract }: TargetContract): TargetContract {
    const has = (selector: Hex): boolean =>
      listFunctions(contract.abi).some((item) => toSelector(item) === selector);
    // An address with several interfaces has each selector in one of them.
    const isShared = this.#interfaces.some((one) => one.address === address);
    const named = listSelectors(this.#selectors, address);
    const wanted = [
      ...(isShared ? named.filter(has) : named),
      ...listSelectors(this.#artifactSelectors, contract.id),
    ];
    const abi = named.length > 0 && wanted.length === 0 ? [] : contract.abi;
    return {
      address,
      contract: narrow(
        { ...contract, abi },
        wanted,
        listSelectors(this.#excludedSelectors, address),
      ),
    };
  }
}
