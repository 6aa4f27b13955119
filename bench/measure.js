// Measures a process from outside, in the same way whatever it is written in.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";

const SAMPLING_MS = 50;
/** Of the times in /proc. */
const TICKS_PER_SECOND = 100;

// Descriptor 3 gets the command's process id, then the CPU time of all its threads and children.
const WRAPPER = `sh -c 'echo $$ >&3; exec "$@" 3>&-' sh "$@"; status=$?; times >&3; exit $status`;

/**
 * Runs a command to its end. Gives its output, its seconds of CPU and of clock, and its peak MB.
 * With `cpuLimit`, the kernel kills it after that many seconds of CPU, and any status is a result.
 * `signal` asks it to end, with SIGTERM. `statuses` are those that are no failure.
 */
export async function measure(command, { cwd, env = {}, cpuLimit, signal, statuses = [0] }) {
  const started = performance.now();
  const script = cpuLimit ? `ulimit -t ${cpuLimit}; ${WRAPPER}` : WRAPPER;
  const shell = spawn("sh", ["-c", script, "sh", ...command], {
    cwd,
    env: { ...neutralEnvironment(), ...env },
    stdio: ["ignore", "pipe", "pipe", "pipe"],
  });
  let notes = "";
  shell.stdio[3].setEncoding("utf8").on("data", (chunk) => {
    notes += chunk;
  });
  signal?.addEventListener("abort", () => process.kill(Number.parseInt(notes, 10)));
  let peakKb = 0;
  const sampler = setInterval(() => {
    if (notes.includes("\n")) peakKb = Math.max(peakKb, residentKb(Number.parseInt(notes, 10)));
  }, SAMPLING_MS).unref();

  const [stdout, stderr, [status]] = await Promise.all([
    text(shell.stdout),
    text(shell.stderr),
    once(shell, "close"),
  ]);
  const seconds = (performance.now() - started) / 1000;
  clearInterval(sampler);
  if (!statuses.includes(status) && !cpuLimit) {
    const said = `${stderr}\n${stdout}`.trim().slice(0, 2000);
    throw new Error(`${command.join(" ")} ended with status ${status}:\n${said}`);
  }
  return { stdout, stderr, status, seconds, cpuSeconds: childTimeIn(notes), peakMb: peakKb / 1024 };
}

/** Without the user's own settings for either fuzzer. */
export function neutralEnvironment() {
  const entries = Object.entries(process.env);
  return Object.fromEntries(entries.filter(([name]) => !/^(FOUNDRY|DAPP|CUPEL)_/.test(name)));
}

/** The last line of `times` is the children's user and system time, such as `0m1.25s 0m0.05s`. */
function childTimeIn(notes) {
  const times = [...notes.matchAll(/(\d+)m([\d.,]+)s/g)].slice(-2);
  if (times.length < 2) throw new Error(`Cannot read the shell's times in: ${notes}`);
  return times.reduce(
    (sum, [, minutes, rest]) => sum + 60 * minutes + Number(rest.replace(",", ".")),
    0,
  );
}

/** Linux keeps the peak itself. Elsewhere the present size has to do. Zero once the process is gone. */
export function residentKb(pid) {
  if (process.platform !== "linux") {
    return Number(spawnSync("ps", ["-o", "rss=", "-p", `${pid}`], { encoding: "utf8" }).stdout);
  }
  try {
    return Number(/^VmHWM:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0);
  } catch {
    return 0;
  }
}

/** On Linux: of a process's threads, and of those with its children that have ended. Nothing once it is gone. */
export function readCpuSeconds(pid) {
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, "utf8")
      .replace(/^.*\) /, "")
      .split(" ");
    const total = (end) =>
      fields.slice(11, end).reduce((sum, ticks) => sum + Number(ticks), 0) / TICKS_PER_SECOND;
    return { own: total(13), all: total(15) };
  } catch {
    return undefined;
  }
}
