import { Flow } from "../../evm/enums.js";
import type { Oracle, OracleContext } from "./oracle.js";

/** Foundry's `fail_on_revert`. */
export function failOnRevertOracle({ target, addTest }: OracleContext): Oracle | undefined {
  if (!target.plan.failOnRevert) return undefined;
  const test = addTest({ kind: "fail-on-revert", name: "No call reverts (fail_on_revert)" });
  return {
    watches: { reverts: true },
    afterCall({ targetFunction, flow }) {
      if (flow !== Flow.Success && !targetFunction.isStateless) test.fail();
    },
  };
}
