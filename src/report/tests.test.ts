import { expect, test } from "vitest";
import type { TestResult } from "../forge-test/results.js";
import { renderResults, renderTally } from "./tests.js";

function result(signature: string, more: Partial<TestResult>): TestResult {
  const subject = { contract: "VaultTest", path: "test/Vault.t.sol", signature };
  return { ...subject, name: signature.split("(")[0], status: "passed", logs: [], ...more };
}

const TESTS = [
  result("test_deposit()", { gasUsed: "31000", logs: ["held 5"] }),
  result("testFuzz_withdraw(uint8)", {
    status: "failed",
    reason: "Short(7, 8)",
    runs: 12,
    counterexample: { call: "testFuzz_withdraw(8)", args: { amount: "8" }, calldata: "0x" },
    stack: [
      {
        contract: "Vault",
        function: "withdraw",
        address: "0x1111111111111111111111111111111111111111",
        path: "src/Vault.sol",
        line: 17,
        text: "revert Short(held, amount);",
      },
    ],
    callTrace: [
      { depth: 0, kind: "call", text: "VaultTest.testFuzz_withdraw(8)", status: "revert" },
      {
        depth: 1,
        kind: "call",
        text: "Vault.withdraw(8)",
        status: "revert",
        outcome: "Short(7, 8)",
      },
    ],
  }),
  result("test_later()", { status: "skipped", gasUsed: "200" }),
  result("test_ffi()", { contract: "ToolsTest", status: "error", reason: "vm.ffi is refused." }),
];

test("forge tests are listed by contract, a failure with its counterexample and trace", () => {
  expect(renderResults(TESTS)).toMatchInlineSnapshot(`
    "test/Vault.t.sol:VaultTest
      PASS  test_deposit() (31000 gas)
            Logs:
              held 5
      FAIL  testFuzz_withdraw(uint8) (12 runs): Short(7, 8)
            Counterexample: testFuzz_withdraw(8)
            Stack, innermost first:
              Vault.withdraw at src/Vault.sol:17  revert Short(held, amount);
            Calls:
              VaultTest.testFuzz_withdraw(8) FAILED
                Vault.withdraw(8) FAILED: Short(7, 8)
      SKIP  test_later()

    test/Vault.t.sol:ToolsTest
      ERROR test_ffi(): vm.ffi is refused."
  `);
});

test("the tally counts each status, and gives the seed when a test was fuzzed", () => {
  const counts = { passed: 1, failed: 1, skipped: 1, errors: 1 };
  const report = { ...counts, seed: 7, tests: TESTS, notes: ["Read foundry.toml."] };
  expect(renderTally(report)).toMatchInlineSnapshot(`
    "1 passed, 1 failed, 1 skipped, 1 could not be run. Seed: 7.
    Note: Read foundry.toml."
  `);
});
