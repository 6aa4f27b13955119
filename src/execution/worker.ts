import { parentPort, workerData } from "node:worker_threads";
import { toFailure } from "../errors.js";
import { Executor } from "./executor.js";
import type { AnswerLine, Order, WorkerMessage } from "./messages.js";
import { askOver, sourceOf } from "./state-line.js";

function tell(message: WorkerMessage): void {
  parentPort?.postMessage(message);
}

const ask = askOver(workerData as AnswerLine, (question) => tell({ question }));
const executor = new Executor(sourceOf(ask));

function obey(order: Order): unknown {
  switch (order.name) {
    case "open":
      return executor.open(...order.args);
    case "run":
      return executor.run(...order.args);
    case "pass":
      return executor.pass(...order.args);
    case "account":
      return executor.account(...order.args);
    case "view":
      return executor.view(...order.args);
  }
}

parentPort?.on("message", (order: Order) => {
  try {
    tell({ value: obey(order) });
  } catch (error) {
    tell({ failure: toFailure(error) });
  }
});
