import type { Address } from "../primitives/bytes.js";
import { CupelError } from "../primitives/errors.js";
import type { Task } from "../primitives/task.js";
import type { AnvilOptions } from "./anvil/anvil.js";
import { EmbeddedAnvil } from "./anvil/embedded.js";
import { Snapshots } from "./anvil/snapshots.js";
import { type BlockId, blockHeader } from "./blocks.js";
import { Node } from "./node.js";
import { Endpoint } from "./rpc/endpoint.js";
import { locateNode, variableStem } from "./rpc/networks.js";
import { ChainDeployments } from "./transactions/deployments.js";

export type ChainsOptions = {
  /** The node for callers that name none. */
  rpc?: string;
  /** A URL or a network's name that the embedded Anvil forks when it starts. */
  fork?: string;
};

export type ForkedChain = { node: Node; upstream: Node; replaced: boolean };

/** The nodes of one session: those that callers name, and the embedded Anvil. */
export class Chains {
  readonly snapshots = new Snapshots();
  readonly deployments = new ChainDeployments();
  readonly #options: ChainsOptions;
  readonly #named = new Map<string, Node>();
  #embedded: EmbeddedAnvil | undefined;
  /** What the embedded chain forks. It is pinned, so that a restart comes back to the same block. */
  #fork: AnvilOptions["fork"];
  #queue: Promise<unknown> = Promise.resolve();
  #isClosed = false;

  constructor(options: ChainsOptions) {
    this.#options = options;
  }

  /** The process id of the embedded Anvil, once it has started. */
  get anvilPid(): number | undefined {
    return this.#embedded?.pid;
  }

  /** The node that `rpc` names; else a fork that was asked for; else the default; else our own. */
  async node(rpc?: string, task: Task = {}): Promise<Node> {
    const name = rpc?.trim() || (this.#fork ? undefined : this.#options.rpc);
    if (name) return (await this.#connect(name, task)).node;
    return this.#inTurn(async () => {
      const last = this.#embedded;
      if (last && !last.hasEnded) return last.node;
      if (last) this.snapshots.abandon(last.node);
      if (last && !last.wasEndReported) throw last.reportEnd();
      const source = this.#options.fork;
      if (source && !this.#fork) return (await this.#startFork(source, "latest", task)).node;
      task.progress?.("Starting Anvil");
      this.#embedded = await EmbeddedAnvil.start(this.#fork);
      return this.#embedded.node;
    });
  }

  /** By contract id, what we deployed on the default node and is still there. Starts no chain. */
  async deployedAddresses(task?: Task): Promise<Map<string, Address>> {
    const name = this.#fork ? undefined : this.#options.rpc;
    const embedded = this.#embedded?.hasEnded ? undefined : this.#embedded?.node;
    const current = name
      ? this.#named.get(new Endpoint((await locateNode(name)).url).identity)
      : embedded;
    return current ? this.deployments.addresses(current, task) : new Map();
  }

  /** Replaces the embedded chain with a fork. If the fork fails, the old chain stays as it was. */
  fork(source: string, block: BlockId, task: Task = {}): Promise<ForkedChain> {
    return this.#inTurn(() => this.#startFork(source, block, task));
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#queue;
    await this.#embedded?.stop();
  }

  async #startFork(source: string, block: BlockId, task: Task): Promise<ForkedChain> {
    const { node: upstream, url } = await this.#connect(source, task);
    if (upstream.isEmbedded) {
      const message =
        "The embedded chain cannot fork itself. Use create_snapshot to keep its state.";
      throw new CupelError("INVALID_ARGUMENT", message);
    }
    // Asking first gives our own quick errors, where Anvil would retry at length.
    const { number: blockNumber } = await blockHeader(upstream, block, task);
    task.progress?.(`Forking ${upstream.label} at block ${blockNumber}`);
    const fork = { url, blockNumber };
    const next = await EmbeddedAnvil.start(fork);
    if (task.signal?.aborted) {
      await next.stop();
      throw new CupelError("CANCELLED", "The fork was cancelled, and the chain is as it was.");
    }
    const last = this.#embedded;
    const replaced = last !== undefined && !last.hasEnded;
    [this.#embedded, this.#fork] = [next, fork];
    if (last) {
      await last.node.exclusively(() => last.stop());
      this.snapshots.abandon(last.node);
    }
    return { node: next.node, upstream, replaced };
  }

  async #connect(name: string, task: Task): Promise<{ node: Node; url: string }> {
    const { url, network } = await locateNode(name);
    const endpoint = new Endpoint(url);
    const { identity } = endpoint;
    if (identity === this.#embedded?.endpoint.identity) return { node: this.#embedded.node, url };
    const node = this.#named.get(identity) ?? new Node({ endpoint });
    this.#named.set(identity, node);
    const chainId = network && (await node.chainId(task));
    if (network && chainId !== network.chainId) {
      const message = `The node at ${node.label} serves chain ${chainId}, but ${network.name} is chain ${network.chainId}. Correct ${variableStem(network.name)}_RPC_URL, or give the node's URL.`;
      throw new CupelError("INVALID_CONFIG", message);
    }
    return { node, url };
  }

  /** Starts, replacements and the close of the embedded chain happen one at a time. */
  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(() => {
      if (this.#isClosed) throw new CupelError("CANCELLED", "The server is closing.");
      return work();
    });
    this.#queue = result.catch(() => {});
    return result;
  }
}
