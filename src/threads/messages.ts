import type { MessagePort } from "node:worker_threads";
import type { Failure } from "../primitives/errors.js";

/** What any thread can be asked: its methods, by name. */
export type Methods = Record<string, (...args: never[]) => unknown>;

export type Settled<T> = { value: T } | { failure: Failure };

export type HostMessage = { name: string; args: unknown[] } | { command: unknown };
export type WorkerMessage<Request, Event> =
  { request: Request } | { event: Event } | Settled<unknown>;

/** The host posts an answer to the port, then sets the flag on which the worker sleeps. */
export type SyncChannel = { port: MessagePort; flag: Int32Array };
