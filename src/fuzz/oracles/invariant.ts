import type { AbiFunction } from "viem";
import { toSignature } from "../../abi/functions.js";
import { Goal } from "../../evm/enums.js";
import { asksFailed } from "./legacy-assertions.js";
import type { OracleContext } from "./oracle.js";
import { returnsOnly } from "./test-plan.js";

function chooseRule(item: AbiFunction): { kind: string; goal: Goal } {
  if (returnsOnly(item, "int256")) return { kind: "optimization", goal: Goal.Measure };
  // forge ignores a bool that an invariant returns, but its author meant false as a failure.
  if (returnsOnly(item, "bool")) return { kind: "property", goal: Goal.ReturnTrue };
  return { kind: "invariant", goal: Goal.Succeed };
}

/** A Foundry invariant must not revert. `afterInvariant` is one that is checked as a sequence ends. */
export function invariantOracle({ target, main, addEvaluation }: OracleContext): undefined {
  const { invariants, afterInvariant: hook } = target.plan;
  const getSubject = (item: AbiFunction) => ({
    contract: main,
    item,
    failsOnAssume: target.plan.failsOnAssume,
    asksFailed: asksFailed(target, toSignature(item)),
  });
  for (const { item, depth, interval } of invariants) {
    const rule = chooseRule(item);
    // As under forge, a value is measured after every call.
    const when =
      rule.goal === Goal.Measure
        ? { depth }
        : { depth: interval === 0 ? ("end" as const) : depth, interval };
    addEvaluation({ ...rule, ...getSubject(item), ...when });
  }
  if (hook) addEvaluation({ ...chooseRule(hook), ...getSubject(hook), depth: "end" });
}
