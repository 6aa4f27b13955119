// The worker's side of a `WorkerThread`.
import {
  type MessagePort,
  parentPort,
  receiveMessageOnPort,
  workerData,
} from "node:worker_threads";
import { toFailure } from "../primitives/errors.js";
import type { HostMessage, Methods, WorkerMessage } from "./messages.js";
import { createSyncRequester } from "./sync-channel.js";

/** How a long call keeps in touch with its host. Neither method waits. */
export type HostChannel<Event, Command> = {
  send(event: Event): void;
  receive(): Command | undefined;
};

/** `open` gives the thread's methods. Its `ask` puts the thread to sleep until the host answers. */
export function serveMethods<Api extends Methods, Request, Reply, Event = never, Command = never>(
  open: (ask: (request: Request) => Reply, mailbox: HostChannel<Event, Command>) => Api,
): void {
  const port = parentPort as MessagePort;
  const post = (message: WorkerMessage<Request, Event>): void => port.postMessage(message);
  const ask = createSyncRequester<Request, Reply>(workerData.channel, (request) =>
    post({ request }),
  );
  const methods = open(ask, {
    send: (event) => post({ event }),
    receive: () => receiveMessageOnPort(port)?.message.command,
  });
  port.on("message", (message: HostMessage) => {
    // The call that it was meant for has ended.
    if ("command" in message) return;
    try {
      post({ value: methods[message.name]?.(...(message.args as never[])) });
    } catch (error) {
      post({ failure: toFailure(error) });
    }
  });
}
