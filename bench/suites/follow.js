// Reads what a fuzzer prints against its own CPU time, and stops it when that is used up.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { stripVTControlCharacters } from "node:util";
import { neutralEnvironment, readCpuSeconds, residentKb } from "../measure.js";

const SAMPLING_MS = 100;
/** After the signal, for its coverage report. */
const GRACE_MS = 300_000;

/**
 * Gives each line with the CPU seconds at which it came, and the peak MB. A compiler that the
 * fuzzer starts is a process of its own, and is not counted.
 */
export async function follow([program, ...args], { cwd, env, cpuLimit }) {
  const child = spawn(program, args, {
    cwd,
    env: { ...neutralEnvironment(), ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const run = { lines: [], cpuSeconds: 0, peakMb: 0 };
  let killer;
  const sample = () => {
    run.cpuSeconds = Math.max(run.cpuSeconds, readCpuSeconds(child.pid)?.own ?? 0);
    if (killer) return;
    run.peakMb = Math.max(run.peakMb, residentKb(child.pid) / 1024);
    if (run.cpuSeconds < cpuLimit) return;
    child.kill("SIGINT");
    killer = setTimeout(() => child.kill("SIGKILL"), GRACE_MS);
  };
  const sampler = setInterval(sample, SAMPLING_MS);
  for (const input of [child.stdout, child.stderr]) {
    createInterface({ input }).on("line", (line) => {
      run.lines.push({ text: stripVTControlCharacters(line), at: run.cpuSeconds });
    });
  }
  const end = () => child.kill("SIGKILL");
  process.on("exit", end);
  try {
    await once(child, "close");
    return run;
  } finally {
    process.off("exit", end);
    clearInterval(sampler);
    clearTimeout(killer);
  }
}
