import type { MessagePort } from "node:worker_threads";
import type { Failure } from "../primitives/errors.js";

/** What any thread can be asked: its orders, by name. */
export type OrderBook = Record<string, (...args: never[]) => unknown>;
export type Order = { name: string; args: unknown[] };

export type Settled<T> = { value: T } | { failure: Failure };
export type WorkerMessage<Asked> = { question: Asked } | Settled<unknown>;

/** The host posts an answer to the port, then sets the flag on which the worker sleeps. */
export type AnswerLine = { port: MessagePort; flag: Int32Array };
