import type { StorageLayout } from "../../project/types.js";
import {
  DEEPEST_VARIABLE,
  dataSlot,
  fixedLength,
  getPacking,
  getStorageShape,
  listMembers,
  listVariables,
  locateChunk,
  locateElement,
  locateLength,
  type StorageLocation,
  typeIn,
  wrap,
} from "../../storage-layout/layout.js";
import { bytesHead } from "../../storage-layout/packed.js";
import { toTrieKey } from "../proof/get-proof.js";
import { MAX_SLOTS, type ProvedStorage } from "../proof/proved-storage.js";
import type { MappingKeys } from "./mapping-keys.js";

/** A stored length is whatever the contract wants it to be. */
const LONGEST_ARRAY = BigInt(2 * MAX_SLOTS);
const MAX_VISITS = 20 * MAX_SLOTS;

/** Goes through a layout from the top, by the lengths in storage and the keys known so far. */
export class Inventory {
  /** By hashed slot, in the order of declaration: the variables in each slot that is in use. */
  readonly variables = new Map<string, StorageLocation[]>();
  readonly mappings: StorageLocation[] = [];
  /** Slots where the trie is not open far enough to tell. */
  readonly hidden: bigint[] = [];
  readonly #storage: ProvedStorage;
  readonly #keys: MappingKeys;
  #visits = 0;

  constructor(storage: ProvedStorage, layout: StorageLayout, keys: MappingKeys) {
    this.#storage = storage;
    this.#keys = keys;
    for (const variable of listVariables(layout)) this.#visit(variable, 0);
  }

  #visit(location: StorageLocation, depth: number): void {
    if (depth > DEEPEST_VARIABLE || ++this.#visits > MAX_VISITS) return;
    const shape = getStorageShape(location.type);
    if (shape === "mapping") {
      this.mappings.push(location);
      for (const entry of this.#keys.listEntries(location)) this.#visit(entry, depth + 1);
    } else if (shape === "struct") {
      for (const member of listMembers(location)) this.#visit(member.location, depth + 1);
    } else if (shape === "array") {
      this.#array(location, depth);
    } else {
      const word = this.#note(location);
      const head = shape === "bytes" ? bytesHead(word) : undefined;
      if (!head || head.content) return;
      for (let i = 0n; 32n * i < head.length && i < LONGEST_ARRAY; i++) {
        this.#visit(locateChunk(location, i), depth);
      }
    }
  }

  #array(array: StorageLocation, depth: number): void {
    const fixed = fixedLength(array.type);
    const length = fixed ?? this.#note(locateLength(array));
    if (length === 0n) return;
    const { perSlot } = getPacking(array);
    const isPlain = getStorageShape(typeIn(array.layout, array.type.base)) === "value";
    const start = fixed === undefined ? dataSlot(array) : array.slot;
    for (let row = 0n; row * perSlot < length && row < LONGEST_ARRAY; row++) {
      if (++this.#visits > MAX_VISITS) return;
      if (isPlain && this.#storage.peek(toTrieKey(wrap(start + row))) === 0n) continue;
      for (let i = row * perSlot; i < (row + 1n) * perSlot && i < length; i++) {
        this.#visit(locateElement(array, i), depth + 1);
      }
    }
  }

  #note(location: StorageLocation): bigint {
    const key = toTrieKey(location.slot);
    const word = this.#storage.peek(key);
    if (word === undefined) this.hidden.push(location.slot);
    else if (word !== 0n) this.variables.set(key, [...(this.variables.get(key) ?? []), location]);
    return word ?? 0n;
  }
}
