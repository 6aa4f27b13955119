import type { Node } from "../chain/node.js";
import { PROXIABLE_SLOT } from "../chain/proxy.js";
import { type Address, type Hex, hexToBytes } from "../primitives/bytes.js";
import type { Task } from "../primitives/task.js";
import type { StateOverrides } from "../simulation/messages.js";
import type { Sandbox, SandboxState, SimulationPool } from "../simulation/simulation-pool.js";
import type { Environment } from "../state/environment.js";
import { Fork } from "../state/fork.js";
import { pinBlock, UNLIMITED_CODE } from "../state/pinned-block.js";
import { getEmptyValue } from "../state/state-request.js";
import { ADMIN_SLOT, IMPLEMENTATION_SLOT } from "../storage-layout/proxy-slots.js";
import { listTraceActions, type Trace } from "../trace/trace.js";
import { forwarderTo } from "../verify/code/proxy.js";
import { STRANGER } from "../verify/replay.js";

const DEPLOYER: Address = "0x00000000000000000000000000000000c09e1c0a";
const UNDEPLOYED: Address = "0x00000000000000000000000000000000c09e1c0b";
const GAS = 100_000_000n;
const NO_CHAIN: Environment = {
  hardfork: "osaka",
  chainId: 1n,
  maxCodeSize: undefined,
  block: {
    number: 1n,
    timestamp: 1n,
    coinbase: DEPLOYER,
    gasLimit: GAS,
    baseFee: 0n,
    prevRandao: 0n,
    blobBaseFee: 1n,
  },
};

/** `slot` holds its implementation, unless a beacon or its code does. */
export type LiveProxy = {
  address: Address;
  implementation: Address;
  slot: bigint | undefined;
  hasAdmin: boolean;
};

/** An implementation that is on the chain, or the init code of one that is not. */
export type SimulatedVersion = { address: Address } | { initCode: Hex };

/** A private copy of the chain that has the implementation. */
export type UpgradeSetup = {
  implementation: Address;
  /** A slot of the implementation itself, before any call. */
  read(slot: bigint): Promise<bigint>;
  /** Calls as a stranger. The effects stay. */
  call(to: Address, data: Hex): Promise<Trace>;
};

export async function describeProxy(
  node: Node,
  address: Address,
  implementation: Address,
  task: Task,
): Promise<LiveProxy> {
  const slots = [IMPLEMENTATION_SLOT, PROXIABLE_SLOT, ADMIN_SLOT];
  const words = await Promise.all(
    slots.map((slot) => node.quantity("eth_getStorageAt", [address, slot, "latest"], task)),
  );
  const slot = slots.slice(0, 2).find((_, i) => words[i] === BigInt(implementation));
  return {
    address,
    implementation,
    slot: slot === undefined ? undefined : BigInt(slot),
    hasAdmin: words[2] !== 0n,
  };
}

/** Runs an implementation on the latest state of a node or, without one, on an empty chain. */
export class UpgradeSimulation {
  readonly #engines: SimulationPool;
  readonly #base: Omit<SandboxState, "overrides">;
  readonly #task: Task;

  static async open(
    engines: SimulationPool,
    node: Node | undefined,
    task: Task,
  ): Promise<UpgradeSimulation> {
    if (!node)
      return new UpgradeSimulation(engines, { environment: NO_CHAIN, provider: nothing }, task);
    const block = await pinBlock(node, "latest", task);
    const provider = new Fork(block, {}, task).answer;
    return new UpgradeSimulation(engines, { environment: block.environment, provider }, task);
  }

  private constructor(engines: SimulationPool, base: Omit<SandboxState, "overrides">, task: Task) {
    this.#engines = engines;
    this.#base = base;
    this.#task = task;
  }

  /** With a `proxy`, that is upgraded to the subject first. Gives nothing if the constructor fails. */
  run<T>(
    subject: SimulatedVersion,
    proxy: LiveProxy | undefined,
    work: (setup: UpgradeSetup) => Promise<T>,
  ): Promise<T | undefined> {
    const implementation = "address" in subject ? subject.address : UNDEPLOYED;
    // A contract that is too large to deploy has initializers all the same.
    const environment = { ...this.#base.environment, maxCodeSize: UNLIMITED_CODE };
    const world = { ...this.#base, environment, overrides: upgraded(proxy, implementation) };
    return this.#engines.inSandbox(world, this.#task, async (sandbox) => {
      const built = "initCode" in subject ? await deploy(sandbox, subject.initCode) : new Map();
      if (!built) return undefined;
      const read = async (slot: bigint): Promise<bigint> =>
        built.get(slot) ?? world.provider({ about: "storage", address: implementation, slot });
      const call = (to: Address, data: Hex): Promise<Trace> =>
        sandbox.run({ from: STRANGER, to, data: hexToBytes(data), gasLimit: GAS, simulated: true });
      return work({ implementation, read, call });
    });
  }
}

const nothing: SandboxState["provider"] = async (request) => getEmptyValue(request);

/** The storage that the constructor leaves, or nothing if it fails. */
async function deploy(sandbox: Sandbox, initCode: Hex): Promise<Map<bigint, bigint> | undefined> {
  const creation = { from: DEPLOYER, createAt: UNDEPLOYED, data: hexToBytes(initCode) };
  const trace = await sandbox.run({ ...creation, gasLimit: GAS, simulated: true });
  if (trace.status !== "success") return undefined;
  const storage = new Map<bigint, bigint>();
  for (const [action, { address, lasts }] of listTraceActions(trace)) {
    if (action.type === "sstore" && lasts && address === UNDEPLOYED)
      storage.set(action.slot, action.after);
  }
  return storage;
}

function upgraded(proxy: LiveProxy | undefined, next: Address): StateOverrides {
  if (!proxy || proxy.implementation === next) return new Map();
  const { address, implementation, slot } = proxy;
  // A beacon's storage is not known, so the implementation that it names passes calls on.
  if (slot === undefined) return new Map([[implementation, { code: forwarderTo(next) }]]);
  return new Map([[address, { stateDiff: new Map([[slot, BigInt(next)]]) }]]);
}
