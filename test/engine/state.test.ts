import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Evm } from "../../src/evm/evm.js";
import type { StateSource } from "../../src/evm/types.js";
import type { Address } from "../../src/primitives/bytes.js";
import { MAIN, NOBODY, SECOND, SENDER, THIRD } from "./addresses.js";
import { assemble, op, returning, toBytes, toHex, toWords } from "./assembler.js";
import { callMain, engineWith, TIERS } from "./engine.js";
import {
  CHAIN_ID,
  getState,
  load,
  play,
  readOutcome,
  type State,
  scenariosFor,
} from "./scenario.js";

const BLOCK = { gasLimit: 30_000_000n };
const scenarios = scenariosFor("osaka");

/** Serves `state`, and writes down each request. */
function getSource(state: State, asked: string[] = []): StateSource {
  return {
    account(address) {
      asked.push(address);
      const { balance = 0n, nonce = 0n, code = "0x" } = state[address] ?? {};
      return { balance, nonce, code: toBytes(code) };
    },
    storage(address, slot) {
      asked.push(`${address} ${slot}`);
      return state[address]?.storage[`${slot}`] ?? 0n;
    },
    blockHash(number) {
      asked.push(`block ${number}`);
      return 1000n + number;
    },
  };
}

/** What `state` names, read one value at a time, as an engine with a source must be. */
function readBack(evm: Evm, state: State) {
  return Object.entries(state).map(([address, { storage }]) => [
    evm.account(address as Address),
    Object.keys(storage).map((slot) => evm.storage(address as Address, BigInt(slot))),
  ]);
}

