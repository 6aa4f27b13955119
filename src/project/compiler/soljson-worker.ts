// A thread that holds one JavaScript build of solc, which installs process-wide handlers and blocks.
import { createRequire } from "node:module";
import { parentPort, workerData } from "node:worker_threads";
import { compileOnHeap } from "./soljson.js";

const require = createRequire(import.meta.url);
const { path, version } = workerData as { path: string; version: string };
const soljson = require(path);
const solc = require("solc/wrapper")(soljson);

parentPort?.on("message", (input: string) => {
  const [found] = solc.version().split(/[+-]/);
  if (found !== version) throw new Error(`its file holds solc ${found}`);
  parentPort?.postMessage(compileOnHeap(soljson, input));
});
