// cupel's speed beside forge's, on a protocol's Foundry suite.
import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { rewrite } from "../checkout.js";
import { CUPEL, forge } from "../fuzzers.js";
import { measure } from "../measure.js";

const ANY_VERDICT = [0, 1, 2];

/** forge ends a campaign at a handler's first failed assertion, and these harnesses fail one at once. */
export function silenceAssertions(project) {
  for (const path of readdirSync(project, { recursive: true })) {
    if (basename(path) === "FoundryAsserts.sol")
      rewrite(join(project, path), /^\s*assert[A-Z]\w+\(.*\);$/gm, "");
  }
}

async function timeCupel(project, suite, limit) {
  const flags = ["--contract", suite, "--workers", "1", "--seed", "1", "--format", "json"];
  const { stdout, ...used } = await measure(
    [process.execPath, CUPEL, "fuzz", ".", ...flags, ...limit],
    { cwd: project, statuses: ANY_VERDICT },
  );
  const { stats, error } = JSON.parse(stdout);
  if (stats.calls === 0) throw new Error(`cupel made no call to ${suite}: ${error}`);
  return { ...used, calls: stats.calls };
}

/** forge gives each invariant a campaign of its own, so they share the time. */
async function timeForge(project, suite, seconds) {
  const filter = ["--mc", `^${suite}$`, "--mt", "^invariant"];
  const test = ["test", ...filter, "--threads", "1", "--fuzz-seed", "1", "--json"];
  const env = { FOUNDRY_LINT_LINT_ON_BUILD: "false", FOUNDRY_INVARIANT_SHRINK_RUN_LIMIT: "0" };
  const run = async (timeout) => {
    const { stdout, ...used } = await forge(project, test, {
      env: { ...env, FOUNDRY_INVARIANT_TIMEOUT: `${timeout}` },
      statuses: [0, 1],
    });
    // Each failure is a line of JSON too.
    const report = stdout.split("\n").find((line) => line.includes('"test_results"'));
    const suites = Object.values(JSON.parse(report));
    return { ...used, results: suites.flatMap((it) => Object.values(it.test_results)) };
  };
  // This one compiles.
  const invariants = (await run(1)).results.length;
  const { results, ...used } = await run(Math.ceil(seconds / invariants));
  const calls = results.flatMap(({ kind }) => Object.values(kind.Invariant?.metrics ?? {}));
  return { ...used, calls: calls.reduce((sum, metric) => sum + metric.calls, 0) };
}

/** The two runs, cupel's first. Neither compiles. */
export async function timeBoth(project, suite, seconds) {
  await timeCupel(project, suite, ["--test-limit", "1"]);
  return [
    await timeCupel(project, suite, ["--timeout", `${seconds}`]),
    await timeForge(project, suite, seconds),
  ];
}
