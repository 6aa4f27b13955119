import { toSignature } from "../../abi/functions.js";
import { VM } from "../../cheatcodes/foundry.js";
import { Flow } from "../../evm/enums.js";
import { bytesToHex } from "../../primitives/bytes.js";
import { findFirstRevert } from "./first-revert.js";
import { asksFailed, saysFailed } from "./legacy-assertions.js";
import type { EndedCall, Oracle, OracleContext } from "./oracle.js";

/**
 * Under `fuzz.fail_on_revert = false`, forge passes a run whose first revert was another contract's.
 * It does so even if the test caught that and then failed an assertion, which fails here.
 */
function isForgiven({ driver, cheats }: OracleContext, call: EndedCall): boolean {
  const output = bytesToHex(driver.output());
  const first = findFirstRevert({ evm: driver.evm, cheats }, call.runAgain);
  if (!first || [call.targetFunction.address, VM].includes(first.address)) return false;
  return !call.asserted || first.output === output;
}

/** A Foundry test with arguments has to succeed on all of them, and a `testFail` one on none. */
export function statelessOracle(context: OracleContext): Oracle {
  const { target, driver, cheats, targetFunctions, addTest } = context;
  const mayRevert = new Set(target.plan.mayRevert?.map(toSignature));
  const legacy = new Set(
    targetFunctions
      .filter(({ signature }) => asksFailed(target, signature))
      .map(({ index }) => index),
  );
  const sender = driver.account(target.config.psender);
  const tests = new Map(
    targetFunctions
      .filter(({ isStateless }) => isStateless)
      .map(({ contract, name, signature, index }) => [
        index,
        addTest({ kind: "stateless", contract, name, signature, targetFunction: index }),
      ]),
  );
  return {
    afterCall(call) {
      const { targetFunction, flow, asserted } = call;
      const test = tests.get(targetFunction.index);
      if (!test || cheats.skipped()) return;
      const isExcusable = flow === Flow.Revert && mayRevert.has(targetFunction.signature);
      const hasFailed =
        asserted || flow !== Flow.Success
          ? !(isExcusable && isForgiven(context, call))
          : legacy.has(targetFunction.index) &&
            saysFailed(driver, sender, targetFunction.callee.account);
      if (hasFailed !== targetFunction.name.startsWith("testFail")) test.fail();
    },
  };
}
