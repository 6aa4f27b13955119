// The nodes that tests may fork. Only the user names one: a project's `rpc_endpoints` are not read.

import type { BlockId } from "../chain/blocks.js";
import type { Node } from "../chain/node.js";
import { Endpoint, isUrl } from "../chain/rpc/endpoint.js";
import { CupelError } from "../primitives/errors.js";
import { sanitize } from "../primitives/sanitize.js";
import type { Task } from "../primitives/task.js";
import type { Environment } from "../state/environment.js";
import { Fork } from "../state/fork.js";
import { pinBlock } from "../state/pinned-block.js";
import type { StateRequest, StateValue } from "../state/state-request.js";
import type { Cache } from "../store/cache.js";

/** A block of a node. The host knows which by the id. */
export type TestFork = { id: number; environment: Environment };

export type Endpoints = {
  /** By what a test calls it, a node's URL or a network's name. */
  allowed: ReadonlyMap<string, string>;
  connect(node: string): Promise<Node>;
  /** How the user would allow an alias. */
  advice(alias: string): string;
};

function getIdentity(endpoint: string): string {
  return isUrl(endpoint) ? new Endpoint(endpoint).identity : endpoint.toLowerCase();
}

/** The forks of one run of tests, by id. */
export class Forks {
  readonly #disk: Cache;
  readonly #endpoints: Endpoints;
  readonly #notes: Set<string>;
  readonly #task: Task;
  readonly #forks: Fork[] = [];
  /** The latest block is asked for once, so that every test sees the same one. */
  readonly #opened = new Map<string, Promise<TestFork>>();

  constructor(endpoints: Endpoints, disk: Cache, notes: Set<string>, task: Task) {
    this.#disk = disk;
    this.#endpoints = endpoints;
    this.#notes = notes;
    this.#task = task;
  }

  /** `endpoint` is what a test gave to `createSelectFork`. */
  async named(endpoint: string, block: bigint | undefined): Promise<TestFork> {
    const { allowed, connect, advice } = this.#endpoints;
    const wanted = getIdentity(endpoint);
    const [, node] =
      [...allowed].find((pair) => pair.some((it) => getIdentity(it) === wanted)) ?? [];
    if (node === undefined) {
      const shown = isUrl(endpoint) ? new Endpoint(endpoint).label : sanitize(endpoint, 60);
      const message = `The test forks "${shown}", which you have not allowed. ${advice(shown)}`;
      throw new CupelError("UNSUPPORTED", message);
    }
    const key = `${block} ${node}`;
    const fork =
      this.#opened.get(key) ?? connect(node).then((at) => this.open(at, block ?? "latest"));
    this.#opened.set(key, fork);
    return fork;
  }

  async open(node: Node, block: BlockId): Promise<TestFork> {
    const pinned = await pinBlock(node, block, this.#task);
    const { environment } = pinned;
    this.#notes.add(`State was read from ${node.label} at block ${environment.block.number}.`);
    for (const warning of pinned.warnings) this.#notes.add(warning);
    // No node checks a test's outcome, and one that only passes for a real chain can edit its latest block.
    const disk = typeof block === "string" ? undefined : this.#disk;
    const fork = new Fork(pinned, { disk, makesUpLaterHashes: true }, this.#task);
    return { id: this.#forks.push(fork) - 1, environment };
  }

  answer(id: number, request: StateRequest): Promise<StateValue> {
    return (this.#forks[id] as Fork).answer(request);
  }

  async close(): Promise<void> {
    for (const fork of this.#forks) await fork.close();
  }
}
