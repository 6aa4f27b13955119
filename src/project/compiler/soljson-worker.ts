// A thread that holds one JavaScript build of solc, which installs process-wide handlers and blocks.
import { createRequire } from "node:module";
import { workerData } from "node:worker_threads";
import { CupelError, getErrorMessage } from "../../primitives/errors.js";
import { serveMethods } from "../../threads/serve-methods.js";
import { compileOnHeap } from "./soljson.js";
import type { SoljsonMethods } from "./soljson-thread.js";

const require = createRequire(import.meta.url);
const { path } = workerData as { path: string };
const soljson = require(path);
const solc = require("solc/wrapper")(soljson);

serveMethods<SoljsonMethods, never, never>(() => ({
  compile(version, input) {
    try {
      const [found] = solc.version().split(/[+-]/);
      if (found !== version) throw new Error(`its file holds solc ${found}`);
      return compileOnHeap(soljson, input);
    } catch (error) {
      throw new CupelError("COMPILE_ERROR", getErrorMessage(error));
    }
  },
}));
