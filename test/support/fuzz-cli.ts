import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { runCli } from "./cli.js";
import { CUPEL_HOME } from "./scratch.js";

/** Runs `cupel fuzz` in a folder, with one worker and a fixed seed unless `args` say otherwise. */
export async function fuzzIn(cwd: string, args: string[], env: Record<string, string> = {}) {
  const command = ["fuzz", "--json", "--workers", "1", "--seed", "1", ...args];
  const run = await runCli(command, { cwd, env: { CUPEL_HOME, ...env } });
  return { ...run, report: JSON.parse(run.stdout) };
}

/** Each test's status, by its name. */
export function getVerdicts(report: { tests: { name: string; status: string }[] }) {
  return Object.fromEntries(report.tests.map(({ name, status }) => [name, status]));
}

/** The contents of the files in a folder whose names end so. */
export function filesIn(folder: string, ending: string) {
  const names = readdirSync(folder).filter((name) => name.endsWith(ending));
  return names.map((name) => readFileSync(join(folder, name), "utf8"));
}
