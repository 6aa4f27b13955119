import { Flow } from "../../evm/enums.js";
import { toStatus } from "../../evm/records.js";
import type { Log, StateSource, Status } from "../../evm/types.js";
import type { StateRequest, StateValue } from "../../state/state-request.js";
import { getRequestKey, toStateSource } from "../../state/state-request.js";
import { recordTrace } from "../../trace/record-trace.js";
import type { Trace } from "../../trace/trace.js";
import type { Target } from "../campaign/target.js";
import { type Call, WAIT } from "../generation/call.js";
import type { Step } from "../sequence/step.js";
import { fromStep } from "../sequence/steps.js";
import { Harness } from "../targets/harness.js";

/** What a sequence does to a test, seen on a fresh deployment. */
export type Replay = {
  broke: boolean;
  /** What an optimization target gave at the end. */
  value: bigint | undefined;
  steps: (Step & { status: Status; logs: Log[] })[];
  /** Of the property's evaluation, or else of the last call. */
  trace: Trace | undefined;
  /** What the deployment and the steps read of a development chain or a fork. */
  read: [StateRequest, StateValue][];
};

function recording(source: StateSource, read: Replay["read"]): StateSource {
  const seen = new Set<string>();
  const ask = (request: StateRequest): StateValue => {
    if (request.about === "blockHash") return source.blockHash(request.number);
    if (request.about === "account") return source.account(request.address);
    return source.storage(request.address, request.slot);
  };
  return toStateSource((request) => {
    const answer = ask(request);
    if (!seen.has(getRequestKey(request))) read.push([request, answer]);
    seen.add(getRequestKey(request));
    return answer;
  });
}

export function traceCall({ evm, driver }: Harness, run: () => Flow): Trace {
  return recordTrace(evm, (tracer) => {
    const status = toStatus(evm.traced(tracer, run));
    return { status, gasUsed: 0n, output: driver.output(), logs: driver.logs() };
  });
}

/**
 * Runs steps on a new engine, in the interpreter alone, so that a finding owes nothing to the
 * translator, to restored checkpoints or to properties that were skipped.
 */
export function replay(target: Target, test: number, steps: Step[]): Replay {
  const result: Replay = { broke: false, value: undefined, steps: [], trace: undefined, read: [] };
  const source = target.source && recording(target.source, result.read);
  const harness = new Harness({ ...target, source }, "interpreter");
  const { oracles, driver, evm } = harness;
  const evaluate = oracles.evaluator(test);
  for (const [index, step] of steps.entries()) {
    const call = fromStep(step, harness) as Call;
    if (!evaluate && index === steps.length - 1) {
      const before = evm.checkpoint();
      result.trace = traceCall(harness, () => harness.send(call));
      evm.restore(before);
    }
    const flow = harness.send(call);
    const logs = call.targetFunction !== WAIT && flow === Flow.Success ? driver.logs() : [];
    oracles.broken.length = 0;
    if (call.targetFunction !== WAIT) oracles.checkCall(call.targetFunction, flow);
    result.steps.push({ ...step, status: toStatus(flow), logs });
  }
  oracles.checkProperties();
  if (test === oracles.endTest) oracles.checkEnd();
  result.broke = oracles.broken.includes(test);
  result.value = oracles.values[test];
  if (evaluate) result.trace = traceCall(harness, evaluate);
  return result;
}
