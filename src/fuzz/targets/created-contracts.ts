// The instances that the present sequence has created of each contract that the campaign may call.
import type { CreatedContract, Deployments } from "../../harness/deployments.js";
import type { Address } from "../../primitives/bytes.js";
import { getOrInsert } from "../../primitives/get-or-insert.js";
import {
  type Call,
  type TargetContract,
  type TargetFunction,
  waiting,
} from "../generation/call.js";

const NONE: readonly CreatedContract[] = [];

export class CreatedContracts {
  /** Whether the campaign calls any contract that a sequence creates. */
  readonly areCalled: boolean;
  /** Grows whenever the instances change. */
  version = 0;
  readonly #deployments: Deployments;
  readonly #standIns: Map<string, Address>;
  /** By the address that stands for them. */
  readonly #functions = new Map<Address, TargetFunction[]>();
  readonly #instances = new Map<Address, CreatedContract[]>();

  constructor(deployments: Deployments, creatable: TargetContract[], functions: TargetFunction[]) {
    this.areCalled = creatable.length > 0;
    this.#deployments = deployments;
    this.#standIns = new Map(creatable.map(({ contract, address }) => [contract.id, address]));
    for (const { address } of creatable)
      this.#functions.set(
        address,
        functions.filter((one) => one.address === address),
      );
  }

  /** Follows the engine. Gives `version`. */
  update(): number {
    if (!this.areCalled || !this.#deployments.update()) return this.version;
    this.#instances.clear();
    for (const creation of this.#deployments.created) {
      const standIn = this.#standIns.get(creation.contract?.id ?? "");
      if (standIn) getOrInsert(this.#instances, standIn, () => []).push(creation);
    }
    return ++this.version;
  }

  listInstances(standIn: Address): readonly CreatedContract[] {
    this.update();
    return this.#instances.get(standIn) ?? NONE;
  }

  /** The target functions of those that have an instance. */
  listFunctions(): TargetFunction[] {
    this.update();
    return [...this.#instances.keys()].flatMap((standIn) => this.#functions.get(standIn) ?? []);
  }

  /** The call as it goes to an instance that exists, with that one's account; or only its delay. */
  resolve(call: Call): { call: Call; account?: number } {
    const { ordinal = 0, address } = call.created ?? {};
    const targetFunction = ordinal < 0 ? this.#findAt(address, call) : call.targetFunction;
    const instances = targetFunction ? this.listInstances(targetFunction.address) : NONE;
    const place =
      ordinal < 0
        ? instances.findIndex((instance) => instance.address === address)
        : Math.min(ordinal, instances.length - 1);
    const instance = instances[place];
    if (!targetFunction || !instance) return { call: waiting(call.seconds, call.blocks) };
    const isAsItWas = place === ordinal && instance.address === address;
    const created = { ordinal: place, address: instance.address };
    return {
      call: isAsItWas ? call : { ...call, targetFunction, created },
      account: instance.account,
    };
  }

  #findAt(address: Address | undefined, { targetFunction }: Call): TargetFunction | undefined {
    return this.listFunctions().find(
      (one) =>
        one.signature === targetFunction.signature &&
        this.listInstances(one.address).some((instance) => instance.address === address),
    );
  }
}
