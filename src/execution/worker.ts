import { parentPort, receiveMessageOnPort, workerData } from "node:worker_threads";
import { fromFailure, toFailure } from "../errors.js";
import type { Account, StateSource } from "../evm/types.js";
import { Executor } from "./executor.js";
import type { Answer, AnswerLine, Order, Question, Settled, WorkerMessage } from "./messages.js";

const { port, flag } = workerData as AnswerLine;

function tell(message: WorkerMessage): void {
  parentPort?.postMessage(message);
}

/** The engine cannot await, so the whole thread sleeps while the host fetches. */
function ask(question: Question): Answer {
  Atomics.store(flag, 0, 0);
  tell({ question });
  while (Atomics.load(flag, 0) === 0) Atomics.wait(flag, 0, 0);
  const answer = receiveMessageOnPort(port)?.message as Settled<Answer>;
  if ("failure" in answer) throw fromFailure(answer.failure);
  return answer.value;
}

const source: StateSource = {
  account: (address) => ask({ about: "account", address }) as Account,
  storage: (address, slot) => ask({ about: "storage", address, slot }) as bigint,
  blockHash: (number) => ask({ about: "blockHash", number }) as bigint,
};
const executor = new Executor(source);

function obey(order: Order): unknown {
  switch (order.name) {
    case "open":
      return executor.open(...order.args);
    case "run":
      return executor.run(...order.args);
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
