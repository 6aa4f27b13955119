import type { Task } from "../../primitives/task.js";
import { type Connection, callBatch, callRpc, type RpcCall, unlessRefused } from "./rpc.js";

/** Under the caps of most providers. */
const FIRST_LIMIT = 50;
const LANES = 4;

/** Sends reads to one node in batches, and learns how large a batch that node takes. */
export class Batcher {
  readonly #connection: Connection;
  #limit = FIRST_LIMIT;

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  /**
   * The results in order. A call that fails in a batch is made again alone, which gives it its
   * retries and its own error; but an `optional` one that the node refuses just has no result.
   */
  async all(calls: RpcCall[], optional: boolean, task: Task = {}): Promise<unknown[]> {
    const results = new Array<unknown>(calls.length);
    const waiting = calls.map((request, index) => ({ request, index }));
    const lane = async (): Promise<void> => {
      while (waiting.length > 0) {
        const taken = waiting.splice(0, this.#limit);
        const requests = taken.map(({ request }) => request);
        const outcomes = taken.length > 1 ? await callBatch(this.#connection, requests, task) : [];
        if (!outcomes) {
          this.#limit = Math.min(this.#limit, taken.length >> 1);
          waiting.unshift(...taken);
          continue;
        }
        for (const [place, { request, index }] of taken.entries()) {
          const outcome = outcomes[place];
          if (outcome && "result" in outcome) results[index] = outcome.result;
          else if (!(optional && outcome?.refusal))
            results[index] = await this.#alone(request, optional, task);
        }
      }
    };
    await Promise.all(Array.from({ length: LANES }, lane)).finally(() => waiting.splice(0));
    return results;
  }

  #alone({ method, params }: RpcCall, optional: boolean, task: Task): Promise<unknown> {
    const result = callRpc(this.#connection, method, params, task);
    return optional ? result.catch(unlessRefused) : result;
  }
}
