import { Chains } from "../../chain/chains.js";
import { keccakText, toHex } from "../../decode/hex.js";
import { CupelError } from "../../errors.js";
import { hexToBytes } from "../../evm/bytes.js";
import type { Hex } from "../../evm/types.js";
import type { Answer, Environment, Question } from "../../execution/messages.js";
import { type PinnedBlock, pinBlock } from "../../execution/pinned-block.js";
import { RemoteState } from "../../execution/remote-state.js";
import { keyOf } from "../../execution/state-line.js";
import { Cache, contentKey } from "../../store/cache.js";
import type { Task } from "../../task.js";
import { DEFAULTS } from "../config/config.js";
import type { Target } from "../target.js";
import { type FrozenState, freeze } from "./frozen.js";

/** A number, or an account's balance, nonce and code. */
type Stored = string | [string, string, Hex];

const FORMAT = "fork-state-1";
/** Nothing that was read may be forgotten, since a development node could answer anew. */
const MOST_VALUES = 2_000_000;
const MOST_STORED = 200_000;
const SAVE_EVERY_MS = 60_000;

function toStored(answer: Answer): Stored {
  if (typeof answer === "bigint") return `${answer}`;
  return [`${answer.balance}`, `${answer.nonce}`, toHex(answer.code)];
}

function fromStored(stored: Stored): Answer {
  if (typeof stored === "string") return BigInt(stored);
  return { balance: BigInt(stored[0]), nonce: BigInt(stored[1]), code: hexToBytes(stored[2]) };
}

/** The chain that a campaign starts from. Each value is fetched once, whichever workers need it. */
export class Fork {
  readonly environment: Environment;
  readonly note: string;
  readonly #remote: RemoteState;
  readonly #closing = new AbortController();
  readonly #known = new Map<string, Answer>();
  readonly #cache: Cache;
  /** Only a block that is read by its hash can never change, so only that has one. */
  readonly #cacheKey: string | undefined;
  #frozen: FrozenState | undefined;
  #saved = { size: 0, at: performance.now() };

  /** Without a block, the latest. */
  static async open(url: string, at: bigint | undefined, root: string, task: Task): Promise<Fork> {
    const node = await new Chains({}).node(url, task);
    const fork = new Fork(await pinBlock(node, at ?? "latest", task), new Cache(root));
    fork.#frozen = await freeze(node, fork.environment.block.number, task);
    await fork.#load();
    fork.#saved.size = fork.#known.size;
    return fork;
  }

  private constructor(pinned: PinnedBlock, cache: Cache) {
    const { node, environment, parameter } = pinned;
    const { chainId, block } = environment;
    this.environment = environment;
    this.note = `Forked chain ${chainId} at block ${block.number}, from ${node.label}.`;
    this.#remote = new RemoteState(pinned, undefined, { signal: this.#closing.signal });
    this.#cache = cache;
    // With the node in the key, one that lies cannot speak for another later.
    if (typeof parameter === "object")
      this.#cacheKey = contentKey(FORMAT, node.label, parameter.blockHash);
  }

  /** The target as it starts from here. A starting time or block that was set is kept. */
  under(target: Target): Target {
    const config = { ...target.config };
    const { timestamp, number } = this.environment.block;
    if (config.startTime === DEFAULTS.startTime) config.startTime = Number(timestamp);
    if (config.startBlock === DEFAULTS.startBlock) config.startBlock = Number(number);
    return { ...target, config, fork: { ...this.environment, frozen: this.#frozen } };
  }

  async answer(question: Question): Promise<Answer> {
    // Sequences move on to blocks that the chain does not have. Their hashes are made up.
    if (question.about === "blockHash" && question.number > this.environment.block.number)
      return BigInt(keccakText(`${question.number}`));
    const key = keyOf(question);
    const known = this.#known.get(key);
    if (known !== undefined) return known;
    if (this.#known.size >= MOST_VALUES) {
      const message = `The campaign has read ${MOST_VALUES} values of the fork's state, which is the limit. Have the harness choose among a few accounts.`;
      throw new CupelError("LIMIT_EXCEEDED", message);
    }
    const answer = await this.#remote.answer(question);
    this.#known.set(key, answer);
    if (performance.now() > this.#saved.at + SAVE_EVERY_MS) await this.#save();
    return answer;
  }

  close(): Promise<void> {
    this.#closing.abort();
    return this.#save();
  }

  async #load(): Promise<void> {
    const stored = this.#cacheKey && (await this.#cache.read<[string, Stored][]>(this.#cacheKey));
    for (const [key, value] of stored || []) {
      if (!this.#known.has(key)) this.#known.set(key, fromStored(value));
    }
  }

  async #save(): Promise<void> {
    const { size } = this.#saved;
    this.#saved = { size: this.#known.size, at: performance.now() };
    if (!this.#cacheKey || size === this.#known.size) return;
    // Another campaign may have added to it.
    await this.#load();
    const kept = [...this.#known].slice(0, MOST_STORED);
    await this.#cache.write(
      this.#cacheKey,
      kept.map(([key, answer]) => [key, toStored(answer)]),
    );
  }
}
