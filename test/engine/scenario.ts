// Three random contracts with some ether and storage, one transaction, and what came of it.
import fc from "fast-check";
import type { Evm } from "../../src/evm/evm.js";
import type { Block, EvmOptions, Hardfork, Log, Receipt, Tracer } from "../../src/evm/types.js";
import type { Address, Hex } from "../../src/primitives/bytes.js";
import { MAIN, SECOND, SENDER, THIRD } from "./addresses.js";
import { fromWords, toBytes, toHex } from "./assembler.js";
import { collectContracts } from "./programs.js";
import { word } from "./words.js";

export const CHAIN_ID = 31337n;
export const GAS_PRICE = 2_000_000_000n;

export type State = Record<
  Address,
  { balance: bigint; nonce: bigint; code: Hex; storage: Record<string, bigint> }
>;

export type Scenario = {
  state: State;
  data: Hex;
  value: bigint;
  gasLimit: bigint;
  accessList: { address: Address; storageKeys: bigint[] }[];
};

/** Nodes word their halts differently, and a halt's kind is no part of consensus. */
export type Verdict = "success" | "revert" | "halt";

export type Outcome = { verdict: Verdict; gasUsed: bigint; output: Hex; logs: Log[]; state: State };

export const calldata = fc
  .noBias(fc.tuple(fc.array(word, { minLength: 3, maxLength: 5 }), fc.nat(40)))
  .map(([words, cut]) => toHex(fromWords(...words).subarray(cut)));

export function scenariosFor(hardfork: Hardfork): fc.Arbitrary<Scenario> {
  const accessList = fc.subarray([
    { address: MAIN, storageKeys: [0n, 2n] },
    { address: THIRD, storageKeys: [] },
  ]);
  const scenario = fc.tuple(collectContracts(hardfork), calldata, fc.bigInt(0n, 2n), accessList);
  // Unbiased, since fast-check would otherwise favour the first choices and the shortest programs.
  return fc.noBias(scenario).map(([codes, data, value, accessList]) => {
    const state: State = { [SENDER]: { balance: 10n ** 24n, nonce: 0n, code: "0x", storage: {} } };
    for (const [index, address] of [MAIN, SECOND, THIRD].entries()) {
      state[address] = {
        balance: 10n,
        nonce: 1n,
        code: codes[index] ?? "0x",
        storage: { 0: 1n, 1: 2n },
      };
    }
    return { state, data, value, gasLimit: 1_000_000n, accessList };
  });
}

/** How much of the gas that a scenario needs it is given, in thousandths. */
export const gasShare = fc.noBias(fc.oneof(fc.bigInt(0n, 1300n), fc.constant(1000n)));

/** The scenario with a share of the gas that it used, and never too little to start. */
export function starved(scenario: Scenario, gasUsed: bigint, share: bigint): Scenario {
  const enoughToStart = 32_200n;
  const above = gasUsed > enoughToStart ? gasUsed - enoughToStart : 0n;
  return { ...scenario, gasLimit: enoughToStart + (above * share) / 1000n };
}

export function load(evm: Evm, options: EvmOptions, state: State, block: Partial<Block>): void {
  evm.reset({ chainId: CHAIN_ID, ...options });
  evm.setBlock(block);
  for (const [key, { balance, nonce, code, storage }] of Object.entries(state)) {
    const address = key as Address;
    evm.setAccount(address, { balance, nonce, code: toBytes(code) });
    for (const [slot, value] of Object.entries(storage))
      evm.setStorage(address, BigInt(slot), value);
  }
}

export function play(evm: Evm, scenario: Scenario, tracer?: Tracer): Receipt {
  const { data, value, gasLimit, accessList } = scenario;
  const fees = { maxFeePerGas: GAS_PRICE, maxPriorityFeePerGas: GAS_PRICE };
  const transaction = { from: SENDER, to: MAIN, data: toBytes(data), value, gasLimit, accessList };
  return evm.transact({ ...transaction, ...fees }, tracer);
}

export function decideVerdict(status: string): Verdict {
  return status === "success" || status === "revert" ? status : "halt";
}

export function readOutcome(evm: Evm, { status, gasUsed, output, logs }: Receipt): Outcome {
  return {
    verdict: decideVerdict(status),
    gasUsed,
    output: toHex(output),
    logs,
    state: getState(evm),
  };
}

export function getState(evm: Evm): State {
  const state: State = {};
  for (const [address, { balance, nonce, code, storage }] of evm.dump()) {
    state[address] = { balance, nonce, code: toHex(code), storage: Object.fromEntries(storage) };
  }
  return state;
}
