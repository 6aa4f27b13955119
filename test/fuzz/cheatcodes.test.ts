import { expect, onTestFinished, test, vi } from "vitest";
import { fuzz } from "../../dist/index.js";
import { startAnvil } from "../../src/chain/anvil/anvil.js";
import { fixture } from "../support/fixtures.js";
import { CUPEL_HOME } from "../support/scratch.js";

const project = fixture("cheatcodes/Campaigns.sol");
vi.stubEnv("CUPEL_HOME", CUPEL_HOME);

async function verdicts(contract, config = {}) {
  const settings = { seed: 1, workers: 1, testLimit: 2000, maxTimeDelay: 0, ...config };
  const { tests } = await fuzz({ project, contract, config: settings });
  return Object.fromEntries(tests.map(({ name, status }) => [name, status]));
}

// The limit is high enough for the handlers to reach the JIT.
test("no effect of a cheatcode outlives its sequence, a failed call or a property", async () => {
  expect(await verdicts("Ledger", { testLimit: 40_000 })).toEqual({
    echidna_agrees: "passed",
    echidna_meddles: "passed",
  });
});

test("a property runs again when a cheatcode changes what it read", async () => {
  expect(await verdicts("Watchers")).toEqual({
    echidna_balance: "solved",
    echidna_price: "solved",
    echidna_time: "solved",
  });
});

test("assertion mode counts vm.assert and the failed slot, and not assume", async () => {
  expect(await verdicts("Asserts", { testMode: "assertion" })).toEqual({
    asserts: "solved",
    assumes: "passed",
    catches: "passed",
    marksFailed: "solved",
  });
});

test("a cheatcode that is not supported ends the campaign by name, even in a try", async () => {
  await expect(verdicts("Escapes")).rejects.toThrow("vm.ffi(string[]) is not supported");
});

test("a function that calls any address is not given the cheatcodes' own", async () => {
  expect(await verdicts("CallsAnyone", { testLimit: 50_000 })).toEqual({ echidna_holds: "passed" });
});

test("getCode gives a campaign the contract that its harness names", async () => {
  expect(await verdicts("Loads")).toEqual({ echidna_same: "passed" });
});

test("createSelectFork gets the campaign's own fork, and no other", async () => {
  const anvil = await startAnvil({});
  onTestFinished(() => anvil.stop());
  expect(await verdicts("Forks", { rpcUrl: anvil.url })).toEqual({ echidna_onAnvil: "passed" });
  await expect(verdicts("Forks")).rejects.toThrow("--rpc-url");
});
