import { spawn } from "node:child_process";
import { once } from "node:events";
import { afterAll, vi } from "vitest";

export type ProcessOptions = {
  cwd?: string;
  /** Laid over this process's variables. `undefined` takes one away. */
  env?: NodeJS.ProcessEnv;
  /** Whether it leads a group of processes of its own. */
  detached?: boolean;
};

const stops: (() => void)[] = [];
afterAll(() => {
  for (const stop of stops) stop();
});

export function until<Value>(condition: () => Value) {
  return vi.waitUntil(condition, { timeout: 100_000, interval: 25 });
}

/** Starts a program and keeps what it prints. It ends with the test file at the latest. */
export function startProcess([program, ...args]: string[], options: ProcessOptions = {}) {
  const child = spawn(program, args, { ...options, env: { ...process.env, ...options.env } });
  stops.push(() => child.kill("SIGKILL"));
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  let hasEnded = false;
  /** `code` is the exit code, or the signal that ended the process. */
  const ended = once(child, "close").then(([code, signal]) => {
    hasEnded = true;
    return { code: code ?? signal, ...output };
  });

  function kill(signal: NodeJS.Signals = "SIGKILL") {
    child.kill(signal);
    return ended;
  }

  /** Waits for output that matches, and gives the match. Throws if the process ends without any. */
  async function says(pattern: RegExp) {
    const printed = () => output.stdout + output.stderr;
    await until(() => hasEnded || pattern.test(printed()));
    const match = pattern.exec(printed());
    if (!match) throw new Error(`It ended, and had not printed ${pattern}:\n${printed()}`);
    return match;
  }

  return { child, output, ended, kill, says };
}
