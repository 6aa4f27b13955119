// The entry of a campaign's worker thread.

import {
  type MessagePort,
  parentPort,
  receiveMessageOnPort,
  workerData,
} from "node:worker_threads";
import { toFailure } from "../../primitives/errors.js";
import type { StateRequest, StateValue } from "../../state/state-request.js";
import { createSyncRequester } from "../../threads/sync-channel.js";
import { createCachedSource } from "../fork/engine.js";
import type { Step } from "../sequence/step.js";
import { SetupFailure } from "../targets/deploy-target.js";
import { Fuzzer } from "./fuzzer.js";
import type { Assignment, StateQuery, WorkerChannel, WorkRequest } from "./messages.js";

const port = parentPort as MessagePort;
const line: WorkerChannel = {
  send: (event) => port.postMessage(event),
  receive: () => receiveMessageOnPort(port)?.message,
};

const assignment = workerData as Assignment;
const ask = createSyncRequester<StateRequest, StateValue>(assignment.answers, (request) =>
  port.postMessage({ type: "query", request } satisfies StateQuery),
);
const workRequest = createSyncRequester<WorkRequest, unknown>(assignment.answers, (workRequest) =>
  port.postMessage(workRequest),
);
const { target, asksFor: what } = assignment;
if (what === "calls") line.moreCalls = () => workRequest({ type: "workRequest", what }) as number;
if (what === "sequences")
  line.moreSequences = () => workRequest({ type: "workRequest", what }) as Step[][];
if (target.fork) target.source = createCachedSource(ask, target.fork.frozen);

try {
  new Fuzzer(assignment, line).run();
} catch (error) {
  if (error instanceof SetupFailure) {
    const { subject, trace, creating } = error;
    line.send({ type: "setupFailed", subject, trace, creating });
  } else {
    line.send({ type: "failed", failure: toFailure(error) });
  }
}
