// The two fuzzers, each through its own command line.
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { foundryBinary } from "../dist/chain/anvil/foundry-binary.js";
import { measure } from "./measure.js";

export const CUPEL = fileURLToPath(new URL("../bin/cupel.js", import.meta.url));

/** `limit` is `{seconds}` or `{calls}`. */
export async function runCupel(root, contract, limit, workers = 1) {
  const flags = [
    "--contract",
    contract,
    "--workers",
    `${workers}`,
    "--seq-len",
    "100",
    "--seed",
    "1",
  ];
  flags.push("--format", "json", "--test-limit", `${limit.calls ?? Number.MAX_SAFE_INTEGER}`);
  if (limit.seconds) flags.push("--timeout", `${limit.seconds}`);
  const { stdout, ...used } = await measure([process.execPath, CUPEL, "fuzz", root, ...flags], {
    cwd: root,
  });
  const { stats, tests } = JSON.parse(stdout);
  if (!tests.some(({ name, status }) => name === "echidna_holds" && status === "passed")) {
    throw new Error(`cupel did not report echidna_holds of ${contract} as passed.`);
  }
  return { ...used, calls: stats.calls, reverts: stats.reverts, fuzzingSeconds: stats.seconds };
}

export function forge(root, args, options) {
  const compiler = ["--offline", "--use", join(root, "solc")];
  return measure([foundryBinary("forge"), ...args, ...compiler], { cwd: root, ...options });
}

export async function compileWithForge(root) {
  await forge(root, ["build"]);
}

/** With Foundry's defaults, but for the depth in foundry.toml. It stops on time, not on a count. */
export async function runForge(root, contract, seconds) {
  const args = [
    "test",
    "--match-contract",
    `^${contract}Suite$`,
    "--threads",
    "1",
    "--fuzz-seed",
    "1",
    "--json",
  ];
  const { stdout, ...used } = await forge(root, args, {
    env: { FOUNDRY_INVARIANT_TIMEOUT: `${seconds}` },
  });
  const { test_results: results } = JSON.parse(stdout)[`test/Forge.t.sol:${contract}Suite`];
  // Unlike the totals beside them, the metrics count the last sequence too, which time cut short.
  const metrics = Object.values(results["invariant_holds()"].kind.Invariant.metrics);
  const total = (field) => metrics.reduce((sum, metric) => sum + metric[field], 0);
  return { ...used, calls: total("calls"), reverts: total("reverts") };
}
