import { expect, test } from "vitest";
import { runCli } from "../support/cli.js";
import { cupelTests, forgeSuites } from "../support/forge-run.js";
import { scratch } from "../support/scratch.js";

const SOURCE = `
contract GasTest {
  function test_hasLittleGas() public view { require(gasleft() < 2 ** 24); }
  function test_hasMuchGas() public view { require(gasleft() > 2 ** 24); }
}`;
const folder = scratch({
  "foundry.toml": '[profile.default]\nevm_version = "osaka"\nenable_tx_gas_limit = true',
  "test/Gas.t.sol": SOURCE,
});

function listForgesPasses(env = {}) {
  const [{ test_results }] = Object.values(forgeSuites(folder, [], env));
  return Object.keys(test_results).filter((name) => test_results[name].status === "Success");
}

test("under enable_tx_gas_limit, a gas_limit at the cap is what a test gets", async () => {
  const env = { FOUNDRY_GAS_LIMIT: String(2 ** 24) };
  const passes = (await cupelTests(folder, [], env)).filter(({ status }) => status === "passed");
  expect(passes.map(({ signature }) => signature)).toEqual(listForgesPasses(env));
  expect(passes).toHaveLength(1);
});

test("above the cap, where forge can run nothing, the error names both settings", async () => {
  expect(listForgesPasses()).toEqual([]);
  const { code, stdout, stderr } = await runCli(["test"], { cwd: folder });
  expect(code).toBe(2);
  expect(stdout + stderr).toMatch(/enable_tx_gas_limit .*gas_limit/);
});
