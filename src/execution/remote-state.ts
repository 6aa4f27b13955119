import { blockHeader } from "../chain/blocks.js";
import { toWord } from "../decode/hex.js";
import { hexToBytes } from "../evm/bytes.js";
import type { Account, Address } from "../evm/types.js";
import type { Task } from "../task.js";
import type { Answer, Question } from "./messages.js";
import type { NodeCall } from "./node-call.js";
import type { PinnedBlock } from "./pinned-block.js";
import { keyOf } from "./state-line.js";

const MAX_KNOWN = 50_000;
const MAX_PREFETCHED = 2_000;
const PREFETCH_LANES = 8;
/** A call that needs no more than this is done before an access list could help it. */
const FETCHES_BEFORE_PREFETCH = 3;

type AccessList = { accessList: { address: unknown; storageKeys: unknown[] }[] };

/** Answers the engine's questions about a block from its node, for one simulation or campaign. */
export class RemoteState {
  readonly #block: PinnedBlock;
  readonly #call: NodeCall | undefined;
  readonly #task: Task;
  readonly #fetching = new Map<string, Promise<Answer>>();
  #fetches = 0;
  #isClosed = false;

  /** `call` is what will run, if that is known: the node is asked which state that needs. */
  constructor(block: PinnedBlock, call: NodeCall | undefined, task: Task) {
    this.#block = block;
    this.#call = call;
    this.#task = task;
  }

  async answer(question: Question): Promise<Answer> {
    const { known } = this.#block;
    const key = keyOf(question);
    const answer = known.get(key) ?? this.#fetching.get(key);
    if (answer !== undefined) return answer;

    // Prefetching only saves time: what it fails to get is asked for again, and fails aloud.
    if (++this.#fetches === FETCHES_BEFORE_PREFETCH + 1) this.#prefetch().catch(() => {});
    if (this.#fetches % 100 === 0) this.#task.progress?.(`Read ${this.#fetches} values of state`);
    const fetching = this.#fetch(question);
    this.#fetching.set(key, fetching);
    try {
      if (known.size >= MAX_KNOWN) known.clear();
      known.set(key, await fetching);
      return fetching;
    } finally {
      this.#fetching.delete(key);
    }
  }

  /** Ends the prefetching. */
  close(): void {
    this.#isClosed = true;
  }

  async #fetch(question: Question): Promise<Answer> {
    const { node, parameter } = this.#block;
    if (question.about === "account") return this.#fetchAccount(question.address);
    if (question.about === "storage") {
      const params = [question.address, toWord(question.slot), parameter];
      return node.quantity("eth_getStorageAt", params, this.#task);
    }
    const { hash } = await blockHeader(node, question.number, this.#task);
    return node.toQuantity(hash, "a block's hash");
  }

  async #fetchAccount(address: Address): Promise<Account> {
    const { node, parameter } = this.#block;
    const [balance, nonce, code] = await Promise.all([
      node.quantity("eth_getBalance", [address, parameter], this.#task),
      node.quantity("eth_getTransactionCount", [address, parameter], this.#task),
      node.bytes("eth_getCode", [address, parameter], this.#task),
    ]);
    return { balance, nonce, code: hexToBytes(code) };
  }

  async #prefetch(): Promise<void> {
    if (!this.#call) return;
    const { node, parameter } = this.#block;
    const params = [this.#call, parameter];
    const reply = await node.request<AccessList>("eth_createAccessList", params, this.#task);
    const questions = reply.accessList.flatMap((entry): Question[] => {
      const address = node.toBytes(entry.address, "an access list", 20);
      const slots = entry.storageKeys.map((key) => node.toQuantity(key, "an access list"));
      const reads = slots.map((slot) => ({ about: "storage", address, slot }) as const);
      return [{ about: "account", address }, ...reads];
    });

    const queue = questions.slice(0, MAX_PREFETCHED).values();
    const lane = async (): Promise<void> => {
      for (const question of queue) if (!this.#isClosed) await this.answer(question);
    };
    await Promise.all(Array.from({ length: PREFETCH_LANES }, lane)).finally(() => this.close());
  }
}
