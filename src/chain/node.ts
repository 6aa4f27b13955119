import { type Address, type Hex, ZERO_ADDRESS } from "../primitives/bytes.js";
import { CupelError } from "../primitives/errors.js";
import type { Task } from "../primitives/task.js";
import { Batcher } from "./rpc/batch.js";
import { Endpoint } from "./rpc/endpoint.js";
import { type Connection, callRpc, getNodeError, type RpcCall } from "./rpc/rpc.js";

export type NodeOptions = Connection & {
  /** Only for the embedded Anvil: after a request went unanswered, the error if the process died. */
  embedded?: { explainExit(): Promise<CupelError | undefined> } | undefined;
};

/** The development nodes that we know, by the prefix of their own RPC methods. */
export type Dialect = "anvil" | "hardhat";

/** One Ethereum node. */
export class Node {
  /** The URL as it may be shown. */
  readonly label: string;
  /** Whether this is our own Anvil, which puts no limit on the size of code. */
  readonly isEmbedded: boolean;
  readonly #options: NodeOptions;
  readonly #batcher: Batcher;
  readonly #facts = new Map<string, unknown>();
  /** These settle when the changes that are queued have ended, and when the reads have too. */
  #changes: Promise<unknown> = Promise.resolve();
  #everything: Promise<unknown> = Promise.resolve();

  constructor(options: NodeOptions) {
    this.#options = options;
    this.#batcher = new Batcher(options);
    this.label = options.endpoint.label;
    this.isEmbedded = options.embedded !== undefined;
  }

  /** Tells nodes apart where their labels do not. Holds the key: never show or store it. */
  get identity(): string {
    return this.#options.endpoint.identity;
  }

  /**
   * A JSON-RPC call; a bigint among the parameters is sent as a hex quantity. A failure is
   * RPC_ERROR. When the node itself refused, `getNodeError` gives its code, reason and data.
   */
  async request<T>(method: string, params: unknown[] = [], task?: Task): Promise<T> {
    return (await this.#unlessDead(callRpc(this.#options, method, params, task))) as T;
  }

  /** Reads, in as few requests as the node allows. An `optional` one that it refuses has no result. */
  requestAll(calls: RpcCall[], task?: Task, { optional = false } = {}): Promise<unknown[]> {
    return this.#unlessDead(this.#batcher.all(calls, optional, task));
  }

  async #unlessDead<T>(answer: Promise<T>): Promise<T> {
    try {
      return await answer;
    } catch (error) {
      const wentUnanswered = (error as CupelError).code === "RPC_ERROR" && !getNodeError(error);
      throw (wentUnanswered && (await this.#options.embedded?.explainExit())) || error;
    }
  }

  /** A call whose result must be a number. */
  async quantity(method: string, params: unknown[] = [], task?: Task): Promise<bigint> {
    return this.toQuantity(await this.request(method, params, task), method);
  }

  /** A call whose result must be bytes. */
  async bytes(method: string, params: unknown[] = [], task?: Task): Promise<Hex> {
    return this.toBytes(await this.request(method, params, task), method);
  }

  toQuantity(value: unknown, what: string): bigint {
    if (typeof value === "string" && /^0x[0-9a-f]{1,64}$/i.test(value)) return BigInt(value);
    throw this.malformed(what, "a number");
  }

  toBytes(value: unknown, what: string, size?: number): Hex {
    const isHex = typeof value === "string" && /^0x[0-9a-f]*$/i.test(value);
    if (isHex && (size === undefined ? value.length % 2 === 0 : value.length === 2 + 2 * size)) {
      return value.toLowerCase() as Hex;
    }
    throw this.malformed(what, size === undefined ? "hex bytes" : `${size} hex bytes`);
  }

  /** Sanitizes text that the node chose. */
  quote(text: string): string {
    return Endpoint.quote(text, this.#options.endpoint, this.#options.upstream);
  }

  malformed(what: string, expected: string): CupelError {
    const message = `The node at ${this.label} gave something other than ${expected} for ${what}. Check it, or use another.`;
    return new CupelError("RPC_ERROR", message, { node: this.label });
  }

  /** Which development node this is, if it is one. */
  async dialect(task?: Task): Promise<Dialect | undefined> {
    if (this.isEmbedded) return "anvil";
    return this.#fact("dialect", async () => {
      const version = await this.request("web3_clientVersion", [], task).catch((error) => {
        const status = (error as CupelError).context?.status;
        // A front that withholds the method is not a development node.
        if (getNodeError(error) || [400, 403, 405].includes(status as number)) return "";
        throw error;
      });
      if (typeof version !== "string") return undefined;
      if (/^anvil\//i.test(version)) return "anvil";
      return /^(HardhatNetwork|edr)\//i.test(version) ? "hardhat" : undefined;
    });
  }

  async isDevelopment(task?: Task): Promise<boolean> {
    return (await this.dialect(task)) !== undefined;
  }

  /** The dialect, or an error that says what needed a development node. */
  async requireDevelopment(action: string, task?: Task): Promise<Dialect> {
    const dialect = await this.dialect(task);
    if (dialect) return dialect;
    const message = `${action} needs a development node (Anvil or Hardhat), and ${this.label} is not one. Make a local copy of its chain with fork_chain, and work on that.`;
    throw new CupelError("NOT_A_DEVELOPMENT_NODE", message, { node: this.label });
  }

  chainId(task?: Task): Promise<bigint> {
    return this.#fact("chainId", () => this.quantity("eth_chainId", [], task));
  }

  /** A development node's first account; elsewhere the zero address, which is only fit for reads. */
  async defaultSender(task?: Task): Promise<Address> {
    if (!(await this.isDevelopment(task))) return ZERO_ADDRESS;
    const accounts = await this.request<unknown>("eth_accounts", [], task);
    const first: unknown = Array.isArray(accounts) ? accounts[0] : undefined;
    return first === undefined ? ZERO_ADDRESS : this.toBytes(first, "eth_accounts", 20);
  }

  /** Runs work after all that was queued before it. The work must not queue more and wait for it. */
  exclusively<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#everything.then(work);
    this.#changes = result.catch(() => {});
    this.#everything = this.#changes;
    return result;
  }

  /**
   * Runs many reads between two changes, beside other such work. Only a development node needs
   * that: a revert or a cheat rewrites the block that is being read.
   */
  async whileSteady<T>(work: () => Promise<T>, task?: Task): Promise<T> {
    if (!(await this.isDevelopment(task))) return work();
    const result = this.#changes.then(work);
    this.#everything = Promise.allSettled([this.#everything, result]).then(() => {});
    return result;
  }

  /** A local port may hold a different node a minute later, so only remote facts are kept. */
  async #fact<T>(name: string, ask: () => Promise<T>): Promise<T> {
    if (this.#facts.has(name)) return this.#facts.get(name) as T;
    const fact = await ask();
    if (!this.#options.endpoint.isLoopback) this.#facts.set(name, fact);
    return fact;
  }
}
