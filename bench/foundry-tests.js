// Runs Uniswap v4's own tests under forge and under cupel, on the same bytecode, and compares the
// verdicts. Usage: node bench/foundry-tests.js [runs of each fuzz test]
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { foundryBinary } from "../dist/chain/anvil/foundry-binary.js";
import { quoted } from "./project.js";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const UNISWAP = here("../node_modules/@uniswap/v4-core");
const STATUSES = { Success: "passed", Failure: "failed", Skipped: "skipped" };
const runs = process.argv[2] ?? "64";
const root = mkdtempSync(join(tmpdir(), "cupel-uniswap-"));

function timed(name, program, args, env) {
  const started = performance.now();
  const options = { cwd: root, env: { ...process.env, ...env }, maxBuffer: 2 ** 30 };
  const { stdout, stderr } = spawnSync(program, [...args, "--fuzz-runs", runs, "--json"], options);
  if (stdout.length === 0) throw new Error(`${name} gave no results: ${stderr}`);
  console.log(`${name}: ${((performance.now() - started) / 1000).toFixed(1)} s`);
  return JSON.parse(stdout);
}

function underForge() {
  for (const part of ["src", "test", "lib", "foundry.toml", "remappings.txt"]) {
    cpSync(join(UNISWAP, part), join(root, part), { recursive: true });
  }
  // The project turns ffi on, which only this file can undo. Its programs are not to be run.
  const config = readFileSync(join(root, "foundry.toml"), "utf8");
  writeFileSync(join(root, "foundry.toml"), config.replace(/^ffi = true$/m, "ffi = false"));
  const shim = `#!/bin/sh
if [ "$1" = --version ]; then echo "Version: 0.8.26+commit.8a97fa7a"; exit; fi
exec ${[process.execPath, here("artifact-solc.js"), join(UNISWAP, "out")].map(quoted).join(" ")}
`;
  writeFileSync(join(root, "solc"), shim, { mode: 0o755 });
  const args = ["test", "--offline", "--use", join(root, "solc")];
  const suites = timed("forge", foundryBinary("forge"), args);
  return new Map(
    Object.entries(suites).flatMap(([id, { test_results }]) =>
      Object.entries(test_results).map(([test, { status }]) => [`${id}.${test}`, STATUSES[status]]),
    ),
  );
}

try {
  const theirs = underForge();
  const args = [here("../bin/cupel.js"), "test", UNISWAP];
  const report = timed("cupel", process.execPath, args, { CUPEL_HOME: join(root, "home") });
  if (report.error) throw new Error(report.error.message);
  const counts = { agree: 0, differ: 0, "cannot run": 0 };
  for (const { path, contract, signature, status, reason, counterexample } of report.tests) {
    const id = `${path}:${contract}.${signature}`;
    const expected = theirs.get(id);
    theirs.delete(id);
    const kind = status === "error" ? "cannot run" : status === expected ? "agree" : "differ";
    counts[kind]++;
    if (kind === "agree" && status === "passed") continue;
    const detail = [reason, counterexample?.call].filter(Boolean).join("; ");
    const verdicts = status === "error" ? "" : `forge ${expected}, cupel ${status}: `;
    console.log(`${kind}: ${id}: ${verdicts}${detail}`);
  }
  for (const id of theirs.keys()) console.log(`only under forge: ${id}`);
  console.log(counts);
  process.exitCode = counts.differ + theirs.size > 0 ? 1 : 0;
} finally {
  rmSync(root, { recursive: true, force: true });
}
