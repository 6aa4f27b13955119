import { parentPort, workerData } from "node:worker_threads";
import { toFailure } from "../../errors.js";
import { Evm } from "../../evm/evm.js";
import type { AnswerLine } from "../../execution/messages.js";
import { askOver } from "../../execution/state-line.js";
import type { News, Request, Suite } from "./messages.js";
import { type Host, SuiteRunner } from "./suite-runner.js";

function tell(news: News): void {
  parentPort?.postMessage(news);
}

const evm = new Evm({ hardfork: "osaka" });
const host: Host = {
  ask: askOver<Request, unknown>(workerData as AnswerLine, (request) =>
    tell({ type: "request", request }),
  ),
  starting: (name) => tell({ type: "started", name }),
};

parentPort?.on("message", (suite: Suite) => {
  try {
    tell({ type: "done", ...new SuiteRunner(evm, suite, host).run() });
  } catch (error) {
    tell({ type: "failed", failure: toFailure(error) });
  }
});
