// A thread that ends its process when the parent has gone, however the parent died. The main thread
// cannot see to that while a file keeps it busy. On Windows the system does it.
import { workerData } from "node:worker_threads";

const INTERVAL_MS = 200;
const parentPid: number = workerData;

setInterval(() => {
  // In a thread, `process.exit` would end only the thread.
  if (process.ppid !== parentPid) process.kill(process.pid, "SIGKILL");
}, INTERVAL_MS);
