// A thread that holds one JavaScript build of solc, which installs process-wide handlers and blocks.
import { createRequire } from "node:module";
import { parentPort, workerData } from "node:worker_threads";

const require = createRequire(import.meta.url);
const solc = require("solc/wrapper")(require(workerData as string));

parentPort?.on("message", (input: string) => parentPort?.postMessage(solc.compile(input)));
