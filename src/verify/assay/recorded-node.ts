import { Node, type NodeOptions } from "../../chain/node.js";
import type { RpcCall } from "../../chain/rpc/rpc.js";
import { type Failure, fromFailure, integersAsText, toFailure } from "../../primitives/errors.js";
import type { Task } from "../../primitives/task.js";
import { contentKey } from "../../store/cache.js";
import { isRefusal } from "../proof/get-proof.js";

/** Replies by a hash of their request. */
export type Replies = Record<string, { result: unknown } | { refusal: Failure }>;

/** A node that answers from an earlier run's replies where it can, and notes this run's. */
export class RecordedNode extends Node {
  readonly replies: Replies = {};
  /** Whether anything had to be asked. */
  hasAsked = false;
  readonly #earlier: Replies;

  constructor(options: NodeOptions, earlier: Replies) {
    super(options);
    this.#earlier = earlier;
  }

  override async request<T>(method: string, params: unknown[] = [], task?: Task): Promise<T> {
    const key = contentKey(method, JSON.stringify(params, integersAsText));
    const reply = this.#earlier[key] ?? (await this.#ask(method, params, task));
    this.replies[key] = reply;
    if ("refusal" in reply) throw fromFailure(reply.refusal);
    return reply.result as T;
  }

  /** One by one, since a batch would pass the record by. */
  override async requestAll(
    calls: RpcCall[],
    task?: Task,
    { optional = false } = {},
  ): Promise<unknown[]> {
    const results: unknown[] = [];
    for (const { method, params } of calls) {
      const result = await this.request(method, params, task).catch((error) => {
        if (!optional || !isRefusal(error)) throw error;
      });
      results.push(result);
    }
    return results;
  }

  async #ask(method: string, params: unknown[], task?: Task): Promise<Replies[string]> {
    this.hasAsked = true;
    try {
      return { result: await super.request(method, params, task) };
    } catch (error) {
      if (!isRefusal(error)) throw error;
      return { refusal: toFailure(error) };
    }
  }
}
