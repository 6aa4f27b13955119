import { spawnSync } from "node:child_process";
import { foundryBinary } from "../../src/chain/anvil/foundry-binary.js";
import { runCli } from "./cli.js";
import { nativeSolc, write } from "./scratch.js";

/** What `forge test` reports of a project, by suite. */
export function forgeSuites(folder: string, flags: string[], env = {}) {
  const args = ["test", "--offline", "--use", nativeSolc(folder), "--json", ...flags];
  const { stdout, stderr } = spawnSync(foundryBinary("forge"), args, {
    cwd: folder,
    encoding: "utf8",
    env: { ...process.env, ...env },
    maxBuffer: 2 ** 28,
  });
  // forge may print lines of its own first.
  const start = stdout.search(/^\{/m);
  if (start < 0) throw new Error(stdout + stderr);
  return JSON.parse(stdout.slice(start));
}

/** What `cupel test` reports of a project, by test. */
export async function cupelTests(folder: string, flags: string[] = [], env = {}) {
  const { stdout, stderr } = await runCli(["test", "--json", ...flags], { cwd: folder, env });
  if (!stdout.startsWith("{")) throw new Error(stdout + stderr);
  return JSON.parse(stdout).tests;
}

/** Runs exported tests under forge in a project. By contract, why each failed; or `passed`. */
export function underForge(
  folder: string,
  tests: { fileName: string; source: string }[],
  env = {},
) {
  write(folder, Object.fromEntries(tests.map((one) => [`test/${one.fileName}`, one.source])));
  const suites = forgeSuites(folder, ["--mc", "_Test$"], env);
  return Object.fromEntries(
    Object.entries(suites).map(([id, { test_results }]) => {
      const [[name, { status, reason }]] = Object.entries(test_results);
      const outcome = status === "Success" ? "passed" : reason;
      return [
        id.replace(/.*:|_Test$/g, ""),
        name.startsWith("test") ? outcome : `${name}: ${reason}`,
      ];
    }),
  );
}
