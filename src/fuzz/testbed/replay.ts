import { Flow } from "../../evm/enums.js";
import { statusOf } from "../../evm/records.js";
import type { Log, Status } from "../../evm/types.js";
import { recordTrace } from "../../execution/record-trace.js";
import type { Trace } from "../../execution/trace.js";
import { type Call, WAIT } from "../calls/call.js";
import type { Step } from "../step.js";
import type { Target } from "../target.js";
import { fromStep } from "./steps.js";
import { Testbed } from "./testbed.js";

/** What a sequence does to a test, seen on a fresh deployment. */
export type Replay = {
  broke: boolean;
  /** What an optimization target gave at the end. */
  value: bigint | undefined;
  steps: (Step & { status: Status; logs: Log[] })[];
  /** Of the property's evaluation, or else of the last call. */
  trace: Trace | undefined;
};

function traceOf({ evm, driver }: Testbed, run: () => Flow): Trace {
  return recordTrace(evm, (tracer) => {
    const status = statusOf(evm.traced(tracer, run));
    return { status, gasUsed: 0n, output: driver.output(), logs: driver.logs() };
  });
}

/**
 * Runs steps on a new engine, in the interpreter alone, so that a finding owes nothing to the
 * translator, to restored checkpoints or to properties that were skipped.
 */
export function replay(target: Target, test: number, steps: Step[]): Replay {
  const testbed = new Testbed(target, "interpreter");
  const { oracles, driver, evm } = testbed;
  const evaluate = oracles.evaluator(test);
  const result: Replay = { broke: false, value: undefined, steps: [], trace: undefined };
  for (const [index, step] of steps.entries()) {
    const call = fromStep(step, testbed) as Call;
    if (!evaluate && index === steps.length - 1) {
      const before = evm.checkpoint();
      result.trace = traceOf(testbed, () => testbed.send(call));
      evm.restore(before);
    }
    const flow = testbed.send(call);
    const logs = call.action !== WAIT && flow === Flow.Success ? driver.logs() : [];
    oracles.broken.length = 0;
    if (call.action !== WAIT) oracles.checkCall(call.action, flow);
    result.steps.push({ ...step, status: statusOf(flow), logs });
  }
  oracles.checkProperties();
  result.broke = oracles.broken.includes(test);
  result.value = oracles.values[test];
  if (evaluate) result.trace = traceOf(testbed, evaluate);
  return result;
}
