import { Flow } from "../../evm/enums.js";
import type { Oracle, OracleContext } from "./oracle.js";

/** A Foundry test with arguments has to succeed on all of them, and a `testFail` one on none. */
export function statelessOracle({ cheats, targetFunctions, addTest }: OracleContext): Oracle {
  const tests = new Map(
    targetFunctions
      .filter(({ isStateless }) => isStateless)
      .map(({ contract, name, signature, index }) => [
        index,
        addTest({ kind: "stateless", contract, name, signature, targetFunction: index }),
      ]),
  );
  return {
    afterCall({ targetFunction: { index, name }, flow, asserted }) {
      const hasFailed = asserted || flow !== Flow.Success;
      if (!cheats.skipped() && hasFailed !== name.startsWith("testFail")) tests.get(index)?.fail();
    },
  };
}
