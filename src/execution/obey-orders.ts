// The worker's side of an `EngineThread`.
import { parentPort, workerData } from "node:worker_threads";
import { toFailure } from "../errors.js";
import type { Answer, AnswerLine, Order, OrderBook, Question, WorkerMessage } from "./messages.js";
import { askOver } from "./state-line.js";

/** `open` is given the way to ask the host for state, and gives what carries out each order. */
export function obeyOrders<Orders extends OrderBook, Asked = Question, Given = Answer>(
  open: (ask: (question: Asked) => Given) => Orders,
): void {
  const tell = (message: WorkerMessage<Asked>): void => parentPort?.postMessage(message);
  const orders = open(
    askOver<Asked, Given>(workerData as AnswerLine, (question) => tell({ question })),
  );
  parentPort?.on("message", ({ name, args }: Order) => {
    try {
      tell({ value: orders[name]?.(...(args as never[])) });
    } catch (error) {
      tell({ failure: toFailure(error) });
    }
  });
}
