import { Evm } from "../evm/evm.js";
import type { Account, StateSource } from "../evm/types.js";
import type { Address, Hex } from "../primitives/bytes.js";
import { bytesToHex, hexToBytes, ZERO_ADDRESS } from "../primitives/bytes.js";
import type { Environment } from "../state/environment.js";
import { type PackedTrace, packTrace } from "../trace/packed-trace.js";
import { recordTrace } from "../trace/record-trace.js";
import type { Sendable, StateOverrides } from "./messages.js";

const VIEW_GAS = 200_000n;

/** What the host asks of the worker. */
export type SimulationMethods = Pick<Executor, keyof Executor>;

/** Runs transactions one after another on the state of a source, and traces them. */
export class Executor {
  readonly #source: StateSource;
  #evm!: Evm;

  constructor(source: StateSource) {
    this.#source = source;
  }

  /** Forgets all state and starts again from the source's. */
  open({ block, ...rules }: Environment, overrides: StateOverrides): void {
    const options = { ...rules, source: this.#source, tier: "interpreter" } as const;
    if (this.#evm) this.#evm.reset(options);
    else this.#evm = new Evm(options);
    this.#evm.setBlock(block);

    for (const [address, { balance, nonce, code, state, stateDiff }] of overrides) {
      if (balance !== undefined) this.#evm.setAccount(address, { balance });
      if (nonce !== undefined) this.#evm.setAccount(address, { nonce });
      if (code !== undefined) this.#evm.setAccount(address, { code: hexToBytes(code) });
      if (state) this.#evm.clearStorage(address);
      for (const [slot, value] of state ?? stateDiff ?? []) {
        this.#evm.setStorage(address, slot, value);
      }
    }
  }

  /** The transaction's effects stay, for the next one to see. */
  run(transaction: Sendable): PackedTrace {
    this.#mint(transaction);
    return packTrace(recordTrace(this.#evm, (tracer) => this.#evm.transact(transaction, tracer)));
  }

  /** Runs a transaction for its effects alone, and gives the gas that it used. */
  pass(transaction: Sendable): bigint {
    this.#mint(transaction);
    return this.#evm.transact(transaction).gasUsed;
  }

  account(address: Address): Account {
    return this.#evm.account(address);
  }

  /** What a call returns, if it succeeds on little gas. It leaves no effect. */
  view(to: Address, data: Hex): Hex | undefined {
    const before = this.#evm.checkpoint();
    const call = { from: ZERO_ADDRESS, to, data: hexToBytes(data), gasLimit: VIEW_GAS };
    const { status, output } = this.#evm.transact({ ...call, simulated: true });
    const result = status === "success" ? bytesToHex(output) : undefined;
    this.#evm.restore(before);
    return result;
  }

  #mint({ from, mint }: Sendable): void {
    if (mint) this.#evm.setAccount(from, { balance: this.#evm.account(from).balance + mint });
  }
}
