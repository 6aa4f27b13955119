import { type ChildProcess, spawn } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import { environment } from "../../primitives/environment.js";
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
 * A shell that is told a process group, and kills it when its own stdin closes. The system closes
 * that pipe however we end, so no signal needs a handler, in our process or in a host's.
 * Windows has no such groups, and itself ends a child with its parent.
 */
function startWarden(): ChildProcess | undefined {
  if (process.platform === "win32") return undefined;
  const script = 'read group || exit; read rest; kill -s KILL -- "-$group"';
  const warden = spawn("/bin/sh", ["-c", script], {
    cwd: "/",
    env: {},
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  warden.on("error", () => {}).stdin?.on("error", () => {});
  return warden.pid === undefined ? undefined : warden;
}

/**
 * Runs a program to its end and gives its output. The arguments are ours, never a project's.
 * If it is cancelled or we end first, it ends with all that it started: a `solc` is often a wrapper.
 */
export function runProgram(program: string, args: string[], options: RunOptions): Promise<string> {
  const { cwd, signal, env, input = "" } = options;
  // Windows starts a .cmd file only through its shell.
  const shell = program.endsWith(".cmd");
  const warden = startWarden();
  const output = new Promise<string>((resolve, reject) => {
    const how = { cwd, signal, env, shell, detached: warden !== undefined, windowsHide: true };
    const child = shell ? spawn(`"${program}" ${args.join(" ")}`, how) : spawn(program, args, how);
    if (child.pid !== undefined) warden?.stdin?.write(`${child.pid}\n`);
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    child.stdout.on("data", (chunk: Buffer) => stdout.push(chunk));
    child.stderr.on("data", (chunk: Buffer) => stderr.push(chunk));
    // A program that exits without reading is reported by its status.
    child.stdin.on("error", () => {});
    child.stdin.end(input);
    child.on("error", reject);
    child.on("close", (status, killedBy) => {
      // The group's number may now go to another.
      if (!signal?.aborted) warden?.kill("SIGKILL");
      if (status === 0) resolve(Buffer.concat(stdout).toString());
      else
        reject(
          new Error(Buffer.concat(stderr).toString() || `it ended with ${status ?? killedBy}`),
        );
    });
  });
  return output.finally(() => warden?.stdin?.destroy());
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
