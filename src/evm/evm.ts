import { type Address, wordToAddress } from "../primitives/bytes.js";
import { madeUpBlockHash } from "./block-hash.js";
import { Core } from "./core.js";
import { type Area, type Flow, ForkLevel, HostKind } from "./enums.js";
import { type Interceptor, interceptImports } from "./interceptor.js";
import { Jit } from "./jit/jit.js";
import * as at from "./layout.js";
import { getTraits } from "./opcodes.js";
import { outOfMemory } from "./out-of-memory.js";
import { listPrecompiles } from "./precompiles/index.js";
import { readAddress, readFrame } from "./records.js";
import { getHooks, traceImports } from "./tracing.js";
import { transact } from "./transact.js";
import {
  type Account,
  type Block,
  type EvmOptions,
  HARDFORKS,
  type Hardfork,
  type HostContract,
  type Receipt,
  STATUSES,
  type StateSource,
  type Tracer,
  type Transaction,
} from "./types.js";
import type { Rules } from "./validate-transaction.js";
import { type DumpedAccount, World } from "./world.js";

type Checkpoint = {
  mark: number;
  stateEnd: number;
  created: number;
  block: Uint8Array;
  intercepted: unknown;
};

/** How often a block is interpreted before it is worth the time that compiling it takes. */
const THRESHOLDS = { adaptive: 2000, interpreter: -1, jit: 0 };

const BLOCK_FIELDS = {
  number: at.BLOCK_NUMBER,
  timestamp: at.BLOCK_TIMESTAMP,
  gasLimit: at.BLOCK_GAS_LIMIT,
  baseFee: at.BLOCK_BASE_FEE,
  prevRandao: at.BLOCK_PREV_RANDAO,
  blobBaseFee: at.BLOCK_BLOB_BASE_FEE,
} as const;

const FIRST_BLOCK: Block = {
  number: 1n,
  timestamp: 1n,
  coinbase: wordToAddress(0n),
  gasLimit: 30_000_000n,
  baseFee: 0n,
  prevRandao: 0n,
  blobBaseFee: 1n,
};

/** An EVM with its state. It is synchronous, so long work belongs in a worker thread. */
export class Evm {
  /** For the fuzzer's driver, which works on the core's memory directly. */
  readonly core: Core;
  readonly world: World;
  readonly #tracing: { core: Core; tracer: Tracer | undefined };
  readonly #jit: Jit;
  #rules: Rules = { fork: ForkLevel.Cancun, chainId: 1n, maxCodeSize: 0 };
  #source: StateSource | undefined;
  #hostContracts = new Map<Address, HostContract>();
  #precompiles = new Set<Address>();
  #checkpoints: Checkpoint[] = [];
  #interceptor: Interceptor | undefined;
  #running = false;
  #hooks = 0;

