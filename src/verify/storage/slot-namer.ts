import { setImmediate } from "node:timers/promises";
import type { Hex } from "../../primitives/bytes.js";
import { count } from "../../primitives/wording.js";
import type { StorageLayout } from "../../project/types.js";
import { type StorageLocation, wrap } from "../../storage-layout/layout.js";
import { toTrieKey } from "../proof/get-proof.js";
import { LONGEST_PATH } from "../proof/grind.js";
import type { ProvedBlock } from "../proof/proved-block.js";
import type { ProvedStorage, TrieContents } from "../proof/proved-storage.js";
import type { HistoryReplay } from "../replay.js";
import { constantsIn, Guess } from "./guess.js";
import { History } from "./history.js";
import { Inventory } from "./inventory.js";
import { MappingKeys } from "./mapping-keys.js";

/** Paths of this many digits take a moment to grind. Real slots open longer ones for nothing. */
const SHORT_PATH = 4;
const SMALL_NUMBERS = Array.from({ length: 256 }, (_, i) => BigInt(i));
const MAX_REPLAYS = 256;
const MAX_FAILED_REPLAYS = 4;
const NESTED_LEVELS = 3;

export type NamedStorage = {
  storage: ProvedStorage;
  layout: StorageLayout;
  /** The code that runs on this storage. */
  codes: Hex[];
  keys?: MappingKeys;
  /** Whether a slot's word is accounted for, so that it needs no name. */
  isExpected?: (key: string, word: bigint) => boolean;
};

/** Opens a storage trie and names its leaves, from the cheapest source of names to the costliest. */
export class SlotNamer {
  readonly notes: string[] = [];
  contents!: TrieContents;
  inventory!: Inventory;
  readonly #block: ProvedBlock;
  readonly #subject: NamedStorage;
  readonly #keys: MappingKeys;
  readonly #history: History;
  /** By their hashes, slots that are used as they are, and so need no variable to explain them. */
  readonly #plain = new Map<string, bigint>();
  readonly #local: Map<string, bigint>;
  readonly #words = new Set<bigint>();
  readonly #replayed = new Set<bigint>();
  readonly #sought = new Set<string>();
  readonly #offered = new Set<string>();

