import { bytesToHex, type Hex, hexToBytes } from "../primitives/bytes.js";
import { type Cache, contentKey } from "../store/cache.js";
import type { PinnedBlock } from "./pinned-block.js";
import type { StateValue } from "./state-request.js";

const FORMAT = "block-state-1";
const MAX_VALUES = 200_000;

/** A number, or an account's balance, nonce and code. */
type Stored = string | [string, string, Hex];

const caches = new WeakMap<PinnedBlock, BlockCache>();

/** What has been read of one block, by `getRequestKey`: shared by its forks, and kept on disk. */
export class BlockCache {
  readonly #key: string;
  readonly #values = new Map<string, StateValue>();
  #isLoaded = false;
  #isSaved = true;
  #queue: Promise<void> = Promise.resolve();

  /** Only a block that is read by its hash never changes, so no other has a cache. */
  static of(block: PinnedBlock): BlockCache | undefined {
    const { node, parameter } = block;
    if (typeof parameter !== "object") return undefined;
    // With the node in the key, one that lies cannot speak for another later, even on one host.
    const cache =
      caches.get(block) ?? new BlockCache(contentKey(FORMAT, node.identity, parameter.blockHash));
    caches.set(block, cache);
    return cache;
  }

  private constructor(key: string) {
    this.#key = key;
  }

  get(key: string): StateValue | undefined {
    return this.#values.get(key);
  }

  add(key: string, value: StateValue): void {
    if (this.#values.size >= MAX_VALUES || this.#values.has(key)) return;
    this.#values.set(key, value);
    this.#isSaved = false;
  }

  load(disk: Cache): Promise<void> {
    return this.#inTurn(async () => {
      if (!this.#isLoaded) await this.#read(disk);
    });
  }

  save(disk: Cache): Promise<void> {
    return this.#inTurn(async () => {
      if (this.#isSaved) return;
      // Another process may have added to it.
      await this.#read(disk);
      this.#isSaved = true;
      const entries = [...this.#values].map(([key, value]) => [key, toStored(value)]);
      await disk.write(this.#key, entries);
    });
  }

  clear(disk: Cache | undefined): Promise<void> {
    return this.#inTurn(async () => {
      this.#values.clear();
      this.#isSaved = true;
      await disk?.write(this.#key, []);
    });
  }

  async #read(disk: Cache): Promise<void> {
    for (const [key, stored] of (await disk.read<[string, Stored][]>(this.#key)) ?? []) {
      if (this.#values.size < MAX_VALUES && !this.#values.has(key))
        this.#values.set(key, fromStored(stored));
    }
    this.#isLoaded = true;
  }

  /** A save that overlapped a `clear` would bring back what was cleared. */
  #inTurn(work: () => Promise<void>): Promise<void> {
    this.#queue = this.#queue.then(work);
    return this.#queue;
  }
}

function toStored(value: StateValue): Stored {
  if (typeof value === "bigint") return `${value}`;
  return [`${value.balance}`, `${value.nonce}`, bytesToHex(value.code)];
}

function fromStored(stored: Stored): StateValue {
  if (typeof stored === "string") return BigInt(stored);
  return { balance: BigInt(stored[0]), nonce: BigInt(stored[1]), code: hexToBytes(stored[2]) };
}
