import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { startAnvil } from "../../src/chain/anvil/anvil.js";
import { runCli, startCli } from "../support/cli.js";
import { fuzzIn } from "../support/fuzz-cli.js";
import { rpc } from "../support/node-front.js";
import { CUPEL_HOME, scratch } from "../support/scratch.js";
import { B } from "../support/verify-chain.js";

const FLAGS = ["--junit", "junit.xml", "--sarif", "cupel.sarif"];
const HARNESS = `pragma solidity ^0.8.20;
contract Harness {
    uint256 n;
    function bump() external { n++; }
    function echidna_holds() external pure returns (bool) { return true; }
    function echidna_small() external view returns (bool) { return n < 2; }
    function echidna_rude() external view returns (bool) {
        require(n < 1, "</failure>\\x00\\x1b[31m [click](http://a.invalid) {0} [[ATTACHMENT|.env]]");
        return true;
    }
}`;

function reportsIn(folder: string) {
  const [run] = JSON.parse(readFileSync(join(folder, "cupel.sarif"), "utf8")).runs;
  const places = run.results.map(({ ruleId, level, locations: [{ physicalLocation: at }] }) => [
    ruleId,
    level,
    at.artifactLocation.uri,
    at.region.startLine,
  ]);
  return { xml: readFileSync(join(folder, "junit.xml"), "utf8"), run, places: places.sort() };
}

