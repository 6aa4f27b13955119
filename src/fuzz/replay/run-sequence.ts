// Runs a sequence that someone wrote, from the deployment, and tells what each step did.

import type { Flow } from "../../evm/enums.js";
import { toStatus } from "../../evm/records.js";
import type { Log, Status } from "../../evm/types.js";
import type { Hex } from "../../primitives/bytes.js";
import { bytesToHex } from "../../primitives/bytes.js";
import type { Trace } from "../../trace/trace.js";
import { type Call, WAIT } from "../generation/call.js";
import { CallTemplate, PLAIN } from "../sequence/call-template.js";
import type { Pattern } from "../sequence/pattern.js";
import type { Step } from "../sequence/step.js";
import { toStep } from "../sequence/steps.js";
import type { Harness } from "../targets/harness.js";
import { traceCall } from "./replay-finding.js";

export type StepResult = Step & {
  status: Status;
  asserted: boolean;
  gasUsed: number;
  /** The start of the output, which has `outputSize` bytes. */
  output: Hex;
  outputSize: number;
  /** The first of `logCount`, with those that a revert has undone. */
  logs: Log[];
  logCount: number;
  /** The tests that fail at this step. */
  broken: number[];
};

export type SequenceResult = {
  steps: StepResult[];
  block: { number: bigint; timestamp: bigint };
  /** Of the last call. */
  trace: Trace | undefined;
};

const MAX_LOGS = 1000;
const LONGEST_OUTPUT = 16_384;

function noHoles(): never {
  throw new Error("a hole in a sequence that is run as written");
}

export function runSequence(
  harness: Harness,
  patterns: Pattern[],
  withTrace: boolean,
): SequenceResult {
  const { evm, senders, oracles } = harness;
  const traced = withTrace ? patterns.findLastIndex(({ call }) => call) : -1;
  let trace: Trace | undefined;
  evm.restore(harness.start);
  const steps = patterns.map((pattern, index): StepResult => {
    const from = pattern.from ?? senders[0] ?? harness.target.config.psender;
    const base = { ...PLAIN, sender: Math.max(0, senders.indexOf(from)) };
    const call = new CallTemplate(pattern, harness.callables).fill(base, noHoles);
    const send = (): Flow => harness.send(call, from);
    if (index === traced) {
      const before = evm.checkpoint();
      trace = traceCall(harness, send);
      evm.restore(before);
    }
    oracles.broken.length = 0;
    const outcome = perform(harness, call, send);
    oracles.checkProperties("all");
    if (index === patterns.length - 1) oracles.checkEnd();
    const step = toStep(call, harness);
    if (step.call) step.call.from = from;
    return { ...step, ...outcome, broken: [...new Set(oracles.broken)] };
  });
  return { steps, block: evm.block(), trace };
}

type Outcome = Omit<StepResult, keyof Step | "broken">;

const WAITED: Outcome = {
  status: "success",
  asserted: false,
  gasUsed: 0,
  output: "0x",
  outputSize: 0,
  logs: [],
  logCount: 0,
};

function perform({ evm, driver, oracles }: Harness, call: Call, send: () => Flow): Outcome {
  const logs: Log[] = [];
  let logCount = 0;
  let gasUsed = 0;
  const flow = evm.traced(
    {
      log: (log) => {
        if (++logCount <= MAX_LOGS) logs.push(log);
      },
      // The transaction's own frame is the last to end.
      exit: (frame) => {
        gasUsed = Number(frame.gasUsed);
      },
    },
    send,
  );
  if (call.targetFunction === WAIT) return WAITED;
  const asserted = oracles.asserted(flow) || driver.raisedAlarm();
  const whole = driver.output();
  const [output, outputSize] = [bytesToHex(whole.subarray(0, LONGEST_OUTPUT)), whole.length];
  if (call.targetFunction.index >= 0) oracles.checkCall(call.targetFunction, flow);
  return { status: toStatus(flow), asserted, gasUsed, output, outputSize, logs, logCount };
}
