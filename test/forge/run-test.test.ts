import { afterAll, beforeAll, expect, test } from "vitest";
import { startAnvil } from "../../src/chain/anvil/anvil.js";
import { runCli } from "../support/cli.js";
import { type Connection, connect, eachTransport } from "../support/client.js";
import { fixture } from "../support/fixtures.js";
import { CUPEL_HOME } from "../support/scratch.js";

const project = fixture("cheatcodes/Protocol.t.sol");
const contract = "VaultTest";
/** Where `forge test` puts the first contract that a `setUp` creates. */
const VAULT = "0x5615dEB798BB3E4dFa0139dFa1b3D433Cc23b72f";
const ALICE = "0x00000000000000000000000000000000000A11cE";

function byName({ tests }) {
  return Object.fromEntries(tests.map((result) => [result.name, result]));
}

eachTransport("run_test", (transport) => {
  let server: Connection;
  beforeAll(async () => {
    server = await connect({ project, transport, env: { PRIVATE_KEY: `0x${"11".repeat(32)}` } });
  });
  afterAll(() => server.close());

  const balance = async () =>
    (await server.call("read_storage", { address: VAULT, variable: `balances.${ALICE}` })).decoded;

  test("gives each test's verdict, and a failure's reason, line and calls", async () => {
    const report = await server.call("run_test", { contract });
    const tests = byName(report);
    expect(report).toMatchObject({ passed: 1, failed: 3, errors: 2 });
    expect(tests.test_balance.logs).toEqual(["held: 7"]);
    expect(tests.testFail_overdraws.reason).toContain("has been removed");
    expect(tests.testFail_holds.status).toBe("failed");
    expect(tests.test_runsProgram.reason).toContain("vm.ffi");
    expect(tests.test_key.reason).toMatch(/PRIVATE_KEY, which is set .* but was not passed/);

    const { reason, stack, callTrace } = tests.test_overdraws;
    expect(reason).toBe("Short(7, 8)");
    expect(stack.map(({ line }) => line)).toEqual([17, 42]);
    expect(callTrace.map(({ text }) => text)).toEqual([
      "VaultTest.test_overdraws()",
      `vm.prank(${ALICE})`,
      "treasury.withdraw(8)",
    ]);
  });

  if (transport !== "stdio") return;

  test.each([1, 2, 3])(
    "values that a test compares its arguments with are tried: %i",
    async (seed) => {
      const source = `contract Needles {
      uint256 stored = 5 ** 40;
      function test_literal(uint256 x) public pure { require(x != 123456789); }
      function test_computed(int128 x) public view { require(x != -int128(uint128(stored / 7))); }
      function test_nested(uint64 x, address y) public pure {
        if (x == 98765) require(y != address(bytes20(keccak256(abi.encode(x)))));
      }
      function test_window(uint256 x) public pure { require(x <= 31 ** 9 || x >= 31 ** 9 + 2); }
      function test_holds(uint256 x) public pure { require(x != 77 || x * 2 == 154); }
    }`;
      const report = await server.call("run_test", { source, seed });
      expect(report).toMatchObject({ passed: 1, failed: 4 });
      expect(byName(report).test_holds).toMatchObject({ status: "passed", runs: 256 });
      expect(byName(report).test_window.counterexample.args).toEqual({ x: `${31n ** 9n + 1n}` });
    },
  );

  test("a key that was passed is in no result", async () => {
    const key = 2n ** 255n - 12345n;
    const env = { PRIVATE_KEY: `0x${key.toString(16)}` };
    const report = await server.call("run_test", { contract, match: "key$", env });
    expect(report.tests).toMatchObject([{ status: "passed", logs: ["[hidden]"] }]);
    expect(JSON.stringify(report)).not.toContain(`${key}`);
  });

  test("a pattern that matches nothing, or is none, is an error", async () => {
    const none = await server.fail("run_test", { match: "test_balanse" });
    expect(none).toMatchObject({
      code: "NO_TESTS",
      message: expect.stringContaining("test_balance"),
    });
    expect((await server.fail("run_test", { match: "(" })).code).toBe("INVALID_ARGUMENT");
  });

  test("keepState puts setUp's state, time and labels on the chain, and can start it afresh", async () => {
    const keep = { contract, match: "overdraws", keepState: true };
    const { kept } = await server.call("run_test", keep);
    expect(kept.timestamp).toBe("5000");
    expect(kept.accounts).toContainEqual({ address: VAULT, contract: "Vault", label: "treasury" });
    const { contracts } = await server.call("list_contracts");
    expect(contracts).toContainEqual(expect.objectContaining({ name: "Vault", address: VAULT }));
    const withdrawal = { from: ALICE, to: VAULT, function: "withdraw", args: ["7"] };
    expect(await server.call("simulate_tx", withdrawal)).toMatchObject({
      reverted: false,
      call: "treasury.withdraw(7)",
    });

    await server.call("set_state", {
      address: VAULT,
      storage: { 9: "1", [`balances.${ALICE}`]: "1" },
    });
    await server.call("run_test", keep);
    expect(JSON.stringify(await balance())).toContain('"7"');
    const stale = await server.call("read_storage", { address: VAULT, slot: "9" });
    expect(BigInt(stale.value)).toBe(0n);
  });

  test("fromChain runs inline source on the server's chain, and leaves that as it was", async () => {
    await server.call("run_test", { contract, match: "balance", keepState: true });
    const source = `import {Vault, vm} from "./Protocol.t.sol";
      contract Proof { function test_drains() public {
        new Vault();
        vm.prank(${ALICE});
        Vault(${VAULT}).withdraw(7);
      } }`;
    const { tests } = await server.call("run_test", { source, fromChain: true });
    expect(tests).toMatchObject([{ name: "test_drains", status: "passed" }]);
    expect(JSON.stringify(await balance())).toContain('"7"');
  });

  test("a test forks only a node that was allowed", async () => {
    const anvil = await startAnvil({});
    const other = await connect({ project, flags: ["--rpc", anvil.url] });
    try {
      await other.call("run_test", { contract, match: "balance", keepState: true });
      const refused = byName(await server.call("run_test", { contract: "ForkTest" }));
      expect(refused.test_forks).toMatchObject({
        status: "error",
        reason: expect.stringContaining("not allowed"),
      });
      const forks = { local: anvil.url };
      const allowed = byName(await server.call("run_test", { contract: "ForkTest", forks }));
      expect(allowed.test_forks.status).toBe("passed");
      expect(allowed.test_stays.status).toBe("failed");

      const source = `import {Vault, vm} from "./Protocol.t.sol";
        contract Drain { function take() public { vm.prank(${ALICE}); Vault(${VAULT}).withdraw(3); } }
        contract OnFork {
          function setUp() public { vm.createSelectFork("local"); new Drain{salt: 0}(); }
          function invariant_left() public view { require(Vault(${VAULT}).balances(${ALICE}) > 1); }
        }`;
      const { tests } = await server.call("run_test", { source, forks });
      expect(tests[0].sequence.map((step) => step.function)).toEqual(["take", "take"]);
    } finally {
      await other.close();
      await anvil.stop();
    }
  });

  test("a run can be cancelled, and the next one works", async () => {
    const stop = new AbortController();
    const request = { name: "run_test", arguments: { contract: "EndlessTest", fuzzRuns: 1e9 } };
    const onprogress = ({ message }) => message.startsWith("Running") && stop.abort();
    await expect(
      server.client.callTool(request, { signal: stop.signal, onprogress }),
    ).rejects.toThrow();
    expect((await server.call("run_test", { contract, match: "balance" })).passed).toBe(1);
  });
});

test("cupel test exits with 0 for a pass, 1 for a failure and 2 for a test that cannot run", async () => {
  const run = (match) => runCli(["test", project, "--match", match], { env: { CUPEL_HOME } });
  const failure = await run("^test_overdraws");
  expect(failure.stdout.replace(/\d+ gas/g, "N gas")).toMatchInlineSnapshot(`
    "Protocol.t.sol:VaultTest
      FAIL  test_overdraws(): Short(7, 8)
            Stack, innermost first:
              Vault.withdraw at Protocol.t.sol:17  if (amount > balances[msg.sender]) revert Short(balances[msg.sender], amount);
              VaultTest.test_overdraws at Protocol.t.sol:42  vault.withdraw(8);
            Calls:
              VaultTest.test_overdraws() [N gas] FAILED: Short(7, 8)
                vm.prank(0x00000000000000000000000000000000000A11cE) [N gas]
                treasury.withdraw(8) [N gas] FAILED: Short(7, 8)

    0 passed, 1 failed.
    "
  `);
  const [pass, error] = [await run("balance"), await run("runsProgram")];
  expect([pass.code, failure.code, error.code]).toEqual([0, 1, 2]);
});
