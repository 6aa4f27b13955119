// The entry of the thread in which tests run.
import { Evm } from "../evm/evm.js";
import { obeyOrders } from "../threads/serve-methods.js";
import type { Request, TestOrders } from "./messages.js";
import { SuiteRunner } from "./suite-runner.js";

obeyOrders<TestOrders, Request, unknown>((ask) => {
  let evm: Evm | undefined;
  return {
    run(suite) {
      evm ??= new Evm({ hardfork: suite.world.hardfork });
      return new SuiteRunner(evm, suite, ask).run();
    },
  };
});
