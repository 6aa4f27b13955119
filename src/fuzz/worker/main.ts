// The entry of a campaign's worker thread.

import {
  type MessagePort,
  parentPort,
  receiveMessageOnPort,
  workerData,
} from "node:worker_threads";
import { toFailure } from "../../primitives/errors.js";
import type { Answer, Question } from "../../state/state-request.js";
import { askOver } from "../../threads/sync-channel.js";
import { remembering } from "../fork/engine.js";
import { SetupFailure } from "../harness/deploy.js";
import type { Step } from "../harness/step.js";
import { Fuzzer } from "./fuzzer.js";
import type { Assignment, Line, Query, Wish } from "./messages.js";

const port = parentPort as MessagePort;
const line: Line = {
  send: (news) => port.postMessage(news),
  receive: () => receiveMessageOnPort(port)?.message,
};

const assignment = workerData as Assignment;
const ask = askOver<Question, Answer>(assignment.answers, (question) =>
  port.postMessage({ type: "query", question } satisfies Query),
);
const wish = askOver<Wish, unknown>(assignment.answers, (wished) => port.postMessage(wished));
const { target, asksFor: what } = assignment;
if (what === "calls") line.moreCalls = () => wish({ type: "wish", what }) as number;
if (what === "sequences") line.moreSequences = () => wish({ type: "wish", what }) as Step[][];
if (target.fork) target.source = remembering(ask, target.fork.frozen);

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