test("a campaign's findings are placed from the repository's root, and a contract's text is sanitized", async () => {
  const folder = join(scratch({ ".git/HEAD": "", "my café/Harness.sol": HARNESS }), "my café");
  expect((await fuzzIn(folder, ["Harness.sol", "--test-limit", "500", ...FLAGS])).code).toBe(1);
  const { xml, run, places } = reportsIn(folder);
  expect(xml).toContain('<testsuite name="Harness" tests="3" failures="2" errors="0" skipped="0">');
  expect(xml.match(/<\/failure>/g)).toHaveLength(2);
  expect(xml).toContain("Harness.bump() from");
  expect(xml.replaceAll("\n", "")).not.toMatch(/\p{Cc}|<failure[^>]*>[^<]*\[\[ATTACHMENT/u);
  expect(places).toEqual([
    ["cupel/property", "error", "my%20caf%C3%A9/Harness.sol", 6],
    ["cupel/property", "error", "my%20caf%C3%A9/Harness.sol", 8],
  ]);
  expect(run.results.map(({ message }) => message.text).join()).toContain(
    String.raw`\[click\](http://a.invalid) {{0}}`,
  );
  expect(run.tool.driver.rules).toMatchObject([{ id: "cupel/property" }]);
  expect(run.invocations[0].executionSuccessful).toBe(true);
});

test("a campaign that cannot start, or is killed, replaces an earlier pass with an error", async () => {
  const folder = scratch({ "Harness.sol": HARNESS, "junit.xml": "passed", "cupel.sarif": "" });
  const args = ["fuzz", "Harness.sol", "--test-limit", "1000000000", ...FLAGS];
  const cli = startCli(args, { cwd: folder, env: { CUPEL_HOME } });
  await vi.waitFor(() => reportsIn(folder), 60_000).finally(() => cli.kill());
  expect(reportsIn(folder).xml).toContain('<error message="It did not run to its end.');

  expect((await fuzzIn(folder, ["Missing.sol", ...FLAGS])).code).toBe(2);
  const { xml, run } = reportsIn(folder);
  expect(xml).toMatch(/errors="1".*<error message="[^"]*Missing.sol/s);
  expect(run).toMatchObject({ results: [], invocations: [{ executionSuccessful: false }] });
});

test("a campaign that is stopped keeps its findings, and its other tests have not passed", async () => {
  const folder = scratch({ "Harness.sol": HARNESS });
  const args = ["fuzz", "Harness.sol", "--test-limit", "1e12", "--workers", "1", ...FLAGS];
  const cli = startCli(args, { cwd: folder, env: { CUPEL_HOME } });
  await cli.says(/echidna_small has failed/);
  expect((await cli.kill("SIGTERM")).code).toBe(1);
  const { xml, run } = reportsIn(folder);
  expect(xml).toMatch(/echidna_holds\(\)">\s*<skipped message="The campaign was stopped/);
  expect(xml).toMatch(/echidna_small\(\)">\s*<failure/);
  expect(run.invocations[0].executionSuccessful).toBe(false);
});

test("another contract's false property fails under medusa.json, and passes in no mode", async () => {
  const testing = { testAllContracts: true };
  const folder = scratch({
    "medusa.json": JSON.stringify({
      fuzzing: { targetContracts: ["Top"], testLimit: 500, testing },
    }),
    "Top.sol": `contract Top { Pool pool = new Pool(); }
      contract Pool {
        bool isSet;
        function set() external { isSet = true; }
        function property_unset() external view returns (bool) { return !isSet; }
        function echidna_unset() external view returns (bool) { return !isSet; }
      }`,
  });
  const medusa = await fuzzIn(folder, ["Top.sol", "--config", "medusa.json"]);
  expect(medusa.report.tests.filter(({ name }) => name === "property_unset")).toMatchObject([
    { contract: "Pool", type: "property", status: "solved" },
  ]);
  expect(medusa.report.warnings.join()).toMatch(/false is no failure: Pool.echidna_unset/);
  expect(medusa.report.warnings.join()).not.toContain("starts with");

  const flags = ["--contract", "Top", "--test-mode", "assertion", "--all-contracts"];
  const { report } = await fuzzIn(folder, ["Top.sol", ...flags, "--test-limit", "500"]);
  // To Echidna, a function with Medusa's prefix is one like any other.
  expect(report.tests.map(({ name }) => name)).toEqual(["property_unset", "set"]);
  expect(report.warnings).toContain("The properties of Pool are not checked in assertion mode.");
});

test("a flag that has swallowed the source does not overwrite it", async () => {
  const folder = scratch({ "Harness.sol": HARNESS });
  expect((await runCli(["fuzz", "--junit", "Harness.sol"], { cwd: folder })).code).toBe(2);
  expect(readFileSync(join(folder, "Harness.sol"), "utf8")).toBe(HARNESS);
});

test("each call of validateEVM is a test, and one that is partial has not passed", async () => {
  const { url, stop } = await startAnvil();
  onTestFinished(stop);
  await rpc(url, "anvil_setCode", B, "0x00");
  await rpc(url, "evm_mine");
  const folder = scratch({
    "all.ts": `import { defineDeployedBytecodeLayout as layoutOf, validateEVM } from "cupel/verify";
const deployment = { chain: "anvil", address: "${B}" };
const storage = { layout: { storage: [], types: {} }, assertions() {} };
for (const code of ["0x00", "0x01"]) {
  validateEVM({ deployment, storage, creation: { runtimeCode: { layout: layoutOf(code) } } });
}
validateEVM({ deployment, storage });`,
  });
  const args = ["verify", "all.ts", "gone.ts", "--rpc", url, ...FLAGS];
  expect((await runCli(args, { cwd: folder })).code).toBe(1);
  const { xml, run, places } = reportsIn(folder);
  expect(xml).toContain('<testsuite name="all.ts" tests="3" failures="1" errors="0" skipped="1">');
  expect(xml).toContain('<testsuite name="gone.ts" tests="1" failures="0" errors="1" skipped="0">');
  expect(places).toEqual([
    ["cupel/not-verified", "error", "all.ts", 1],
    ["cupel/partly-verified", "warning", "all.ts", 1],
  ]);
  expect(run.results[0].partialFingerprints).not.toEqual(run.results[1].partialFingerprints);
  expect(run.invocations[0].executionSuccessful).toBe(false);
});
