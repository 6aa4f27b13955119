import { Flow } from "../../evm/enums.js";
import type { Oracle, OracleContext } from "./oracle.js";

export const OVERFLOW_PANIC = 0x11;

/** No call may revert for checked arithmetic. */
export function overflowOracle({ target, driver, addTest }: OracleContext): Oracle | undefined {
  if (!target.plan.overflows) return undefined;
  const test = addTest({ kind: "overflow", name: "Integer (over/under)flow" });
  return {
    watches: { panics: [OVERFLOW_PANIC] },
    afterCall({ flow }) {
      if (flow === Flow.Revert && driver.panicCode() === OVERFLOW_PANIC) test.fail();
    },
  };
}
