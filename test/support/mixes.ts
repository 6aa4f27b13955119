import { readFileSync } from "node:fs";
import fc from "fast-check";
import { fixture } from "./fixtures.js";
import { cupelTests, forgeSuites } from "./forge-run.js";
import { scratch } from "./scratch.js";

/** Bodies of tests: a few steps, each some cheatcodes and then a call. */
export function sampleMixes(cheats: string[], calls: string[], count: number, steps = 3) {
  const step = fc
    .tuple(fc.array(fc.constantFrom(...cheats), { maxLength: 2 }), fc.constantFrom(...calls))
    .map((parts) => parts.flat().join(" "));
  const body = fc.array(step, { minLength: 1, maxLength: steps }).map((parts) => parts.join(" "));
  const seed = Number(process.env.CUPEL_MIX_SEED ?? 1);
  return fc.sample(fc.noBias(body), { seed, numRuns: count });
}

type Mixes = {
  /** The abstract contract, in the fixture of that name, whose functions the bodies call. */
  base: string;
  bodies: string[];
  toml: string;
  flags?: string[];
};

/** Writes a project with a test for each body, and gives a function that runs it under both tools. */
export function writeMixes({ base, bodies, toml, flags = [] }: Mixes) {
  const tests = bodies.map((text, i) => `function test_${i}() public { uint256 saved; ${text} }`);
  const folder = scratch({
    "foundry.toml": `[profile.default]\noptimizer = false\n${toml}`,
    [`test/${base}.sol`]: readFileSync(fixture(`cheatcodes/${base}.sol`)),
    "test/Mix.t.sol": `import "./${base}.sol"; contract MixTest is ${base} { ${tests.join("\n")} }`,
  });
  return async (env = {}) => {
    const [suite] = Object.values(forgeSuites(folder, ["-vv", "--no-storage-caching"], env));
    const theirs = bodies.map((text, i) => {
      const { status, decoded_logs } =
        suite.test_results[`test_${i}()`] ?? suite.test_results["setUp()"];
      return { text, status: status === "Success" ? "passed" : "failed", logs: decoded_logs };
    });
    const results = await cupelTests(folder, flags, env);
    const ours = bodies.map((text, i) => {
      const { status, logs } = results.find(({ name }) => name === `test_${i}`) ?? results[0];
      return { text, status, logs };
    });
    return { ours, theirs };
  };
}