describe.each(TIERS)("in the %s", (tier) => {
  const options = { hardfork: "osaka", tier } as const;
  const evm = new Evm(options);
  const lazy = new Evm(options);

  test("a checkpoint brings back state, prices and results, any number of times", () => {
    const property = fc.property(scenarios, (scenario) => {
      load(evm, options, scenario.state, BLOCK);
      const start = evm.checkpoint();
      const first = readOutcome(evm, play(evm, scenario));
      const middle = evm.checkpoint();
      const second = readOutcome(evm, play(evm, scenario));

      evm.restore(middle);
      expect(getState(evm)).toEqual(first.state);
      expect(readOutcome(evm, play(evm, scenario))).toEqual(second);
      for (let again = 0; again < 2; again++) {
        evm.restore(start);
        expect(getState(evm)).toEqual(scenario.state);
        expect(readOutcome(evm, play(evm, scenario))).toEqual(first);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 30 });
  });

  test("a transaction inherits nothing from the last one but the state", () => {
    const property = fc.property(scenarios, (scenario) => {
      load(evm, options, scenario.state, BLOCK);
      const { state } = readOutcome(evm, play(evm, scenario));
      const second = readOutcome(evm, play(evm, scenario));
      load(evm, options, state, BLOCK);
      expect(readOutcome(evm, play(evm, scenario))).toEqual(second);
    });
    fc.assert(property, { seed: 2, numRuns: 30 });
  });

  test("a checkpoint also undoes what the host set", () => {
    const fresh = engineWith(returning(1), { tier });
    fresh.setStorage(MAIN, 1n, 1n);
    const before = getState(fresh);
    const start = fresh.checkpoint();
    fresh.setAccount(MAIN, { code: assemble(returning(2)), balance: 5n });
    fresh.setAccount(NOBODY, { nonce: 3n });
    fresh.clearStorage(MAIN);
    fresh.setStorage(MAIN, 2n, 2n);
    expect([fresh.storage(MAIN, 1n), ...toWords(callMain(fresh).output)]).toEqual([0n, 2n]);
    fresh.restore(start);
    expect(getState(fresh)).toEqual(before);
    expect(toWords(callMain(fresh).output)).toEqual([1n]);
  });

  test.each([
    ["a wrong nonce", { nonce: 1n }],
    ["more value than the sender has", { value: 10n ** 25n }],
    ["less than the intrinsic gas", { gasLimit: 20_999n }],
  ])("a transaction with %s is rejected and changes nothing", (_name, fields) => {
    const fresh = engineWith(op("SSTORE", 0, 1), { tier });
    const before = getState(fresh);
    expect(() => callMain(fresh, fields)).toThrow(
      expect.objectContaining({ code: "TRANSACTION_REJECTED" }),
    );
    expect(getState(fresh)).toEqual(before);
  });

  test("state from a source gives the same results, and each value is asked for once", () => {
    const property = fc.property(scenarios, (scenario) => {
      const asked: string[] = [];
      load(evm, options, scenario.state, BLOCK);
      load(lazy, { ...options, source: getSource(scenario.state, asked) }, {}, BLOCK);
      const start = lazy.checkpoint();
      const receipt = play(evm, scenario);
      expect(play(lazy, scenario)).toEqual(receipt);
      lazy.restore(start);
      expect(play(lazy, scenario)).toEqual(receipt);
      for (const state of [scenario.state, getState(evm)]) {
        expect(readBack(lazy, state)).toEqual(readBack(evm, state));
      }
      expect(asked).toEqual([...new Set(asked)]);
    });
    fc.assert(property, { seed: 3, numRuns: 30 });
  });

  test("a source is asked only for what the code reads", () => {
    const asked: string[] = [];
    const hashes = [300, 299, 44, 43].map((number) => op("BLOCKHASH", number));
    const code = returning(op("SLOAD", 7), op("BALANCE", SECOND), ...hashes);
    const state: State = {
      [MAIN]: { balance: 0n, nonce: 1n, code: toHex(assemble(code)), storage: { 7: 70n, 8: 80n } },
      [SECOND]: { balance: 2n, nonce: 0n, code: "0x", storage: {} },
    };
    load(
      lazy,
      { ...options, source: getSource(state, asked) },
      {},
      { number: 300n, coinbase: SENDER },
    );
    expect(toWords(callMain(lazy).output)).toEqual([70n, 2n, 0n, 1299n, 1044n, 0n]);
    expect(asked.sort()).toEqual([SENDER, MAIN, `${MAIN} 7`, SECOND, "block 299", "block 44"]);
  });

  test("cleared storage is not fetched again, until a checkpoint brings it back", () => {
    const source = getSource({
      [THIRD]: { balance: 0n, nonce: 1n, code: "0x", storage: { 1: 5n } },
    });
    lazy.reset({ ...options, source });
    const start = lazy.checkpoint();
    lazy.clearStorage(THIRD);
    expect(lazy.storage(THIRD, 1n)).toBe(0n);
    lazy.restore(start);
    expect(lazy.storage(THIRD, 1n)).toBe(5n);
  });

  test("a source that fails at any point changes nothing, and a second try succeeds", () => {
    const outage = new Error("The node is away.");
    const property = fc.property(scenarios, fc.noBias(fc.nat(1000)), (scenario, lot) => {
      const requests: string[] = [];
      load(evm, { ...options, source: getSource(scenario.state, requests) }, {}, BLOCK);
      const untouched = evm.checkpoint();
      const receipt = play(evm, scenario);
      let patience = lot % requests.length;
      evm.restore(untouched);

      const { account, storage, blockHash } = getSource(scenario.state);
      const unless = <T>(answer: T) => {
        if (patience-- === 0) throw outage;
        return answer;
      };
      const source: StateSource = {
        account: (address) => unless(account(address)),
        storage: (address, slot) => unless(storage(address, slot)),
        blockHash,
      };
      lazy.reset({ ...options, chainId: CHAIN_ID, source });
      lazy.setBlock(BLOCK);
      expect(() => play(lazy, scenario)).toThrow(outage);
      expect(readBack(lazy, scenario.state)).toEqual(readBack(evm, scenario.state));
      expect(play(lazy, scenario)).toEqual(receipt);
    });
    fc.assert(property, { seed: 4, numRuns: 30 });
  });
});

test("without a source, a block's hash is that of its number in decimal", () => {
  const evm = engineWith(returning(op("BLOCKHASH", 0)), {});
  // From `cast keccak 0`.
  const expected = "0x044852b2a670ade5407e78fb2863c51de9fcb96542a07186fe3aeda6bb8a116d";
  expect(toHex(callMain(evm).output)).toBe(expected);
});
