import type { Order } from "../worker/messages.js";
import { pack } from "./codec.js";
import type { Instruction } from "./protocol.js";

const MAX_HISTORY_BYTES = 64 * 1024 * 1024;

function packOrders(orders: Order[]): Buffer {
  return pack(orders.map((order): Instruction => ({ type: "order", order })));
}

/** A campaign's orders as messages, each packed once however many workers get it. */
export class StandingOrders {
  /** The corpus and the closed tests, which stand for ever. */
  readonly #history: Buffer[] = [];
  #historyBytes = 0;
  /** By type: the orders that a later one can revoke. */
  readonly #revocable = { inject: [] as Buffer[], sample: [] as Buffer[] };
  #adoptions: Order[] = [];

  /** What a worker that joins now has to be told. */
  get all(): Buffer[] {
    return [...this.#history, ...this.#revocable.inject, ...this.#revocable.sample];
  }

  /** Gives the message to send now. Corpus entries wait for `flush`, since they pack well together. */
  add(order: Order): Buffer | undefined {
    const { type } = order;
    if (type === "adopt") {
      this.#adoptions.push(order);
      return undefined;
    }
    const message = packOrders([order]);
    if (type === "inject") this.#revocable.inject.push(message);
    else if (type === "clear") this.#revocable.inject = [];
    else if (type === "sample") this.#revocable.sample = [message];
    else if (type === "close") this.#history.push(message);
    else this.#keep(message);
    return message;
  }

  flush(): Buffer | undefined {
    if (this.#adoptions.length === 0) return undefined;
    const message = packOrders(this.#adoptions.splice(0));
    this.#keep(message);
    return message;
  }

  #keep(message: Buffer): void {
    this.#historyBytes += message.length;
    if (this.#historyBytes <= MAX_HISTORY_BYTES) this.#history.push(message);
  }
}