  constructor(options: EvmOptions) {
    const evm = this;
    this.#tracing = {
      get core() {
        return evm.core;
      },
      tracer: undefined,
    };
    this.core = new Core({
      ...traceImports(this.#tracing),
      ...interceptImports(() => this.#interceptor as Interceptor),
      loadAccount: (address) =>
        this.world.provide(address, this.#remote().account(readAddress(this.core, address))),
      loadSlot: (address, key, into) =>
        this.core.setWord(
          into,
          this.#remote().storage(readAddress(this.core, address), this.core.word(key)),
        ),
      loadBlockHash: (number, into) =>
        this.core.setWord(into, this.#blockHash(this.core.word(number))),
      callHost: (frame) => this.#callHost(frame),
      compile: (frame) => this.#jit.compile(frame, this.#rules.fork),
      exhausted(area: Area) {
        throw outOfMemory(area);
      },
    });
    this.world = new World(this.core);
    this.#jit = new Jit(this.core);
    this.reset(options);
  }

  /** Whether the rules are those of a hardfork or a later one. */
  hasReached(hardfork: Hardfork): boolean {
    return this.#rules.fork >= HARDFORKS.indexOf(hardfork);
  }

  /** Empties the engine, which is much cheaper than making another. */
  reset({
    hardfork,
    chainId = 1n,
    source,
    maxCodeSize = 24576,
    tier = "adaptive",
  }: EvmOptions): void {
    const { core } = this;
    const fork: ForkLevel = HARDFORKS.indexOf(hardfork);
    this.#rules = { fork, chainId, maxCodeSize };
    this.#source = source;
    this.#checkpoints = [];
    this.#interceptor = undefined;
    core.exports.setIntercepts(0);
    for (let opcode = 0; opcode < 256; opcode++) {
      const traits = getTraits(opcode, fork);
      const { gas = 0, pops = 0, pushes = 0, immediate = 0 } = traits ?? {};
      const row = [gas & 0xff, gas >> 8, pops, pushes - pops, immediate, traits ? 1 : 0];
      core.bytes.set(row, at.TRAITS + opcode * 8);
    }
    core.exports.configure(fork, maxCodeSize, source !== undefined, THRESHOLDS[tier]);
    core.exports.reset();
    this.#jit.reset();
    core.setWord(at.BLOCK_CHAIN_ID, chainId);
    this.setBlock(FIRST_BLOCK);
    this.#hostContracts = new Map(listPrecompiles(hardfork));
    this.#precompiles = new Set(this.#hostContracts.keys());
    for (const address of this.#precompiles) this.#registerHost(address, HostKind.Precompile);
  }

  block(): Block {
    const fields = Object.entries(BLOCK_FIELDS).map(([name, place]) => [
      name,
      this.core.word(place),
    ]);
    return { ...Object.fromEntries(fields), coinbase: readAddress(this.core, at.BLOCK_COINBASE) };
  }

  setBlock(block: Partial<Block>): void {
    for (const [name, place] of Object.entries(BLOCK_FIELDS)) {
      const value = block[name as keyof typeof BLOCK_FIELDS];
      if (value !== undefined) this.core.setWord(place, value);
    }
    if (block.coinbase) this.core.setWord(at.BLOCK_COINBASE, BigInt(block.coinbase));
    this.core.setInt(at.STALE, -1);
  }

  account(address: Address): Account {
    return this.world.account(address);
  }

  setAccount(address: Address, fields: Partial<Account>): void {
    this.atomically(() => this.world.change(address, fields, true));
  }

  storage(address: Address, slot: bigint): bigint {
    return this.world.storage(address, slot);
  }

  setStorage(address: Address, slot: bigint, value: bigint): void {
    this.atomically(() => this.world.setStorage(address, slot, value));
  }

  /** Makes every slot of the account zero, those of a remote state too. */
  clearStorage(address: Address): void {
    this.atomically(() => this.core.exports.wipeStorage(this.world.find(address)));
  }

  /** The accounts that exist, with their slots that are not zero; of a remote state, those seen. */
  dump(): Map<Address, DumpedAccount> {
    return this.world.dump();
  }

  isPrecompile(address: Address): boolean {
    return this.#precompiles.has(address);
  }

  /** The interceptor answers the calls to `address`. To be set before the first checkpoint. */
  setInterceptor(address: Address, interceptor: Interceptor, { isWarm = false } = {}): void {
    this.#interceptor = interceptor;
    this.#registerHost(address, isWarm ? HostKind.WarmInterceptor : HostKind.Interceptor);
  }

  /** Runs a transaction and keeps its changes. If it throws, nothing has changed. */
  transact(tx: Transaction, tracer?: Tracer): Receipt {
    const setting = { core: this.core, world: this.world, block: this.block(), rules: this.#rules };
    return this.traced(tracer, () => this.atomically(() => transact(setting, tx)));
  }

  /** Reports what `work` executes to the tracer. */
  traced<T>(tracer: Tracer | undefined, work: () => T): T {
    this.#tracing.tracer = tracer;
    try {
      return this.hooked(getHooks(tracer), work);
    } finally {
      this.#tracing.tracer = undefined;
    }
  }

  /** Runs `work` with some more of the core's hooks on, as `Hook` bits. */
  hooked<T>(hooks: number, work: () => T): T {
    const outer = this.#hooks;
    this.#hooks |= hooks;
    this.core.exports.setHooks(this.#hooks);
    try {
      return work();
    } finally {
      this.#hooks = outer;
      this.core.exports.setHooks(outer);
    }
  }

  /** Makes `work` a transaction, unless it is part of one, as a host contract's changes are. */
  atomically<T>(work: () => T): T {
    if (this.#running) return work();
    this.#running = true;
    try {
      const result = work();
      this.core.exports.commit();
      return result;
    } catch (error) {
      this.core.exports.abandon();
      throw error;
    } finally {
      this.#running = false;
    }
  }

  /** Marks the state and the block, for `restore`. */
  checkpoint(): number {
    const { exports, bytes } = this.core;
    const block = bytes.slice(at.BLOCK_FIELDS, at.BLOCK_END);
    const intercepted = this.#interceptor?.save();
    const [mark, stateEnd] = [exports.checkpoint(), exports.stateEnd()];
    const created = this.core.int(at.CREATED_COUNT);
    return this.#checkpoints.push({ mark, stateEnd, block, created, intercepted }) - 1;
  }

  /** Goes back to a checkpoint, which stays valid. Later ones do not. */
  restore(checkpoint: number): void {
    const saved = this.#checkpoints[checkpoint];
    if (!saved) throw new Error(`checkpoint ${checkpoint} is gone`);
    this.#checkpoints.length = checkpoint + 1;
    this.core.exports.restore(saved.mark, saved.stateEnd);
    this.core.bytes.set(saved.block, at.BLOCK_FIELDS);
    this.core.setInt(at.CREATED_COUNT, saved.created);
    this.#interceptor?.restore(saved.intercepted);
  }

  #remote(): StateSource {
    if (!this.#source) throw new Error("the core asked for remote state, and there is none");
    return this.#source;
  }

  #blockHash(number: bigint): bigint {
    return this.#source ? this.#source.blockHash(number) : madeUpBlockHash(number);
  }

  #registerHost(address: Address, kind: HostKind): void {
    const key = this.core.setWord(at.ARGUMENT, BigInt(address));
    if (!this.core.exports.addHostContract(key, kind)) {
      throw new Error(`more than ${at.MAX_HOST_CONTRACTS} host contracts`);
    }
  }

  #callHost(frame: number): Flow {
    const call = readFrame(this.core, frame);
    const contract = this.#hostContracts.get(call.codeAddress) as HostContract;
    // The fuzzer's driver opens its transactions in the core, where `atomically` does not see them.
    const wasRunning = this.#running;
    this.#running = true;
    try {
      const { status, gasUsed, output } = contract(call);
      if (gasUsed > call.gas) return STATUSES.indexOf("out of gas");
      this.core.setLong(frame + at.FRAME_GAS, call.gas - gasUsed);
      this.core.setRun(at.RETURN_END, output);
      this.core.setInt(at.RETURN_SIZE, output.length);
      return STATUSES.indexOf(status);
    } finally {
      this.#running = wasRunning;
    }
  }
}
