import { spawnSync } from "node:child_process";
import { foundryBinary } from "../../src/chain/anvil/foundry-binary.js";
import { CUPEL } from "./client.js";
import { nativeSolc, write } from "./scratch.js";

function printedJson(folder: string, program: string, args: string[], env: object) {
  const { stdout, stderr } = spawnSync(program, args, {
    cwd: folder,
    encoding: "utf8",
    env: { ...process.env, ...env },
    maxBuffer: 2 ** 28,
  });
  // forge may print lines of its own first. cupel must print the document alone.
  const json = program === process.execPath ? stdout : stdout.slice(stdout.search(/^\{/m));
  if (!json.startsWith("{")) throw new Error(stdout + stderr);
  return JSON.parse(json);
}

/** What `forge test` reports of a project, by suite. */
export function forgeSuites(folder: string, flags: string[], env = {}) {
  const args = ["test", "--offline", "--use", nativeSolc(folder), "--json", ...flags];
  return printedJson(folder, foundryBinary("forge"), args, env);
}

/** What `cupel test` reports of a project, by test. */
export function cupelTests(folder: string, flags: string[] = [], env = {}) {
  return printedJson(folder, process.execPath, [CUPEL, "test", "--json", ...flags], env).tests;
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
