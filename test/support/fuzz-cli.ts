import { execFile } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll } from "vitest";

const CUPEL = fileURLToPath(new URL("../../bin/cupel.js", import.meta.url));

/** Shared by the tests of a file, so that each source is compiled once. */
export const CUPEL_HOME = mkdtempSync(join(tmpdir(), "cupel-home-"));
afterAll(() => rmSync(CUPEL_HOME, { recursive: true, force: true }));

export function fixtureText(path: string) {
  return readFileSync(new URL(`../fixtures/${path}`, import.meta.url), "utf8");
}

/** Runs `cupel fuzz` in a folder, with one worker and a fixed seed unless `args` say otherwise. */
export function fuzzIn(cwd: string, args: string[], env: Record<string, string> = {}) {
  const command = [CUPEL, "fuzz", "--json", "--workers", "1", "--seed", "1", ...args];
  const options = { cwd, env: { ...process.env, CUPEL_HOME, ...env }, maxBuffer: 1 << 26 };
  return new Promise<{ code: number; stdout: string; stderr: string }>((resolve) => {
    execFile(process.execPath, command, options, (error, stdout, stderr) =>
      resolve({ code: Number(error?.code ?? 0), stdout, stderr }),
    );
  }).then((run) => ({ ...run, report: JSON.parse(run.stdout) }));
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
