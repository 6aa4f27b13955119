import { Goal } from "../../evm/enums.js";
import type { OracleContext } from "./oracle.js";
import { listPrefixed } from "./test-plan.js";

/** What an optimization target returns is made as great as it can be. */
export function optimizationOracle({ target, tested, addEvaluation }: OracleContext): undefined {
  for (const contract of tested) {
    for (const item of listPrefixed(contract.contract, target.plan.optimizationPrefixes, "int256"))
      addEvaluation({ kind: "optimization", contract, item, goal: Goal.Measure });
  }
}
