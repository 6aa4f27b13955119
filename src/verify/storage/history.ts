import { type ChainLog, fetchLogs, rangeEndingAt } from "../../chain/logs.js";
import type { Address } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { listTraceActions, type Trace } from "../../trace/trace.js";
import { minedBlock } from "../mined.js";
import { getProof, toTrieKey, wordIn } from "../proof/get-proof.js";
import type { ProvedBlock } from "../proof/proved-block.js";
import { KEYS_PER_CALL, type ProvedStorage } from "../proof/proved-storage.js";
import type { HistoryReplay } from "../replay.js";
import { wordsIn } from "./guess.js";
import type { MappingKeys } from "./mapping-keys.js";

const WORDS_OF_DATA = 8;

/** A contract's past, as a source of names. A node that will not tell it only costs names. */
export class History {
  /** By their hashes, the slots that replays wrote. */
  readonly written = new Map<string, bigint>();
  /** Why some of it could not be read. */
  failure: string | undefined;
  readonly #block: ProvedBlock;
  readonly #storage: ProvedStorage;
  readonly #replay: HistoryReplay;
  readonly #keys: MappingKeys;
  readonly #roots = new Map<bigint, string>();
  /** The hashes of the storage's `asked`, which only grows. */
  readonly #askedKeys: bigint[] = [];
  /** The latest block whose state the node would not give. It is not asked for older ones again. */
  #lastPruned = 0n;
  /** In order, each block in which the contract logged, and the one before it. */
  #loggedBlocks: bigint[] = [];

  constructor(
    block: ProvedBlock,
    storage: ProvedStorage,
    replay: HistoryReplay,
    keys: MappingKeys,
  ) {
    this.#block = block;
    this.#storage = storage;
    this.#replay = replay;
    this.#keys = keys;
  }

  /** The words of each log: all logs if the node allows, else those of the last blocks. */
  async loggedWords(): Promise<bigint[][]> {
    const { node, header, task } = this.#block;
    const within = (from: bigint): Promise<ChainLog[] | undefined> =>
      this.#optional(fetchLogs(node, this.#storage.address, [], { from, to: header.number }, task));
    const recent = rangeEndingAt(header.number).from;
    const logs = (await within(0n)) ?? (recent > 0n ? await within(recent) : undefined) ?? [];
    const logged = logs.flatMap(({ blockNumber }) => [
      BigInt(blockNumber) - 1n,
      BigInt(blockNumber),
    ]);
    this.#loggedBlocks = [...new Set(logged)].sort((a, b) => Number(a - b));
    return logs.map(({ topics, data }) => [
      ...topics.slice(1).map(BigInt),
      ...wordsIn(data, WORDS_OF_DATA),
    ]);
  }

  /** A block in which a hashed slot went from empty to used. None if the node has not that state. */
  async findCreationBlock(key: string): Promise<bigint | undefined> {
    const witness = this.#findWitness(key);
    let [empty, used] = [this.#lastPruned, this.#block.base.number];
    while (used - empty > 1n) {
      // Most writes come with some log, and there are far fewer of those than blocks.
      const likely = this.#loggedBlocks.filter((number) => empty < number && number < used);
      const middle = likely[likely.length >> 1] ?? (empty + used) / 2n;
      if (this.#peek(middle, key) === undefined) await this.#prove(middle, [witness]);
      if (!this.#roots.has(middle)) this.#lastPruned = middle;
      if (this.#peek(middle, key)) used = middle;
      else empty = middle;
    }
    return used === 0n || (empty > 0n && !this.#roots.has(empty)) ? undefined : used;
  }

  /** Runs a block again until it has written a hashed slot. Gives the words of its calldata. */
  async replay(number: bigint, key?: string): Promise<bigint[][]> {
    const { node, task } = this.#block;
    const { address } = this.#storage;
    const block = await this.#optional(minedBlock(node, number, task));
    if (!block) return [];
    const all = block.transactions;
    const near = all.filter(({ to, input }) => to === address || input.includes(address.slice(2)));
    const isFound = (): boolean => key !== undefined && this.written.has(key);
    const see = (trace: Trace): boolean => {
      this.#learn(trace);
      return false;
    };

    // A guess of zero for what is not known yet is often right, and tells what to fetch at once.
    const missed = new Set<bigint>();
    const guessed = (owner: Address, slot: bigint): Promise<bigint> | undefined => {
      if (owner !== address) return undefined;
      const word = this.#peek(number - 1n, toTrieKey(slot));
      if (word === undefined) missed.add(slot);
      return Promise.resolve(word ?? 0n);
    };
    const known = (owner: Address, slot: bigint): Promise<bigint> | undefined => {
      const word = owner === address ? this.#peek(number - 1n, toTrieKey(slot)) : undefined;
      return word === undefined ? undefined : Promise.resolve(word);
    };
    if (key !== undefined && near.length > 0) {
      await this.#optional(this.#replay.run({ ...block, transactions: near }, see, guessed));
      const slots = isFound() ? [] : [...missed];
      for (let i = 0; i < slots.length; i += KEYS_PER_CALL) {
        await this.#prove(number - 1n, slots.slice(i, i + KEYS_PER_CALL));
      }
    }
    for (const transactions of near.length < all.length ? [near, all] : [all]) {
      if (isFound() || transactions.length === 0) continue;
      const until = (trace: Trace): boolean => see(trace) || isFound();
      await this.#optional(this.#replay.run({ ...block, transactions }, until, known));
    }
    return near.map(({ from, input }) => [BigInt(from), ...wordsIn(input, WORDS_OF_DATA)]);
  }

  #learn(trace: Trace): void {
    let wrote = false;
    for (const [action, frame] of listTraceActions(trace)) {
      if (action.type !== "sstore" || frame.address !== this.#storage.address) continue;
      this.written.set(toTrieKey(action.slot), action.slot);
      wrote = true;
    }
    if (wrote) for (const preimage of trace.preimages.values()) this.#keys.learn(preimage);
  }

  #peek(block: bigint, key: string): bigint | undefined {
    const root = this.#roots.get(block);
    const found = root === undefined ? undefined : this.#block.tries.find(root, key);
    return found && "value" in found ? wordIn(found.value) : undefined;
  }

  async #prove(block: bigint, slots: bigint[]): Promise<void> {
    const proof = await this.#optional(getProof(this.#block, this.#storage.address, slots, block));
    if (proof) this.#roots.set(block, proof.storageRoot);
  }

  /** The slot whose proof showed a leaf. It shows it in an older, smaller trie too. */
  #findWitness(key: string): bigint {
    const target = BigInt(`0x${key}`);
    let best = { slot: 0n, distance: 1n << 256n };
    for (const [i, slot] of this.#storage.asked.entries()) {
      this.#askedKeys[i] ??= BigInt(`0x${toTrieKey(slot)}`);
      const distance = this.#askedKeys[i] ^ target;
      if (distance < best.distance) best = { slot, distance };
    }
    return best.slot;
  }

  async #optional<T>(work: Promise<T>): Promise<T | undefined> {
    try {
      return await work;
    } catch (error) {
      if (!(error instanceof CupelError) || error.code === "CANCELLED") throw error;
      this.failure = error.message;
      return undefined;
    }
  }
}
