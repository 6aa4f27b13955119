import { Chains } from "../../chain/chains.js";
import type { Node } from "../../chain/node.js";
import { madeUpBlockHash } from "../../evm/block-hash.js";
import type { Address } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import type { Task } from "../../primitives/task.js";
import { fromStored, type Stored, toStored } from "../../state/cache.js";
import type { Environment } from "../../state/environment.js";
import { type PinnedBlock, pinBlock } from "../../state/pinned-block.js";
import { RemoteState } from "../../state/remote-state.js";
import type { StateRequest, StateValue } from "../../state/state-request.js";
import { getRequestKey } from "../../state/state-request.js";
import { Cache, contentKey } from "../../store/cache.js";
import type { Target } from "../campaign/target.js";
import { DEFAULTS } from "../config/config.js";
import { type FrozenState, freeze, localLayer } from "./frozen.js";

const FORMAT = "fork-state-1";
/** Nothing that was read may be forgotten, since a development node could answer anew. */
const MAX_VALUES = 2_000_000;
const MAX_STORED = 200_000;
const SAVE_EVERY_MS = 60_000;

/** The chain that a campaign starts from. Each value is fetched once, whichever workers need it. */
export class CampaignFork {
  readonly environment: Environment;
  readonly note: string;
  readonly #remote: RemoteState;
  readonly #closing = new AbortController();
  readonly #task = { signal: this.#closing.signal };
  readonly #known = new Map<string, StateValue>();
  readonly #cache: Cache;
  /** Only a block that is read by its hash can never change, so only that has one. */
  readonly #cacheKey: string | undefined;
  #frozen: FrozenState | undefined;
  #isDevelopment = false;
  #fetching = 0;
  /** Of an Anvil that is itself a fork: the chain under the changes that `#known` starts with. */
  #underlying: RemoteState | undefined;
  #saved = { size: 0, at: performance.now() };

  /** Without a block, the latest. */
  static async open(
    url: string,
    at: bigint | undefined,
    root: string,
    task: Task,
  ): Promise<CampaignFork> {
    return CampaignFork.of(await new Chains({}).node(url, task), at, root, task);
  }

  static async of(
    node: Node,
    at: bigint | undefined,
    root: string,
    task: Task,
  ): Promise<CampaignFork> {
    const fork = new CampaignFork(await pinBlock(node, at ?? "latest", task), new Cache(root));
    const { number } = fork.environment.block;
    fork.#isDevelopment = await node.isDevelopment(task);
    fork.#frozen = await freeze(node, number, task);
    const layer = fork.#frozen ? undefined : await localLayer(node, number, task);
    for (const [key, answer] of layer?.state ?? []) fork.#known.set(key, answer);
    fork.#underlying = layer && new RemoteState(layer.under, undefined, fork.#task);
    await fork.#load();
    fork.#saved.size = fork.#known.size;
    return fork;
  }

  private constructor(pinned: PinnedBlock, cache: Cache) {
    const { node, environment, parameter } = pinned;
    const { chainId, block } = environment;
    this.environment = environment;
    this.note = `Forked chain ${chainId} at block ${block.number}, from ${node.label}.`;
    this.#remote = new RemoteState(pinned, undefined, this.#task);
    this.#cache = cache;
    // With the node in the key, one that lies cannot speak for another later.
    if (typeof parameter === "object")
      this.#cacheKey = contentKey(FORMAT, node.label, parameter.blockHash);
  }

  /** The target as it starts from here. A starting time or block that was set is kept. */
  under(target: Target): Target {
    const config = { ...target.config };
    const { timestamp, number } = this.environment.block;
    const isOpen = (key: "startTime" | "startBlock"): boolean =>
      config[key] === DEFAULTS[key] || (target.suite !== undefined && !config.chosen.includes(key));
    if (isOpen("startTime")) config.startTime = Number(timestamp);
    if (isOpen("startBlock")) config.startBlock = Number(number);
    // The chain's contracts may use opcodes that the project's evm_version lacks.
    if (!config.chosen.includes("hardfork")) config.hardfork = DEFAULTS.hardfork;
    const fork = { ...this.environment, frozen: this.#frozen, isDevelopment: this.#isDevelopment };
    return { ...target, config, fork };
  }

  /** Whether nothing that is done to the node later can change what this answers. */
  get isFixed(): boolean {
    return !this.#isDevelopment || this.#frozen !== undefined || this.#underlying !== undefined;
  }

  /** The contracts in the copy: all of a local chain's, and those of a fork that it has met. */
  contracts(): Address[] {
    return [...(this.#frozen ?? (this.#underlying && this.#known) ?? [])].flatMap(
      ([key, answer]) =>
        typeof answer === "object" && answer.code.length > 0 ? (key.split(",")[1] as Address) : [],
    );
  }

  async answer(request: StateRequest): Promise<StateValue> {
    // Sequences move on to blocks that the chain does not have.
    if (request.about === "blockHash" && request.number > this.environment.block.number)
      return madeUpBlockHash(request.number);
    const key = getRequestKey(request);
    const known = this.#known.get(key);
    if (known !== undefined) return known;
    if (this.#known.size >= MAX_VALUES) {
      const message = `The campaign has read ${MAX_VALUES} values of the fork's state, which is the limit. Have the harness choose among a few accounts.`;
      throw new CupelError("LIMIT_EXCEEDED", message);
    }
    this.#fetching++;
    const answer = await this.#fetch(request).finally(() => this.#fetching--);
    this.#known.set(key, answer);
    if (performance.now() > this.#saved.at + SAVE_EVERY_MS) await this.#save();
    return answer;
  }

  /** With no fetch to abandon, it goes on answering: questions about a campaign outlive it. */
  close(): Promise<void> {
    if (this.#fetching > 0) this.#closing.abort();
    return this.#save();
  }

  #fetch(request: StateRequest): Promise<StateValue> {
    if (request.about !== "blockHash") return (this.#underlying ?? this.#remote).answer(request);
    return this.#remote.answer(request).catch((error) => {
      // A development chain may have been taken back, or replaced, since it was copied.
      if (this.#isDevelopment && this.isFixed) return madeUpBlockHash(request.number);
      throw error;
    });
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
    const kept = [...this.#known].slice(0, MAX_STORED);
    await this.#cache.write(
      this.#cacheKey,
      kept.map(([key, answer]) => [key, toStored(answer)]),
    );
  }
}
