// The entry of a campaign's worker thread.
import {
  type MessagePort,
  parentPort,
  receiveMessageOnPort,
  workerData,
} from "node:worker_threads";
import { toFailure } from "../errors.js";
import { Fuzzer, type Line } from "./fuzzer.js";
import type { Assignment } from "./messages.js";
import { SetupFailure } from "./testbed/deployment.js";

const port = parentPort as MessagePort;
const line: Line = {
  send: (news) => port.postMessage(news),
  receive: () => receiveMessageOnPort(port)?.message,
};

try {
  new Fuzzer(workerData as Assignment, line).run();
} catch (error) {
  if (error instanceof SetupFailure) {
    const { subject, trace, creating } = error;
    line.send({ type: "setupFailed", subject, trace, creating });
  } else {
    line.send({ type: "failed", failure: toFailure(error) });
  }
}
