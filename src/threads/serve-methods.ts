// The worker's side of an `EngineThread`.
import { parentPort, workerData } from "node:worker_threads";
import { toFailure } from "../primitives/errors.js";
import type { AnswerLine, Order, OrderBook, WorkerMessage } from "./messages.js";
import { askOver } from "./sync-channel.js";

/** `open` is given the way to ask the host for state, and gives what carries out each order. */
export function obeyOrders<Orders extends OrderBook, Asked, Given>(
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
