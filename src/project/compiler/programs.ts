import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import { text } from "node:stream/consumers";
import { environment } from "../../primitives/environment.js";
import { startChild } from "../../threads/child-process.js";
import { isInside, realPath } from "../sources/paths.js";

export type RunOptions = {
  cwd: string;
  signal: AbortSignal | undefined;
  input?: string;
  env?: Record<string, string | undefined>;
};

/** The PATH without the folders that a project fills: its own, and those that `npm run` adds. */
export function trustedPath(reach: string): string[] {
  return (environment.searchPath() ?? "").split(delimiter).filter((folder) => {
    const isPackages = /node_modules[\\/]\.bin[\\/]?$/.test(folder);
    return isAbsolute(folder) && !isPackages && !isInside(reach, realPath(folder) ?? folder);
  });
}

export function findProgram(name: string, reach: string): string | undefined {
  const endings = process.platform === "win32" ? [".exe", ".cmd"] : [""];
  return trustedPath(reach)
    .flatMap((folder) => endings.map((ending) => join(folder, name + ending)))
    .find((path) => realPath(path));
}

/**
 * Runs a program to its end and gives its output. The arguments are ours, never a project's.
 * If it is cancelled or we end first, it ends with all that it started: a `solc` is often a wrapper.
 */
export async function runProgram(
  program: string,
  args: string[],
  options: RunOptions,
): Promise<string> {
  const { cwd, signal, env, input = "" } = options;
  // Windows starts a .cmd file only through its shell.
  const shell = program.endsWith(".cmd");
  const how = { cwd, signal, env, shell };
  const { process: child, ended } = shell
    ? startChild(`"${program}" ${args.join(" ")}`, [], how)
    : startChild(program, args, how);
  const { stdin, stdout, stderr } = child as ChildProcessWithoutNullStreams;
  stdin.end(input);
  const [output, complaint, [status]] = await Promise.all([
    text(stdout),
    text(stderr),
    once(child, "close"),
  ]);
  if (status === 0) return output;
  throw new Error(complaint || `it ended with ${await ended}`);
}

/** A native solc may read sources under its working folder, so it is given an empty one. */
export async function compileNatively(
  solc: string,
  input: string,
  signal: AbortSignal,
): Promise<string> {
  const cwd = await mkdtemp(join(tmpdir(), "cupel-solc-"));
  try {
    return await runProgram(solc, ["--standard-json"], { cwd, input, signal });
  } finally {
    await rm(cwd, { recursive: true, force: true }).catch(() => {});
  }
}
