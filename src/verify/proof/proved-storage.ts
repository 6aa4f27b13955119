import type { Address } from "../../primitives/bytes.js";
import { encodeRlp, integerDigits } from "../../primitives/rlp.js";
import { Inconclusive } from "../inconclusive.js";
import { badProof, getProof, type ProofSource, toTrieKey, wordIn } from "./get-proof.js";
import { Grinder } from "./grind.js";

/** Beyond those asserted. docs/verify.md says what stands in the way of more. */
export const MAX_SLOTS = 100_000;
/** Asked for with the account. No one uses them, so their paths tell the trie's size fairly. */
export const SAMPLE_SLOTS = Array.from({ length: 64 }, (_, i) => 3n ** 160n + BigInt(i));
/** Geth takes 1,024. */
export const KEYS_PER_CALL = 1000;

/** Non-zero words by hashed slot, and the paths under which more are hidden. */
export type TrieContents = { words: Map<string, bigint>; gaps: string[] };

/** One account's storage trie, as far as proofs have opened it, under a fork's local changes. */
export class ProvedStorage {
  readonly address: Address;
  readonly root: string;
  readonly localSlots: Map<bigint, bigint>;
  /** Every slot that a proof was asked for. */
  readonly asked = [...SAMPLE_SLOTS];
  readonly #source: ProofSource;
  readonly #block: bigint;
  readonly #localWords: Map<string, bigint>;
  readonly #grinder = new Grinder();
  #keysPerCall = KEYS_PER_CALL;
  #limit = MAX_SLOTS;

  constructor(
    source: ProofSource,
    place: { address: Address; block: bigint; root: string },
    localSlots: Map<bigint, bigint>,
  ) {
    this.#source = source;
    this.address = place.address;
    this.#block = place.block;
    this.root = place.root;
    this.localSlots = localSlots;
    this.#localWords = new Map([...localSlots].map(([slot, word]) => [toTrieKey(slot), word]));
  }

  /** Nothing if the trie is not open that far. */
  peek(key: string): bigint | undefined {
    const local = this.#localWords.get(key);
    if (local !== undefined) return local;
    const found = this.#source.tries.find(this.root, key);
    return "gap" in found ? undefined : wordIn(found.value);
  }

  async read(slot: bigint): Promise<bigint> {
    await this.open([slot]);
    return this.peek(toTrieKey(slot)) as bigint;
  }

  /** Builds the trie of what is expected. Wherever that is right, no proof has to be fetched. */
  expect(words: Map<string, bigint>): void {
    const leaves = [...words].filter(([, word]) => word !== 0n);
    this.#source.tries.build(
      new Map(leaves.map(([key, word]) => [key, encodeRlp(integerDigits(word))])),
    );
    this.#limit = MAX_SLOTS + leaves.length;
  }

  /** Fetches the proofs of those slots that are not yet known. Tells whether there were any. */
  async open(slots: Iterable<bigint>): Promise<boolean> {
    const { tries, task, node } = this.#source;
    const unknown = [...new Set(slots)].filter(
      (slot) => "gap" in tries.find(this.root, toTrieKey(slot)),
    );
    for (let done = 0; done < unknown.length; ) {
      const batch = unknown.slice(done, done + this.#keysPerCall);
      task.progress?.(`Reading storage: ${this.asked.length + batch.length} proofs`);
      const proof = await getProof(this.#source, this.address, batch, this.#block).catch(
        (error) => {
          if (error?.kind !== "no-proofs" || batch.length === 1) throw error;
          this.#keysPerCall = Math.ceil(batch.length / 4);
        },
      );
      if (!proof) continue;
      if (proof.storageRoot !== this.root)
        throw badProof(node, "is of another state than its last");
      this.asked.push(...batch);
      done += batch.length;
    }
    return unknown.length > 0;
  }

  /** Opens every branch whose path has at most that many digits. */
  async walk(longestPath: number): Promise<void> {
    for (;;) {
      const slots = await this.#grinder.slotsUnder(
        this.contents().gaps,
        longestPath,
        this.#source.task,
      );
      if (!(await this.open(slots))) return;
    }
  }

  contents(): TrieContents {
    const { leaves, gaps, isCut } = this.#source.tries.list(this.root, this.#limit);
    if (isCut) throw this.#tooLarge(`more than ${this.#limit}`);
    const size = gaps.length > 0 ? this.#estimate() : 0;
    if (size > 2 * this.#limit) throw this.#tooLarge(`about ${Number(size.toPrecision(1))}`);

    const words = new Map([...leaves].map(([key, leaf]) => [key, wordIn(leaf)]));
    for (const [key, word] of this.#localWords) words.set(key, word);
    // Anvil keeps a leaf for a slot that was cleared.
    return { words: new Map([...words].filter(([, word]) => word !== 0n)), gaps };
  }

  /** A low guess: the mean is at the mercy of one deep path, so the largest few are left out. */
  #estimate(): number {
    const breadths = SAMPLE_SLOTS.map((slot) => this.#source.tries.find(this.root, toTrieKey(slot)))
      .map((found) => ("gap" in found ? 0 : found.breadth))
      .sort((a, b) => a - b);
    return breadths.slice(0, -4).reduce((sum, breadth) => sum + breadth) / breadths.length;
  }

  #tooLarge(count: string): Inconclusive {
    const message = `The contract has ${count} slots in use, and ${MAX_SLOTS} can be listed at most. Check only the slots that you assert, with partial: true; the result is then labelled as partial.`;
    return new Inconclusive("too-large", message);
  }
}
