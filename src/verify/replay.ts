import { type BlockId, blockParameter } from "../chain/blocks.js";
import type { Account } from "../evm/types.js";
import { type Address, type Hex, hexToBytes } from "../primitives/bytes.js";
import { CupelError } from "../primitives/errors.js";
import type { SimulationPool } from "../simulation/simulation-pool.js";
import { Fork } from "../state/fork.js";
import { type PinnedBlock, pinBlock, UNLIMITED_CODE } from "../state/pinned-block.js";
import type { StateRequest, StateValue } from "../state/state-request.js";
import type { Frame, Trace } from "../trace/trace.js";
import type { MinedBlock, MinedTransaction } from "./mined.js";
import type { ProvedBlock } from "./proof/proved-block.js";

export const STRANGER: Address = "0x00000000000000000000000000000000c09e1c09";
const NO_CODE = new Uint8Array();
const FUNDS = 1n << 160n;
const CALL_GAS = 1_000_000n;

/** Answers for some slots in the node's place. */
export type ReplayShortcut = (address: Address, slot: bigint) => Promise<bigint> | undefined;

/**
 * Runs old transactions again to see what they hash and create. To spare requests it is not exact
 * about fees and balances, so what it gives must be confirmed by a hash or by proved code.
 */
export class HistoryReplay {
  readonly #block: ProvedBlock;
  readonly #engines: () => Promise<SimulationPool>;
  readonly #contracts = new Map<Address, { since: bigint; account: Account }>();
  #rules: PinnedBlock | undefined;

  constructor(block: ProvedBlock, engines: () => Promise<SimulationPool>) {
    this.#block = block;
    this.#engines = engines;
  }

  /** The frames of a call on the block's proved code and storage, in which the node has no say. */
  async call(from: Address, to: Address, input: Hex, gasLimit = CALL_GAS): Promise<Frame[]> {
    const { environment } = await this.#pinned();
    let fault: unknown;
    const answer = async (request: StateRequest): Promise<StateValue> => {
      if (request.about === "blockHash") return 0n;
      const { address } = request;
      const isBystander = address !== to && [from, environment.block.coinbase].includes(address);
      if (request.about === "account" && isBystander) {
        return { balance: FUNDS, nonce: 0n, code: NO_CODE };
      }
      const { code, storage } = await this.#block.account(address);
      if (request.about === "storage") return storage.read(request.slot);
      return { balance: 0n, nonce: 1n, code: hexToBytes(code) };
    };
    const provider = (request: StateRequest): Promise<StateValue> =>
      answer(request).catch((error) => {
        // It would come back from the engine's thread as plain data.
        fault = error;
        throw error;
      });
    const world = { environment, overrides: new Map(), provider };
    const call = { from, to, data: hexToBytes(input), value: 0n, gasLimit };
    const trace = await (await this.#engines())
      .inSandbox(world, this.#block.task, (sandbox) => sandbox.run({ ...call, simulated: true }))
      .catch((error) => Promise.reject(fault ?? error));
    return trace.frames;
  }

  /** Runs transactions in order on the state before their block, until `see` returns true. */
  async run(
    { number, timestamp, transactions }: MinedBlock,
    see: (trace: Trace, transaction: MinedTransaction) => boolean,
    shortcut?: ReplayShortcut,
  ): Promise<void> {
    const [rules, { task }] = [await this.#pinned(), this.#block];
    const block = { ...rules.environment.block, number, timestamp };
    const environment = { ...rules.environment, block };
    const before = { ...rules, parameter: blockParameter(number - 1n) };
    const state = new Fork(before, {}, task);
    const provider = async (request: StateRequest): Promise<StateValue> => {
      if (request.about === "storage") {
        return shortcut?.(request.address, request.slot) ?? state.answer(request);
      }
      if (request.about !== "account") return state.answer(request);
      const { address } = request;
      const first = transactions.find(({ from }) => from === address);
      if (first || address === block.coinbase) {
        return { balance: FUNDS, nonce: first?.nonce ?? 0n, code: NO_CODE };
      }
      const known = this.#contracts.get(address);
      if (known && known.since <= number) return known.account;
      const account = (await state.answer(request)) as Account;
      if (account.code.length > 0) this.#contracts.set(address, { since: number, account });
      return account;
    };
    const world = { environment, overrides: new Map(), provider };
    await (await this.#engines()).inSandbox(world, task, async (sandbox) => {
      for (const transaction of transactions) {
        const { from, to, input, value, gas: gasLimit } = transaction;
        const trace = await sandbox
          .run({ from, to, data: hexToBytes(input), value, gasLimit, simulated: true })
          .catch(skipRejected);
        if (trace && see(trace, transaction)) return;
      }
    });
  }

  /** The code that one creation returns, run at the time of its block on the state of `stateBlock`. */
  async create(
    { number, timestamp }: MinedBlock,
    { from, input, value, gas: gasLimit, createAt }: MinedTransaction & { createAt: Address },
    stateBlock: BlockId,
  ): Promise<Hex | undefined> {
    const [rules, { task }] = [await this.#pinned(), this.#block];
    const block = { ...rules.environment.block, number, timestamp };
    const environment = { ...rules.environment, block, maxCodeSize: UNLIMITED_CODE };
    const source = { ...rules, parameter: blockParameter(stateBlock) };
    const state = new Fork(source, {}, task);
    const provider = async (request: StateRequest): Promise<StateValue> => {
      if (request.about === "blockHash") return state.answer(request);
      const { about, address } = request;
      if (address === createAt) {
        return about === "storage" ? 0n : { balance: 0n, nonce: 0n, code: NO_CODE };
      }
      const isBystander = about === "account" && [from, block.coinbase].includes(address);
      return isBystander ? { balance: FUNDS, nonce: 0n, code: NO_CODE } : state.answer(request);
    };
    const world = { environment, overrides: new Map(), provider };
    const creation = { from, createAt, data: hexToBytes(input), value, gasLimit, simulated: true };
    const { frames } = await (await this.#engines()).inSandbox(world, task, (sandbox) =>
      sandbox.run(creation),
    );
    const [frame] = frames;
    return frame?.lasts && !frame.cut ? frame.output : undefined;
  }

  async #pinned(): Promise<PinnedBlock> {
    const { node, header, task } = this.#block;
    this.#rules ??= await pinBlock(node, header.number, task);
    return this.#rules;
  }
}

function skipRejected(error: unknown): undefined {
  const code = error instanceof CupelError && error.code;
  if (code === "TRANSACTION_REJECTED" || code === "LIMIT_EXCEEDED") return undefined;
  throw error;
}
