// What cheatcodes need of nodes. Whoever runs the engine decides which they may reach.

import type { ChainLog } from "../chain/logs.js";
import type { Block, StateSource, Transaction } from "../evm/types.js";
import type { Address, Hex } from "../primitives/bytes.js";
import { CupelError } from "../primitives/errors.js";
import { createCachedSource } from "../state/cached-source.js";
import { askSource, type StateRequest, type StateValue } from "../state/state-request.js";

/** A rollup's deposit mints ether for its sender first. */
export type MinedTransaction = Transaction & { mint?: bigint };

/** A node's state, and the block in which transactions run on it. The host knows which by the id. */
export type ForkBlock = {
  id: number;
  block: Block;
  chainId: bigint;
  /** What is to be run on that state first. */
  earlier?: MinedTransaction[];
  /** The engine has been on that state from the start. */
  isEngineState?: boolean;
};

/** What a test calls a node, or the id of a `ForkBlock` of it. */
export type NodeName = string | number;

/** A node's refusal is an answer, since a test may expect it. */
export type NodeAnswer<Value> = { value: Value } | { refusal: string };

export type ForkMethods = {
  isAllowed(name: string): boolean;
  /** At a block, at a transaction, or at the latest block. */
  open(node: NodeName, at: bigint | Hex | undefined): ForkBlock;
  state(id: number, request: StateRequest): StateValue;
  transaction(id: number, hash: Hex): { transaction: MinedTransaction; block: Block };
  logs(id: number, address: Address, topics: Hex[], from: bigint, to: bigint): ChainLog[];
  header(id: number, number: bigint): Hex;
  /** Takes and gives JSON. */
  rpc(node: NodeName, method: string, params: string): NodeAnswer<string>;
};

/** A call of one of those, as a thread sends it to its host. */
export type ForkRequest = {
  [Method in keyof ForkMethods]: {
    about: "fork";
    method: Method;
    args: Parameters<ForkMethods[Method]>;
  };
}[keyof ForkMethods];

export type ForkHost = <Method extends keyof ForkMethods>(
  method: Method,
  ...args: Parameters<ForkMethods[Method]>
) => ReturnType<ForkMethods[Method]>;

export function toForkHost(ask: (request: ForkRequest) => unknown): ForkHost {
  return (method, ...args) => ask({ about: "fork", method, args } as ForkRequest) as never;
}

/** For an engine that is on one block of a node from the start. That node stands for any. */
export function createSingleBlockHost(
  fork: Pick<ForkBlock, "block" | "chainId">,
  source: StateSource,
): ForkHost {
  const { number } = fork.block;
  const methods: Partial<ForkMethods> = {
    isAllowed: () => true,
    state: (_id, request) => askSource(source, request),
    open(_node, at = number) {
      if (at === number)
        return { id: 0, block: fork.block, chainId: fork.chainId, isEngineState: true };
      const message = `The harness forks at ${at}, and the campaign at block ${number}. Add --rpc-block with its block or, if it needs several, run cupel test.`;
      throw new CupelError("INVALID_CONFIG", message);
    },
  };
  return (method, ...args) => {
    const run = methods[method] as ((...given: typeof args) => never) | undefined;
    if (run) return run(...args);
    const message =
      "In a campaign, the harness can only read the state of its node. Run it with cupel test.";
    throw new CupelError("UNSUPPORTED", message);
  };
}

/** It asks for each value once. */
export function getForkSource(host: ForkHost, id: number): StateSource {
  return createCachedSource((request) => host("state", id, request), undefined);
}