  constructor(block: ProvedBlock, replay: HistoryReplay, subject: NamedStorage) {
    this.#block = block;
    this.#subject = subject;
    this.#keys = subject.keys ?? new MappingKeys();
    this.#history = new History(block, subject.storage, replay, this.#keys);
    this.#local = new Map(
      [...subject.storage.localSlots.keys()].map((slot) => [toTrieKey(slot), slot]),
    );
  }

  /** Without `toTheEnd` it gives up on branches that take more than seconds to open. */
  async run({ toTheEnd }: { toTheEnd: boolean }): Promise<void> {
    const steps = [
      () => this.#walk(SHORT_PATH),
      () => this.#guessFromState(),
      () => this.#guessFromLogs(),
      () => this.#guess([[...this.#words]], NESTED_LEVELS),
      () => this.#replayFork(),
      () => this.#replayFirstWrites(),
      () => this.#walk(LONGEST_PATH - 1),
      () => this.#replayFirstWrites(),
      () => (toTheEnd || !this.#hasSurplus() ? this.#walk(LONGEST_PATH) : undefined),
      () => this.#replayFirstWrites(),
    ];
    for (const step of steps) {
      await step();
      if (this.#isDone()) return;
    }
    const unnamed = this.#unnamed().filter((key) => this.getSlot(key) === undefined).length;
    if (unnamed === 0) return;
    const cause = this.#history.failure ?? "";
    this.notes.push(
      `No preimage was found for ${count(unnamed, "slot")}, listed by hash only. ${cause}`.trim(),
    );
  }

  getSlot(key: string): bigint | undefined {
    const named = this.inventory.variables.get(key)?.[0]?.slot;
    return named ?? this.#plain.get(key) ?? this.#history.written.get(key) ?? this.#local.get(key);
  }

  #isDone(): boolean {
    return this.contents.gaps.length === 0 && this.#unnamed().length === 0;
  }

  #hasSurplus(): boolean {
    return [...this.contents.words].some(([key, word]) => !this.#subject.isExpected?.(key, word));
  }

  #unnamed(): string[] {
    const known = [this.inventory.variables, this.#plain, this.#history.written];
    return [...this.contents.words]
      .filter(([key]) => !known.some((source) => source.has(key)))
      .filter(([key, word]) => !this.#subject.isExpected?.(key, word))
      .map(([key]) => key);
  }

  async #walk(longestPath: number): Promise<void> {
    await this.#subject.storage.walk(longestPath);
    await this.#settle();
  }

  /** Names lead to slots, their proofs to lengths, and those to more names. */
  async #settle(): Promise<void> {
    const { storage, layout } = this.#subject;
    const found = [...this.#plain, ...this.#history.written].filter(
      ([key]) => !this.#offered.has(key),
    );
    for (const [key] of found) this.#offered.add(key);
    let slots = found.map(([, slot]) => slot);
    do {
      await setImmediate(undefined, { signal: this.#block.task.signal });
      this.inventory = new Inventory(storage, layout, this.#keys);
      slots = [...slots, ...this.inventory.hidden];
    } while (await storage.open(slots.splice(0)));
    this.contents = storage.contents();
  }

  async #guessFromState(): Promise<void> {
    const { storage, codes } = this.#subject;
    const constants = codes.flatMap(constantsIn);
    for (const first of [...SMALL_NUMBERS, ...constants]) {
      for (let slot = first; ; slot = wrap(slot + 1n)) {
        const key = toTrieKey(slot);
        if (this.#plain.has(key) || storage.peek(key) === 0n) break;
        this.#plain.set(key, slot);
      }
    }
    const stored = [...this.contents.words.values()];
    const addresses = stored.map((word) => BigInt.asUintN(160, word));
    const words = [
      ...new Set([0n, 1n, BigInt(storage.address), ...constants, ...stored, ...addresses]),
    ];
    const small = SMALL_NUMBERS.flatMap((number) => [number, wrap(-number)]);
    await this.#guess([small, words], 1);
    for (const word of words) this.#words.add(word);
  }

  async #guessFromLogs(): Promise<void> {
    if (this.inventory.mappings.length === 0) return;
    this.#block.task.progress?.("Looking for the keys of mappings in logs");
    const logs = await this.#history.loggedWords();
    const words = [...new Set(logs.flat())];
    await this.#guess([words], 1);
    if (!this.#isDone()) await this.#guess(logs, NESTED_LEVELS);
    for (const word of words) this.#words.add(word);
  }

  /** The words of a group are tried together, as the keys of nested mappings. */
  async #guess(groups: bigint[][], levels: number): Promise<void> {
    const { storage, layout } = this.#subject;
    const { words, gaps } = this.contents;
    const isOutermost = ({ preimage }: StorageLocation): boolean => preimage === undefined;
    const outermost = this.inventory.mappings.filter(isOutermost);
    const inner = this.inventory.mappings.filter((mapping) => !isOutermost(mapping));
    const guess = new Guess(storage, layout, this.#keys, words.size + gaps.length);
    for (const group of groups) guess.try(outermost, group, levels);
    if (levels === 1) for (const group of groups) guess.try(inner, group, levels);
    await this.#settle();
  }

  async #replayFork(): Promise<void> {
    const { header, base } = this.#block;
    for (let number = header.number; number > base.number; number--) {
      if (this.#replayed.size >= MAX_REPLAYS) return;
      if (!this.#unnamed().some((key) => this.#local.has(key))) return;
      await this.#replay(number);
    }
  }

  async #replayFirstWrites(): Promise<void> {
    let failures = 0;
    while (this.#replayed.size < MAX_REPLAYS && failures < MAX_FAILED_REPLAYS) {
      const key = this.#unnamed().find((one) => !this.#sought.has(one) && !this.#local.has(one));
      if (key === undefined) return;
      this.#sought.add(key);
      const number = await this.#history.findCreationBlock(key);
      if (number !== undefined && !this.#replayed.has(number)) await this.#replay(number, key);
      failures = this.getSlot(key) === undefined ? failures + 1 : 0;
    }
  }

  async #replay(number: bigint, key?: string): Promise<void> {
    const left = count(this.#unnamed().length, "slot");
    this.#block.task.progress?.(`Replaying block ${number}, with ${left} left to name`);
    this.#replayed.add(number);
    await this.#guess(await this.#history.replay(number, key), NESTED_LEVELS);
  }
}
