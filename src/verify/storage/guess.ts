import { decodeWord } from "../../abi/decode.js";
import { nextPc } from "../../evm/opcodes.js";
import { type Hex, hexToBuffer, wordToHex } from "../../primitives/bytes.js";
import { hashDigits } from "../../primitives/hasher.js";
import type { StorageLayout, StorageType } from "../../project/types.js";
import {
  countSlots,
  fixedLength,
  getStorageShape,
  type StorageLocation,
  toAbiType,
  typeIn,
  wrap,
} from "../../storage-layout/layout.js";
import { toTrieKey } from "../proof/get-proof.js";
import type { ProvedStorage } from "../proof/proved-storage.js";
import type { MappingKeys } from "./mapping-keys.js";

const LEAST_TRIES = 300_000;
const TRIES_PER_SLOT = 12;
const DEEPEST = 8;
const ELEMENTS_TRIED = 4n;

/** One search for the keys of mappings among some words, with a bound on its effort. */
export class Guess {
  readonly #storage: ProvedStorage;
  readonly #layout: StorageLayout;
  readonly #keys: MappingKeys;
  #triesLeft: number;

  /** The effort grows with the number of slots that there are to name. */
  constructor(storage: ProvedStorage, layout: StorageLayout, keys: MappingKeys, slots: number) {
    this.#triesLeft = Math.max(LEAST_TRIES, TRIES_PER_SLOT * slots);
    this.#storage = storage;
    this.#layout = layout;
    this.#keys = keys;
  }

  /** Tries the words as keys, through as many levels of nested mappings as given. */
  try(mappings: StorageLocation[], words: bigint[], levels: number): void {
    for (const { type, slot } of mappings) this.#mapping(type, slot, words, levels, 0);
  }

  #mapping(
    type: StorageType,
    slot: bigint,
    words: bigint[],
    levels: number,
    depth: number,
  ): boolean {
    if (levels === 0 || this.#triesLeft < 0) return this.#keys.has(slot);
    const keyType = toAbiType(typeIn(this.#layout, type.key));
    const valueType = typeIn(this.#layout, type.value);
    const suffix = wordToHex(slot).slice(2);
    const tried = new Set<bigint>();
    const isKey = (word: bigint): boolean => {
      if (tried.has(word) || (keyType && decodeWord(keyType, word) === undefined)) return false;
      if (--this.#triesLeft < 0) return false;
      tried.add(word);
      const key = wordToHex(word);
      const entry = BigInt(`0x${hashDigits(key.slice(2) + suffix)}`);
      if (!this.#isInUse(valueType, entry, words, levels - 1, depth + 1)) return false;
      this.#keys.add(slot, key);
      return true;
    };
    for (const word of words) {
      if (!isKey(word)) continue;
      // Counters make runs of keys.
      for (let next = wrap(word + 1n); isKey(next); ) next = wrap(next + 1n);
      for (let next = wrap(word - 1n); isKey(next); ) next = wrap(next - 1n);
    }
    return this.#keys.has(slot);
  }

  /** A slot under a branch that is still closed counts as in use, until its proof says otherwise. */
  #isInUse(
    type: StorageType,
    slot: bigint,
    words: bigint[],
    levels: number,
    depth: number,
  ): boolean {
    if (depth > DEEPEST) return false;
    const shape = getStorageShape(type);
    if (shape === "mapping") return this.#mapping(type, slot, words, levels, depth);
    const length = fixedLength(type);
    const parts = (type.members ?? []).map((member) => ({
      id: member.type,
      at: BigInt(member.slot),
    }));
    if (length !== undefined) {
      const stride = countSlots(typeIn(this.#layout, type.base));
      for (let i = 0n; i < ELEMENTS_TRIED && i * stride < countSlots(type); i++) {
        parts.push({ id: type.base as string, at: i * stride });
      }
    }
    if (parts.length === 0) return this.#storage.peek(toTrieKey(slot)) !== 0n;
    return parts
      .map(({ id, at }) =>
        this.#isInUse(typeIn(this.#layout, id), wrap(slot + at), words, levels, depth + 1),
      )
      .includes(true);
  }
}

/** What code pushes that is long enough to be an address, a role or a slot. */
export function constantsIn(code: Hex): bigint[] {
  const bytes = hexToBuffer(code);
  const constants = new Set<bigint>();
  for (let pc = 0; pc < bytes.length; pc = nextPc(bytes, pc)) {
    const size = nextPc(bytes, pc) - pc - 1;
    if (size >= 16) constants.add(BigInt(`0x0${bytes.toString("hex", pc + 1, pc + 1 + size)}`));
  }
  return [...constants];
}

/** The whole words at the end of some data, which leaves out a selector. */
export function wordsIn(data: Hex, most: number): bigint[] {
  const start = 2 + ((data.length - 2) % 64);
  const words = data.slice(start, start + 64 * most).match(/.{64}/g) ?? [];
  return words.map((digits) => BigInt(`0x${digits}`));
}
