// The nodes that tests may fork. Only the user names one: a project's `rpc_endpoints` are not read.

import type { BlockId } from "../chain/blocks.js";
import type { Node } from "../chain/node.js";
import { Endpoint, isUrl } from "../chain/rpc/endpoint.js";
import { madeUpBlockHash } from "../evm/block-hash.js";
import { CupelError } from "../primitives/errors.js";
import { sanitize } from "../primitives/sanitize.js";
import type { Task } from "../primitives/task.js";
import { pinBlock } from "../state/pinned-block.js";
import { RemoteState } from "../state/remote-state.js";
import type { StateRequest, StateValue } from "../state/state-request.js";
import type { TestFork } from "./messages.js";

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

export class Forks {
  readonly #endpoints: Endpoints;
  readonly #notes: Set<string>;
  readonly #task: Task;
  readonly #states: { remote: RemoteState; number: bigint }[] = [];
  /** The latest block is asked for once, so that every test sees the same one. */
  readonly #opened = new Map<string, Promise<TestFork>>();

  constructor(endpoints: Endpoints, notes: Set<string>, task: Task) {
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
    const remote = new RemoteState(pinned, undefined, this.#task);
    for (const warning of pinned.warnings) this.#notes.add(warning);
    return {
      id: this.#states.push({ remote, number: environment.block.number }) - 1,
      environment,
    };
  }

  async answer(id: number, request: StateRequest): Promise<StateValue> {
    const { remote, number } = this.#states[id] as { remote: RemoteState; number: bigint };
    // `vm.roll` moves on to blocks that the fork does not have.
    if (request.about === "blockHash" && request.number > number) {
      return madeUpBlockHash(request.number);
    }
    return remote.answer(request);
  }
}
