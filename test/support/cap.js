// Loaded with --import, this kills a process that passes CAP_CPU_SECONDS or CAP_MB. It watches from a
// thread, so that a loop cannot hide, and counts CPU time, so that a busy machine changes nothing.
import { writeSync } from "node:fs";
import { isMainThread, Worker, workerData } from "node:worker_threads";

const WATCHER = "the watcher of caps";

if (isMainThread) new Worker(new URL(import.meta.url), { workerData: WATCHER }).unref();
else if (workerData === WATCHER) setInterval(check, 50);

function check() {
  const { user, system } = process.cpuUsage();
  const [seconds, megabytes] = [(user + system) / 1e6, process.memoryUsage.rss() / 2 ** 20];
  if (seconds < Number(process.env.CAP_CPU_SECONDS) && megabytes < Number(process.env.CAP_MB))
    return;
  writeSync(2, `Past the cap, with ${seconds} s of CPU and ${megabytes} MB.\n`);
  process.kill(process.pid, "SIGKILL");
}
