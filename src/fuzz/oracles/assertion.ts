import type { AbiEvent } from "viem";
import { listBuilds, type Target } from "../campaign/target.js";
import type { TargetFunction } from "../generation/call.js";
import type { Oracle, OracleContext, TestHandle } from "./oracle.js";

/** Whichever contract of the campaign declares them. */
export function listAssertionEvents(target: Target): AbiEvent[] {
  return listBuilds(target)
    .flatMap(({ declarations }) => declarations)
    .filter((item): item is AbiEvent => item.type === "event" && item.name === "AssertionFailed");
}

/** No call of a function may fail an assertion. forge does not count `AssertionFailed` events. */
export function assertionOracle(context: OracleContext): Oracle | undefined {
  const { target, driver, targetFunctions, addTest } = context;
  const { assertions } = target.plan;
  if (assertions === "ignored") return undefined;
  const tests = new Map<TargetFunction, TestHandle>();
  for (const targetFunction of targetFunctions.filter(({ isStateless }) => !isStateless)) {
    const { contract, name, signature, index, isCreated } = targetFunction;
    const listed = assertions === "handlers" ? "ifFailed" : isCreated ? "ifTested" : undefined;
    const test = { kind: "assertion", contract, name, signature, targetFunction: index };
    tests.set(targetFunction, addTest({ ...test, listed }));
  }
  const countsEvents = assertions === "functions" && listAssertionEvents(target).length > 0;
  const anyEvent =
    countsEvents && addTest({ kind: "assertion event", name: "AssertionFailed(..)" });
  return {
    afterCall({ targetFunction, asserted }) {
      const emitted = anyEvent && driver.raisedAlarm();
      if (asserted || emitted) tests.get(targetFunction)?.fail();
      if (emitted) anyEvent.fail();
    },
  };
}
