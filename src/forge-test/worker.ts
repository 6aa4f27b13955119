// The entry of the thread in which tests run.
import { Evm } from "../evm/evm.js";
import { serveMethods } from "../threads/serve-methods.js";
import type { TestMethods, TestRequest } from "./messages.js";
import { runSuiteOnEngine } from "./suite-runner.js";

serveMethods<TestMethods, TestRequest, unknown>((ask) => {
  let evm: Evm | undefined;
  return {
    run(suite) {
      evm ??= new Evm({ hardfork: suite.world.hardfork });
      return runSuiteOnEngine(evm, suite, ask);
    },
  };
});
