import type { MessagePort } from "node:worker_threads";
import type { Failure } from "../errors.js";
import type { Account, Address, Block, Hardfork, Hex, Transaction } from "../evm/types.js";
import type { PackedTrace } from "./packed-trace.js";

/** The rules and the block under which transactions run. */
export type Environment = {
  hardfork: Hardfork;
  chainId: bigint;
  block: Block;
  maxCodeSize: number | undefined;
};

/** As in `eth_call`: `state` replaces an account's whole storage, `stateDiff` only those slots. */
export type AccountOverride = {
  balance?: bigint | undefined;
  nonce?: bigint | undefined;
  code?: Hex | undefined;
  state?: Map<bigint, bigint> | undefined;
  stateDiff?: Map<bigint, bigint> | undefined;
};
export type Overrides = Map<Address, AccountOverride>;

/** A rollup's deposit mints ether for its sender first, who keeps it even if the rest fails. */
export type Sendable = Transaction & { mint?: bigint };

/** What the host asks of the worker, and what each order gives back. */
export type Orders = {
  open(environment: Environment, overrides: Overrides): void;
  run(transaction: Sendable): PackedTrace;
  pass(transaction: Sendable): bigint;
  account(address: Address): Account;
  view(to: Address, data: Hex): Hex | undefined;
};

/** What any thread can be asked: its orders, by name. */
export type OrderBook = Record<string, (...args: never[]) => unknown>;
export type Order = { name: string; args: unknown[] };

/** What the worker asks of the host, and waits for. */
export type Question =
  | { about: "account"; address: Address }
  | { about: "storage"; address: Address; slot: bigint }
  | { about: "blockHash"; number: bigint };
export type Answer = Account | bigint;

export type Settled<T> = { value: T } | { failure: Failure };
export type WorkerMessage<Asked> = { question: Asked } | Settled<unknown>;

/** The host posts an answer to the port, then sets the flag on which the worker sleeps. */
export type AnswerLine = { port: MessagePort; flag: Int32Array };
