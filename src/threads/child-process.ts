// The one way to start a process. It ends with ours, however ours ends, and so does all that it started.
import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";

export type ChildOptions = Pick<SpawnOptions, "cwd" | "env" | "shell" | "signal" | "stdio"> & {
  /** A folder that is removed when the process has ended. */
  temporaryFolder?: string;
  /** For a program that runs until it is stopped and reads no input. Its stdin must be a pipe. */
  isServer?: boolean;
};

export type Child = {
  process: ChildProcess;
  /** Settles when it is gone, with the signal, exit code or error that ended it. */
  ended: Promise<string>;
  stop(): void;
};

const SHELL = "/bin/sh";
/**
 * Is told a process group, and kills it when its own stdin closes. The system closes that pipe
 * however we end, SIGKILL included, so no signal needs a handler, in our process or in a host's.
 */
const WATCHDOG = `read group && { read rest; kill -s KILL -- "-$group"; }
[ -z "$1" ] || command -p rm -rf -- "$1"`;
/**
 * We may be killed before the watchdog has been told. Other programs then find that their input
 * has ended, but a server would stay, so it is started only once we say so.
 */
const ON_OUR_WORD = 'read word && exec "$@"';

/** Windows has no process groups, and itself ends a child with its parent. */
function startWatchdog(folder = ""): ChildProcess | undefined {
  if (process.platform === "win32" || !existsSync(SHELL)) return undefined;
  const watchdog = spawn(SHELL, ["-c", WATCHDOG, "sh", folder], {
    cwd: "/",
    env: {},
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  watchdog.on("error", () => {}).stdin?.on("error", () => {});
  if (watchdog.pid === undefined) throw new Error("the system would not start another process");
  return watchdog;
}

export function startChild(program: string, args: string[], options: ChildOptions): Child {
  const { temporaryFolder, isServer, ...rest } = options;
  const watchdog = startWatchdog(temporaryFolder);
  const how = { ...rest, detached: watchdog !== undefined, windowsHide: true };
  const waitsForWord = watchdog && isServer;
  let child: ChildProcess;
  try {
    child = waitsForWord
      ? spawn(SHELL, ["-c", ON_OUR_WORD, "sh", program, ...args], how)
      : spawn(program, args, how);
  } catch (error) {
    watchdog?.stdin?.destroy();
    throw error;
  }
  // A program that exits without reading is reported by its status.
  child.stdin?.on("error", () => {});
  if (child.pid !== undefined) watchdog?.stdin?.write(`${child.pid}\n`);
  if (waitsForWord) child.stdin?.end("\n");

  /** Once the child is gone, its number may go to another. */
  let group = child.pid;
  const stop = (): void => {
    try {
      if (group) process.kill(watchdog ? -group : group, "SIGKILL");
    } catch {
      // It has just ended.
    }
  };
  watchdog?.on("exit", stop);
  let failure: string | undefined;
  child.on("error", (error) => {
    failure = error.message;
    stop();
  });
  const ended = new Promise<string>((resolve) => {
    child.on("close", async (code, signal) => {
      group = undefined;
      if (temporaryFolder)
        await rm(temporaryFolder, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});
      watchdog?.kill("SIGKILL");
      resolve(failure ?? signal ?? `exit code ${code}`);
    });
  });
  return { process: child, ended, stop };
}
