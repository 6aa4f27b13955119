// How a thread that runs the engine gets state from its host. The engine cannot await, so the
// whole thread sleeps while the host fetches.
import { MessageChannel, receiveMessageOnPort } from "node:worker_threads";
import { fromFailure, toFailure } from "../primitives/errors.js";
import type { Settled, SyncChannel } from "./messages.js";

/** The worker's port has to be transferred to it. */
export function openSyncChannel(): { host: SyncChannel; worker: SyncChannel } {
  const { port1, port2 } = new MessageChannel();
  const flag = new Int32Array(new SharedArrayBuffer(4));
  return { host: { port: port1, flag }, worker: { port: port2, flag } };
}

/** Wakes the worker with the answer, or with the reason why there is none. */
export async function reply({ port, flag }: SyncChannel, answer: Promise<unknown>): Promise<void> {
  const settled: Settled<unknown> = await answer.then(
    (value) => ({ value }),
    (error) => ({ failure: toFailure(error) }),
  );
  port.postMessage(settled);
  Atomics.store(flag, 0, 1);
  Atomics.notify(flag, 0);
}

/** The worker's side. `send` takes a request to the host. */
export function createSyncRequester<Request, Reply>(
  { port, flag }: SyncChannel,
  send: (request: Request) => void,
): (request: Request) => Reply {
  return (request) => {
    Atomics.store(flag, 0, 0);
    send(request);
    while (Atomics.load(flag, 0) === 0) Atomics.wait(flag, 0, 0);
    const answer = receiveMessageOnPort(port)?.message as Settled<Reply>;
    if ("failure" in answer) throw fromFailure(answer.failure);
    return answer.value;
  };
}
