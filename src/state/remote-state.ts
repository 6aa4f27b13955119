import { setTimeout as sleep } from "node:timers/promises";
import { blockHeader } from "../chain/blocks.js";
import type { RpcCall } from "../chain/rpc/rpc.js";
import type { Address, Hex } from "../primitives/bytes.js";
import { hexToBytes, wordToHex } from "../primitives/bytes.js";
import type { Task } from "../primitives/task.js";
import type { PinnedBlock } from "./pinned-block.js";
import type { StateRequest, StateValue } from "./state-request.js";
import { getRequestKey } from "./state-request.js";

/** A transaction as `eth_call` takes it. */
export type NodeCall = {
  from: Address;
  to?: Address;
  data: Hex;
  value: bigint;
  gas: bigint;
  gasPrice?: bigint;
};

const MAX_KNOWN = 50_000;
const MAX_PREFETCHED = 5_000;
/** The node runs a call several times over to list what it touches, so it is given little gas. */
const MAX_LISTED_GAS = 16_000_000n;
/** After this long the engine asks for what it needs itself. */
const PREFETCH_PATIENCE_MS = 3_000;

type Read = Exclude<StateRequest, { about: "blockHash" }>;
type AccessList = { accessList?: { address: unknown; storageKeys: unknown[] | null }[] };

/** Answers the engine's requests for a block from its node, for one simulation. */
export class RemoteState {
  readonly #block: PinnedBlock;
  readonly #calls: NodeCall[];
  readonly #task: Task;
  readonly #closed = new AbortController();
  /** Several engines may ask the same at once. */
  readonly #fetching = new Map<string, Promise<StateValue>>();
  #prefetching: Promise<unknown> | undefined;
  #fetches = 0;

  /** `calls` are what will run, if that is known: the node is asked which state they need. */
  constructor(block: PinnedBlock, calls: NodeCall[] | undefined, task: Task) {
    this.#block = block;
    this.#calls = calls ?? [];
    const signal = AbortSignal.any([this.#closed.signal, ...(task.signal ? [task.signal] : [])]);
    this.#task = { ...task, signal };
  }

  async answer(request: StateRequest): Promise<StateValue> {
    const { known } = this.#block;
    const key = getRequestKey(request);
    if (!known.has(key) && this.#calls.length > 0) {
      // Prefetching only saves time: what it fails to get is asked for again, and fails aloud.
      this.#prefetching ??= Promise.race([
        this.#prefetch(),
        sleep(PREFETCH_PATIENCE_MS, undefined, { ref: false }),
      ]).catch(() => {});
      await this.#prefetching;
    }
    const kept = known.get(key) ?? this.#fetching.get(key);
    if (kept !== undefined) return kept;

    if (++this.#fetches % 100 === 0) this.#task.progress?.(`Read ${this.#fetches} values of state`);
    const fetching = this.#fetchOne(request).finally(() => this.#fetching.delete(key));
    this.#fetching.set(key, fetching);
    return fetching;
  }

  async #fetchOne(request: StateRequest): Promise<StateValue> {
    if (request.about !== "blockHash") return (await this.#fetch([request]))[0] as StateValue;
    const hash = await this.#blockHash(request.number);
    this.#block.known.set(getRequestKey(request), hash);
    return hash;
  }

  /** Ends the prefetching. */
  close(): void {
    this.#closed.abort();
  }

  async #blockHash(number: bigint): Promise<bigint> {
    const { node, environment } = this.#block;
    // A block override can look back at blocks that do not exist yet.
    if (number > environment.block.number) return 0n;
    return node.toQuantity((await blockHeader(node, number, this.#task)).hash, "a block's hash");
  }

  async #fetch(reads: Read[]): Promise<StateValue[]> {
    const { node, parameter, known } = this.#block;
    const calls = reads.flatMap((read): RpcCall[] => {
      if (read.about === "storage") {
        const params = [read.address, wordToHex(read.slot), parameter];
        return [{ method: "eth_getStorageAt", params }];
      }
      const methods = ["eth_getBalance", "eth_getTransactionCount", "eth_getCode"];
      return methods.map((method) => ({ method, params: [read.address, parameter] }));
    });
    const results = (await node.requestAll(calls, this.#task)).values();
    const quantity = (method: string): bigint => node.toQuantity(results.next().value, method);
    if (known.size >= MAX_KNOWN) known.clear();
    return reads.map((read) => {
      const answer =
        read.about === "storage"
          ? quantity("eth_getStorageAt")
          : {
              balance: quantity("eth_getBalance"),
              nonce: quantity("eth_getTransactionCount"),
              code: hexToBytes(node.toBytes(results.next().value, "eth_getCode")),
            };
      known.set(getRequestKey(read), answer);
      return answer;
    });
  }

  async #prefetch(): Promise<void> {
    const { environment, known } = this.#block;
    const parties = this.#calls.flatMap(({ from, to }) => (to ? [from, to] : [from]));
    const accounts = [environment.block.coinbase, ...parties].map(
      (address) => ({ about: "account", address }) as const,
    );
    const listed = await this.#listed().catch(() => []);
    const reads = new Map([...accounts, ...listed].map((read) => [getRequestKey(read), read]));
    const wanted = [...reads].filter(([key]) => !known.has(key)).map(([, read]) => read);
    await this.#fetch(wanted.slice(0, MAX_PREFETCHED));
  }

  /** What the node says that the calls touch, if it has `eth_createAccessList`. */
  async #listed(): Promise<Read[]> {
    const { node, parameter } = this.#block;
    const requests = this.#calls
      .filter(({ data, gas }) => data !== "0x" || gas > 21_000n)
      .map(({ gasPrice: _, ...call }) => {
        const gas = call.gas < MAX_LISTED_GAS ? call.gas : MAX_LISTED_GAS;
        return { method: "eth_createAccessList", params: [{ ...call, gas }, parameter] };
      });
    const replies = await node.requestAll(requests, this.#task, { optional: true });
    const entries = replies.flatMap((reply) => (reply as AccessList | undefined)?.accessList ?? []);
    return entries.flatMap((entry): Read[] => {
      const address = node.toBytes(entry.address, "an access list", 20);
      const slots = (entry.storageKeys ?? []).map((key) => node.toQuantity(key, "an access list"));
      const reads = slots.map((slot) => ({ about: "storage", address, slot }) as const);
      return [{ about: "account", address }, ...reads];
    });
  }
}
