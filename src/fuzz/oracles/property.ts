import { Goal } from "../../evm/enums.js";
import type { OracleContext } from "./oracle.js";
import { hasPrefix, listPrefixed } from "./test-plan.js";

/** A property has to return true. One named `echidna_revert_…` has to revert. */
export function propertyOracle({ target, tested, addEvaluation }: OracleContext): undefined {
  const { propertyPrefixes } = target.plan;
  const revertPrefixes = propertyPrefixes.map((prefix) => `${prefix}revert_`);
  for (const contract of tested) {
    for (const item of listPrefixed(contract.contract, propertyPrefixes, "bool")) {
      const rule = hasPrefix(item.name, revertPrefixes)
        ? { kind: "reverting property", goal: Goal.Revert, explanation: "did not revert" }
        : { kind: "property", goal: Goal.ReturnTrue };
      addEvaluation({ ...rule, contract, item });
    }
  }
}
