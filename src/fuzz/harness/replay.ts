import { Flow } from "../../evm/enums.js";
import { statusOf } from "../../evm/records.js";
import type { Log, StateSource, Status } from "../../evm/types.js";
import type { Answer, Question } from "../../state/state-request.js";
import { keyOf, sourceOf } from "../../state/state-request.js";
import { recordTrace } from "../../trace/record-trace.js";
import type { Trace } from "../../trace/trace.js";
import type { Target } from "../campaign/target.js";
import { type Call, WAIT } from "../generation/call.js";
import { Testbed } from "./harness.js";
import type { Step } from "./step.js";
import { fromStep } from "./steps.js";

/** What a sequence does to a test, seen on a fresh deployment. */
export type Replay = {
  broke: boolean;
  /** What an optimization target gave at the end. */
  value: bigint | undefined;
  steps: (Step & { status: Status; logs: Log[] })[];
  /** Of the property's evaluation, or else of the last call. */
  trace: Trace | undefined;
  /** What the deployment and the steps read of a development chain or a fork. */
  read: [Question, Answer][];
};

function recording(source: StateSource, read: Replay["read"]): StateSource {
  const seen = new Set<string>();
  const ask = (question: Question): Answer => {
    if (question.about === "blockHash") return source.blockHash(question.number);
    if (question.about === "account") return source.account(question.address);
    return source.storage(question.address, question.slot);
  };
  return sourceOf((question) => {
    const answer = ask(question);
    if (!seen.has(keyOf(question))) read.push([question, answer]);
    seen.add(keyOf(question));
    return answer;
  });
}

export function traceOf({ evm, driver }: Testbed, run: () => Flow): Trace {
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
  const result: Replay = { broke: false, value: undefined, steps: [], trace: undefined, read: [] };
  const source = target.source && recording(target.source, result.read);
  const testbed = new Testbed({ ...target, source }, "interpreter");
  const { oracles, driver, evm } = testbed;
  const evaluate = oracles.evaluator(test);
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
  if (test === oracles.endTest) oracles.checkEnd();
  result.broke = oracles.broken.includes(test);
  result.value = oracles.values[test];
  if (evaluate) result.trace = traceOf(testbed, evaluate);
  return result;
}
