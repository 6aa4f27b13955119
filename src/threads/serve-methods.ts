// The worker's side of an `EngineThread`.
import { parentPort, workerData } from "node:worker_threads";
import { toFailure } from "../primitives/errors.js";
import type { MethodCall, Methods, SyncChannel, WorkerMessage } from "./messages.js";
import { createSyncRequester } from "./sync-channel.js";

/** `open` is given the way to ask the host for state, and gives what the methods. */
export function serveMethods<Api extends Methods, Request, Reply>(
  open: (ask: (request: Request) => Reply) => Api,
): void {
  const tell = (message: WorkerMessage<Request>): void => parentPort?.postMessage(message);
  const methods = open(
    createSyncRequester<Request, Reply>(workerData as SyncChannel, (request) => tell({ request })),
  );
  parentPort?.on("message", ({ name, args }: MethodCall) => {
    try {
      tell({ value: methods[name]?.(...(args as never[])) });
    } catch (error) {
      tell({ failure: toFailure(error) });
    }
  });
}
